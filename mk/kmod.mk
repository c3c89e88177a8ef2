# SPDX-License-Identifier: GPL-2.0-only
#
# make kmod: ktracer.ko for KDIR (the running kernel by default), or for the guest KERNEL.

# With KDIR given, the guest is that tree's own kernel, which goes by the name "local".
ifdef KDIR
override KDIR := $(patsubst ~/%,$(HOME)/%,$(KDIR))
LOCAL_KERNEL := local$(shell grep -qsx CONFIG_ARM64=y '$(KDIR)/.config' && echo -arm64)
else
KDIR := /lib/modules/$(shell uname -r)/build
endif

# $(call resolve,KERNELS): "latest" stands for the series of Debian's newest backported kernel.
latest = $(or $(shell scripts/fetch latest),$(error cannot tell which kernel is the latest))
resolve = $(if $(findstring latest,$(1)),$(subst latest,$(latest),$(1)),$(1))
override KERNEL := $(call resolve,$(KERNEL))

# Holds ktracer.ko after "make kmod".
KMOD_DIR := build/kmod/$(or $(KERNEL),host)

# kbuild takes these only from its command line.
KBUILD_ARGS := $(foreach v,CC C V W,$(if $(filter command%,$(origin $(v))),'$(v)=$($(v))'))

.PHONY: kmod
kmod:
	+$(Q)scripts/build-modules $(if $(KERNEL),--kernel $(KERNEL),--kdir '$(KDIR)') \
		$(KMOD_DIR) $(PARALLEL) $(KBUILD_ARGS)
