# SPDX-License-Identifier: GPL-2.0-only
#
# make fuzz [FUZZ='file vmcore'] [FUZZ_SECONDS=600]: libFuzzer, with ASan and UBSan.

FUZZ_TARGETS := $(filter-out common,$(basename $(notdir $(wildcard selftests/fuzz/*.c))))
FUZZ ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 600
FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

.PHONY: fuzz fuzz-programs $(FUZZ_TARGETS:%=fuzz-run-%)
fuzz:
	$(Q)scripts/install-packages build fuzz
	+$(Q)$(MAKE) $(PARALLEL) fuzz-programs O=build/fuzz CC=clang CFLAGS='$(FUZZ_FLAGS)'
	+$(Q)$(MAKE) $(PARALLEL) --keep-going $(FUZZ:%=fuzz-run-%)

$(FUZZ_TARGETS:%=fuzz-run-%): fuzz-run-%:
	$(Q)selftests/fuzz/run $* $(FUZZ_SECONDS)

fuzz-programs: $(FUZZ:%=$(O)/fuzzers/%)

# The parts of commands that take untrusted input are linked in, less each main().
$(O)/libcommands.a: $(filter-out %/main.o,$(call command_objects,ktracedump) \
		$(call command_objects,cputrack))
	@rm -f $@
	$(Q)$(AR) qcs $@ $^

$(O)/fuzzers/%: $(O)/obj/selftests/fuzz/%.o $(O)/obj/selftests/fuzz/common.o $(O)/libcommands.a \
		$(O)/libselftest.a $(LIBKT)
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(LINK) -fsanitize=fuzzer -o $@ $^ $(KT_LDLIBS) $(LDLIBS)
