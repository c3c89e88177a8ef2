# SPDX-License-Identifier: GPL-2.0-only
#
# Building the tests and the programs that they run.

# A folder that holds kselftest_harness.h and kselftest.h; by default, Debian's.
# Without apt, it is the one in the source of KDIR.
KSELFTEST_DIR ?= $(if $(shell command -v apt-get),,$(firstword \
	$(wildcard $(addsuffix /tools/testing/selftests,$(KDIR)/source $(KDIR)))))
HARNESS := build/include/kselftest_harness.h

# The harness has no setting for its time limits, so our copy gains one.
$(HARNESS):
	$(call say,GEN,$@)
	@mkdir -p $(@D)
	$(Q)dir=$(or $(KSELFTEST_DIR),$$(scripts/fetch source)) && cp "$$dir/kselftest.h" $(@D) && \
		sed -E '/(alarm|poll)\(/s/t->timeout/& * atoi(getenv("KT_TIMEOUT_SCALE") ?: "1")/' \
		"$$dir/kselftest_harness.h" >$@

TEST_CPPFLAGS := -Iselftests -isystem $(dir $(HARNESS))
# The harness's macros trip these.
TEST_CFLAGS := -Wno-unused-parameter -Wno-sign-compare -Wno-missing-field-initializers

TEST_LIB_SRCS := $(wildcard selftests/lib/*.c selftests/stress/lib/*.c)
TEST_SRCS := $(wildcard selftests/host/*.c selftests/guest/*.c selftests/stress/*.c)
PROG_SRCS := $(wildcard selftests/progs/*.c)
PROGS := $(patsubst selftests/%.c,$(O)/%,$(PROG_SRCS))

# $(call test_bins,KIND): the binaries of the tests of that kind that TESTS selects.
test_bins = $(patsubst %.c,$(O)/%,$(filter %.c,$(shell selftests/run --list $(1) '$(TESTS)')))

$(O)/obj/selftests/%.o: selftests/%.c $(O)/obj/flags $(HARNESS)
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $(TEST_CPPFLAGS) $(TEST_CFLAGS) -c -o $@ $<

# An archive, so that a test takes only the helpers that it uses.
$(O)/libselftest.a: $(call objects,$(TEST_LIB_SRCS))
	@rm -f $@
	$(Q)$(AR) qcs $@ $^

$(patsubst %.c,$(O)/%,$(TEST_SRCS)): $(O)/%: $(O)/obj/%.o $(O)/libselftest.a $(LIBKT)
	@mkdir -p $(@D)
	$(Q)$(LINK) -o $@ $^ $(KT_LDLIBS) $(LDLIBS)

# NAME.flags, beside NAME.c, adds compiler and linker options.
$(PROGS): $(O)/progs/%: selftests/progs/%.c $$(wildcard selftests/progs/$$*.flags) $(O)/obj/flags
	$(call say,CC,$<)
	@mkdir -p $(@D) $(O)/obj/progs
	$(Q)$(COMPILE) -MF $(O)/obj/progs/$*.d -Iselftests $(LDFLAGS) -o $@ $< \
		$(if $(filter %.flags,$^),$(shell sed 's/\#.*//' $(filter %.flags,$^))) -lm

.PHONY: host-programs guest-programs
host-programs guest-programs: %-programs: tools $(PROGS)
	+$(Q)$(MAKE) -s tools $(call test_bins,$*) $(if $(STRESS),$(call test_bins,stress))
