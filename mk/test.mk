# SPDX-License-Identifier: GPL-2.0-only
#
# make test and test-full.

KERNELS ?= 6.1 6.12 6.12-arm64

.PHONY: test test-full
test test-full:
	$(Q)scripts/install-packages $(call guest_packages,$(KERNELS)) test $(filter test-full,$@)
	+$(Q)$(MAKE) $(PARALLEL) host-programs
	+$(Q)for kernel in $(filter-out host,$(KERNELS)); do \
		$(MAKE) $(PARALLEL) guest KERNEL=$$kernel || exit; \
	done
	$(Q)selftests/run $(if $(filter test-full,$@),--full) --kernels '$(KERNELS)' \
		--vm '$(if $(ACCEL),--accel $(ACCEL)) $(VMFLAGS)' '$(TESTS)'
