# SPDX-License-Identifier: GPL-2.0-only
#
# make guest, vm and demo: what a throwaway guest holds, and booting one.

GUEST := $(or $(KERNEL),$(LOCAL_KERNEL),6.12)

# $(call guest_packages,KERNELS): the lists in scripts/packages that these guests need.
guest_packages = build guest $(if $(filter %-arm64,$(1)),arm64)

.PHONY: guest guest-kernel guest-kmod guest-test-modules guest-user vm demo
guest: guest-kmod guest-test-modules guest-user

guest-kernel:
	$(if $(filter $(LOCAL_KERNEL),$(GUEST)),$(Q)scripts/use-kernel-tree $(GUEST) '$(KDIR)')

guest-kmod: guest-kernel
	+$(Q)scripts/build-modules --kernel $(GUEST) build/kmod/$(GUEST)

guest-test-modules: guest-kernel
	+$(Q)scripts/build-modules --kernel $(GUEST) --tests build/testmods/$(GUEST)

ifeq ($(filter %-arm64,$(GUEST)),)
guest-user: guest-programs
else
guest-user:
	+$(Q)root=$$(scripts/fetch sysroot) && $(MAKE) guest-programs O=build/arm64 \
		CC="aarch64-linux-gnu-gcc --sysroot=$$root" AR=aarch64-linux-gnu-ar
endif

VM_OPTIONS = $(if $(ACCEL),--accel $(ACCEL)) $(addprefix --append ,$(APPEND)) $(VMFLAGS)
VM_RUN = selftests/vm/run --kernel $(GUEST) $(if $(SMP),--smp $(SMP)) $(if $(MEM),--mem $(MEM)) \
	$(if $(filter-out 0,$(ICOUNT)),--icount) $(VM_OPTIONS)

# CMD reaches the guest's shell as it was typed: make expands nothing in it.
unexport CMD
vm: export KT_CMD := $(value CMD)
vm:
	$(Q)scripts/install-packages $(call guest_packages,$(GUEST))
	+$(Q)$(MAKE) $(PARALLEL) guest >&2
	$(Q)$(VM_RUN) -- $${KT_CMD:+"$$KT_CMD"}

demo:
	$(Q)scripts/install-packages $(call guest_packages,$(GUEST))
	+$(Q)$(MAKE) $(PARALLEL) guest TESTS=none
	$(Q)$(VM_RUN) --out build scripts/demo
