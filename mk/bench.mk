# SPDX-License-Identifier: GPL-2.0-only
#
# make bench [BENCH='glob ...'] [KERNELS=...] [MODES='icount time smp native'] [ACCEL=kvm]

BENCH_ARGS = --kernels '$(GUESTS)' $(if $(MODES),--modes '$(MODES)') \
	$(if $(ACCEL),--accel $(ACCEL)) '$(BENCH)'

# Benchmarks in C are linked with libkt.a, and are on the PATH of native rows.
BENCH_BINS := $(patsubst selftests/%.c,$(O)/%,$(wildcard selftests/bench/*.c))

$(BENCH_BINS): $(O)/bench/%: $(O)/obj/selftests/bench/%.o $(O)/libselftest.a $(LIBKT)
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(LINK) -o $@ $^ $(KT_LDLIBS) $(LDLIBS)

# This one runs the module's own assembly, with stand-ins for the kernel's headers.
NATIVE_SRCS := $(wildcard selftests/bench/native/*.[cS]) kmod/sources/trampoline_x86.S \
	kmod/landing/x86.S

$(O)/bench/trampoline: $(NATIVE_SRCS) $(call find,selftests/bench/native,*.[hi]*) $(LIBKT)
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(KT_CPPFLAGS) $(TEST_CPPFLAGS) -Iselftests/bench/native -Ikmod \
		$(KT_CFLAGS) $(TEST_CFLAGS) -O2 -fcf-protection=none -fno-pie -no-pie \
		-Wa,--noexecstack -o $@ $(NATIVE_SRCS) $(LIBKT)

ifeq ($(filter command% environment,$(origin KERNELS)),)
bench: KERNELS = $(or $(LOCAL_KERNEL),6.12 6.12-arm64)
endif

.PHONY: bench bench-programs
bench-programs: tools $(BENCH_BINS) $(if $(filter x86_64,$(shell uname -m)),$(O)/bench/trampoline)

bench:
	$(Q)scripts/install-packages $(call guest_packages,$(KERNELS)) bench
	+$(Q)$(MAKE) $(PARALLEL) TESTS=none host-programs >&2
	+$(Q)$(MAKE) $(PARALLEL) bench-programs >&2
	+$(Q)for kernel in $(filter-out host,$(GUESTS)); do \
		$(MAKE) $(PARALLEL) guest TESTS=none KERNEL=$$kernel >&2 || exit; \
	done
	$(Q)selftests/bench/run $(BENCH_ARGS)
