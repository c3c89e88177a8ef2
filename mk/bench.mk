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

.PHONY: bench bench-programs
bench-programs: tools $(BENCH_BINS)

bench:
	$(Q)scripts/install-packages $(call guest_packages,$(KERNELS)) bench
	+$(Q)$(MAKE) $(PARALLEL) TESTS=none host-programs >&2
	+$(Q)$(MAKE) $(PARALLEL) bench-programs >&2
	+$(Q)for kernel in $(filter-out host,$(GUESTS)); do \
		$(MAKE) $(PARALLEL) guest TESTS=none KERNEL=$$kernel >&2 || exit; \
	done
	$(Q)selftests/bench/run $(BENCH_ARGS)
