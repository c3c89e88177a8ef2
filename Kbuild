# SPDX-License-Identifier: GPL-2.0-only

obj-m += ktracer.o ktracer_landing.o

arch := $(if $(CONFIG_X86_64),x86,arm64)
ktracer_landing-y := kmod/landing/main.o kmod/landing/$(arch).o

# Each layer uses only those after it; docs/architecture.md has the map.
ktracer-y += $(addprefix kmod/control/, calibrate.o calibration_targets.o crash.o device.o \
	instance.o lock.o main.o module_match.o module_points.o overhead.o point_update.o points.o \
	probes.o sampling_session.o settings.o status.o suspend.o tracer.o tracer_items.o waiting.o)
ktracer-y += $(addprefix kmod/sources/, call.o contention.o event_handler.o events.o ftrace.o \
	ftrace_callback.o kprobe_handlers.o kprobe_switch.o kprobes.o marker.o roots.o \
	sample_handler.o samplers.o sched.o trampoline.o trampoline_$(arch).o \
	trampoline_items.o trampoline_probes.o trylocks.o)
ktracer-y += $(addprefix kmod/items/, call_counters.o counters.o globals.o held_locks.o \
	held_values.o items.o lock_calls.o perf_event.o ram.o record.o stack.o tracer_cpus.o \
	values.o)
ktracer-y += $(addprefix kmod/core/, clock.o count_table.o drain.o gate.o graph.o history.o \
	module_symbols.o ring.o rings.o session.o tasks.o trigger.o wrap.o)
ktracer-$(CONFIG_CGROUPS) += kmod/core/cgroup.o
ktracer-$(CONFIG_X86_64) += kmod/arch/x86.o

ccflags-y += -I$(src)/include -I$(src)/kmod -DKT_VERSION='"$(file <$(src)/VERSION)"'
ccflags-y += -include $(src)/kmod/requires.h
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# Nothing in here may call the tracer, ours or any other.
ccflags-remove-y += $(CC_FLAGS_FTRACE)
# The exception is the functions that exist to be traced.
CFLAGS_kmod/control/calibration_targets.o += $(CC_FLAGS_FTRACE)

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

$(addprefix $(obj)/,$(ktracer-y) $(ktracer_landing-y)): $(obj)/compat_found.h
ccflags-y += -I$(obj)
targets += compat_found.h

# The assembly takes the layouts of structs from the C compiler.
offsets := kmod/sources/trampoline_offsets.s
$(obj)/trampoline_offsets.h: $(obj)/$(offsets) FORCE
	$(call filechk,offsets,KT_TRAMPOLINE_OFFSETS_H)

$(obj)/$(offsets): $(obj)/compat_found.h
$(obj)/kmod/sources/trampoline_$(arch).o: $(obj)/trampoline_offsets.h
asflags-y += -I$(src)/kmod -I$(obj)
targets += $(offsets) trampoline_offsets.h
