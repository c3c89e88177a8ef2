# SPDX-License-Identifier: GPL-2.0-only

obj-m += ktracer.o

ktracer-y += kmod/clock.o
ktracer-y += kmod/config.o
ktracer-y += kmod/cost.o
ktracer-y += kmod/cost_target.o
ktracer-y += kmod/counters.o
ktracer-y += kmod/crash.o
ktracer-y += kmod/device.o
ktracer-y += kmod/edit.o
ktracer-y += kmod/event.o
ktracer-y += kmod/gate.o
ktracer-y += kmod/globals.o
ktracer-y += kmod/held.o
ktracer-y += kmod/history.o
ktracer-y += kmod/hook.o
ktracer-y += kmod/kprobe_switch.o
ktracer-y += kmod/locks.o
ktracer-y += kmod/main.o
ktracer-y += kmod/mark.o
ktracer-y += kmod/modules.o
ktracer-y += kmod/points.o
ktracer-y += kmod/price.o
ktracer-y += kmod/private.o
ktracer-y += kmod/record.o
ktracer-y += kmod/ring.o
ktracer-y += kmod/rings.o
ktracer-y += kmod/sample.o
ktracer-y += kmod/samplers.o
ktracer-y += kmod/session.o
ktracer-y += kmod/stack.o
ktracer-y += kmod/status.o
ktracer-y += kmod/table.o
ktracer-y += kmod/tasks.o
ktracer-y += kmod/trace.o
ktracer-y += kmod/trigger.o
ktracer-$(CONFIG_KRETPROBES) += kmod/call_counters.o kmod/probe_trace.o kmod/probes.o
ktracer-$(CONFIG_X86_64) += kmod/suspend.o

ccflags-y += -I$(src)/include -DKT_VERSION='"$(file <$(src)/VERSION)"'
ccflags-y += -include $(src)/kmod/requires.h
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# Nothing in here may call the tracer, ours or any other.
ccflags-remove-y += $(CC_FLAGS_FTRACE)
# But for the functions whose purpose that is.
CFLAGS_kmod/cost_target.o += $(CC_FLAGS_FTRACE)

# What differs between kernels is found by compiling; see kmod/compat_probes.c.
# The first compilation has no probe in it, so an unrelated error stops the build.
probe = $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) -DMODULE \
	-include $(srctree)/include/linux/compiler_types.h -DKBUILD_MODNAME=\"ktracer\" \
	-include $(src)/kmod/requires.h -w -fsyntax-only $<
quiet_cmd_probes = PROBE   $@
      cmd_probes = $(probe) && for name in $$(sed -n 's/^.ifdef PROBE_//p' $<); do \
	if $(probe) -DPROBE_$$name 2>/dev/null; then echo "$(pound)define KT_HAVE_$$name"; fi; done >$@

$(obj)/compat_found.h: $(src)/kmod/compat_probes.c $(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,probes)

$(addprefix $(obj)/,$(ktracer-y)): $(obj)/compat_found.h
ccflags-y += -I$(obj)
targets += compat_found.h
