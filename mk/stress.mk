# SPDX-License-Identifier: GPL-2.0-only
#
# make stress: the guest tests and the stress tests, on debug, stock, real-time and arm64 kernels.

ifeq ($(filter command% environment,$(origin KERNELS)),)
stress: KERNELS = $(or $(LOCAL_KERNEL),6.12-debug 6.1 6.12 6.12-rt 6.12-arm64 latest)
endif

SEED ?= $(shell echo $$$$)
# Each stress test lasts at least this long, and the streaming one checks this many records.
STRESS_SECONDS ?= 60
STRESS_RECORDS ?= 10000000

STRESS_VM = --env KT_SEED=$(SEED) --env KT_STRESS_SECONDS=$(STRESS_SECONDS) \
	--env KT_STRESS_RECORDS=$(STRESS_RECORDS) --timeout 0 \
	--env KT_TIMEOUT_SCALE=$$((40 + $(STRESS_SECONDS) / 10))

.PHONY: stress
stress:
	$(Q)scripts/install-packages $(call guest_packages,$(KERNELS)) test
	+$(Q)for kernel in $(GUESTS); do \
		$(MAKE) $(PARALLEL) guest KERNEL=$$kernel STRESS=1 || exit; \
	done
	$(Q)selftests/run --stress --kernels '$(GUESTS)' \
		--vm "$(STRESS_VM) $(VM_OPTIONS)" '$(TESTS)'
