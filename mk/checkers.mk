# SPDX-License-Identifier: GPL-2.0-only
#
# make check-wrap-rule [KDIR=]: check the choice of functions to wrap against machine code.

WRAP_CHECKER := $(O)/checkers/wrap-rule

$(WRAP_CHECKER): $(call objects,$(wildcard selftests/checkers/*.c)) $(LIBKT)
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(LINK) -o $@ $^ $(KT_LDLIBS) $(LDLIBS)

.PHONY: check-wrap-rule
check-wrap-rule:
	$(Q)scripts/install-packages build guest arm64 test test-full
	+$(Q)$(MAKE) $(PARALLEL) $(WRAP_CHECKER)
	$(Q)KT_WRAP_TREE='$(if $(LOCAL_KERNEL),$(abspath $(KDIR)))' \
		selftests/run --full --kernels host slow/wrap_rule
