# SPDX-License-Identifier: GPL-2.0-only
#
# make test and test-full.

# By default "make test" takes the kernel of this machine's own Debian release, which needs no
# other compiler. "make test-full" takes the oldest, the newest and arm64 as well. A test that is
# marked kt-once goes to the first that suits it.
FULL_KERNELS := 6.12 latest-arm64 latest 6.1
KERNELS ?= $(or $(LOCAL_KERNEL),$(if $(filter test-full,$@),$(FULL_KERNELS),6.12))
GUESTS = $(call resolve,$(KERNELS))

.PHONY: test test-full fetch-guests
test test-full:
	$(Q)scripts/install-packages $(call guest_packages,$(KERNELS)) test $(filter test-full,$@)
	+$(Q)$(MAKE) $(PARALLEL) host-programs
	+$(Q)for kernel in $(filter-out host,$(GUESTS)); do \
		$(MAKE) $(PARALLEL) guest KERNEL=$$kernel || exit; \
	done
	$(Q)selftests/run $(if $(filter test-full,$@),--full) --kernels '$(GUESTS)' \
		--vm '$(VM_OPTIONS)' '$(TESTS)'

# All that "make test-full" downloads for its guests.
fetch-guests:
	$(Q)for kernel in $(call resolve,$(FULL_KERNELS)); do \
		scripts/fetch kernel $$kernel || exit; \
	done
	$(Q)scripts/fetch qemu && scripts/fetch sysroot && scripts/fetch busybox
