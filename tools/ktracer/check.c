// SPDX-License-Identifier: GPL-2.0-only
/* --check: what works on this machine, and how to fix what does not. */
#include <linux/perf_event.h>
#include <unistd.h>

#include "actions.h"
#include "lib/live/load.h"
#include "lib/out/table.h"
#include "lib/pmu/perf_event.h"
#include "returns.h"

enum verdict { WORKS, LIMITED, BROKEN, UNKNOWN };

/* Stores the explanation for kt_error(), as a failed library call does. */
#define finding(verdict, ...)	(kt_set_error(__VA_ARGS__), verdict)

static enum verdict without_module(void)
{
	return finding(UNKNOWN, "only the module can tell");
}

static enum verdict check_module(struct line *line)
{
	if (kernel_open(line))
		return BROKEN;
	if (kt_file_has(KT_FTRACE_SWITCH, "0"))
		return finding(BROKEN, "ftrace is switched off; use sysctl kernel.ftrace_enabled=1");
	return finding(WORKS, "loaded, with ABI version %u", line->dev.info.abi_version);
}

static enum verdict check_signing(struct line *line __maybe_unused)
{
	if (!kt_file_has("/sys/module/module/parameters/sig_enforce", "Y") &&
	    !kt_lockdown_is("integrity") && !kt_lockdown_is("confidentiality"))
		return finding(WORKS, "modules need no signature");
	if (kt_module_loaded())
		return finding(WORKS, "modules need a signature, and ktracer.ko is loaded");
	return finding(LIMITED, "modules need a signature; unless it has one, " KT_SIGN("ktracer"));
}

static enum verdict check_lockdown(struct line *line __maybe_unused)
{
	if (kt_lockdown_is("confidentiality"))
		return finding(BROKEN, KT_LOCKED_DOWN);
	return finding(WORKS, kt_lockdown_is("integrity") ? "integrity mode, which allows tracing" :
							    "none");
}

static enum verdict check_kallsyms(struct line *line __maybe_unused)
{
	struct kt_symtab symtab = {};
	const struct kt_image *core;
	size_t count = 0, data = 0;

	if (kt_symtab_add_running(&symtab))
		return BROKEN;
	core = kt_symtab_image(&symtab, KT_CORE_NAME);
	for (; core && count < core->nr_symbols; count++)
		data += !(core->symbols[count].flags & KT_SYM_TEXT);
	kt_symtab_free(&symtab);
	/* Even without CONFIG_KALLSYMS_ALL, a few section markers count as data. */
	if (data < count / 100)
		return finding(LIMITED, "variables have no names, for --global or as arguments; %s",
			       "build the kernel with CONFIG_KALLSYMS_ALL");
	return finding(WORKS, "%zu symbols, with their addresses", count);
}

static enum verdict check_btf(struct line *line __maybe_unused)
{
	if (access("/sys/kernel/btf/vmlinux", R_OK))
		return finding(LIMITED, "arguments are shown raw; %s",
			       "build the kernel with CONFIG_DEBUG_INFO_BTF");
	return finding(WORKS, "arguments have names and types");
}

static enum verdict check_kprobes(struct line *line)
{
	const u64 both = KT_FEAT_KPROBES | KT_FEAT_RETURNS;

	if (line->dev.fd < 0)
		return without_module();
	if ((line->dev.info.features & both) != both)
		return finding(LIMITED, "no offsets or kretprobes; build the kernel with CONFIG_KPROBES");
	if (kt_file_has(KT_KPROBES_SWITCH, "0"))
		return finding(LIMITED, "switched off; write 1 to " KT_KPROBES_SWITCH);
	return finding(WORKS, "offsets can be traced, and returns by kretprobe");
}

static enum verdict check_hits(struct line *line)
{
	if (line->dev.fd < 0)
		return without_module();
	if (line->dev.info.features & KT_FEAT_TRAMPOLINE)
		return finding(WORKS, "by the module's own trampoline; %s",
			       "a hook that another tracer shares takes the slower C callback");
	return finding(LIMITED, "by the slower C callback: %s", kt_wrap_obstacle_text(&line->dev.info));
}

static enum verdict check_returns(struct line *line)
{
	bool kretprobes = line->dev.info.features & KT_FEAT_RETURNS;

	if (line->dev.fd < 0)
		return without_module();
	if (!wrapping_check(line))
		return finding(WORKS, "wrapped, in any number of functions; %s", kretprobes ?
			       "by kretprobe in up to 512 that cannot be wrapped" :
			       "none in those that cannot be wrapped");
	if (!kretprobes)
		return finding(LIMITED, "none, as there are no kretprobes and %s", kt_error());
	return finding(LIMITED, "by slower kretprobes, in up to 512 functions: %s", kt_error());
}

static enum verdict check_pmu(struct line *line __maybe_unused)
{
	struct perf_event_attr attr;
	struct kt_perf_event_spec cycles;
	int fd;

	if (kt_perf_event_parse("cycles:u", &cycles))
		return LIMITED;
	kt_perf_event_attr(&cycles.term[0], 0, &attr);
	fd = kt_perf_event_open(&attr, 0, -1, -1);
	if (fd < 0) {
		kt_perf_event_explain(&cycles.term[0], fd);
		return LIMITED;
	}
	close(fd);
	return finding(WORKS, "cycles can be counted; cputrack -h lists the events");
}

static enum verdict check_locks(struct line *line)
{
	u64 features = line->dev.info.features;

	if (line->dev.fd < 0)
		return without_module();
	if (features & KT_FEAT_LOCKS)
		return finding(WORKS, "--locks can track spinlocks");
	return finding(LIMITED, "%s unavailable: %s",
		       features & KT_FEAT_SPIN_BOUND ? "--locks is" : "SpnD and --locks are",
		       kt_locks_obstacle(&line->dev.info));
}

static enum verdict check_clock(struct line *line)
{
	if (line->dev.fd < 0)
		return without_module();
	if (kernel_read_status(line))
		return UNKNOWN;
	if (line->trace.status.flags & KT_STATUS_BAD_CLOCK)
		return finding(LIMITED, "the kernel distrusts the TSC, so order between CPUs %s",
			       "may be wrong; dmesg says why, and --per-cpu is unaffected");
	return finding(WORKS, "%s at %.3f MHz", line->dev.info.arch == KT_ARCH_X86_64 ? "TSC" :
		       "CNTVCT", line->dev.info.clock_hz / 1e6);
}

static const struct {
	const char *name;
	enum verdict (*run)(struct line *line);
} checks[] = {
	{ "module", check_module },
	{ "signing", check_signing },
	{ "lockdown", check_lockdown },
	{ "kallsyms", check_kallsyms },
	{ "btf", check_btf },
	{ "kprobes", check_kprobes },
	{ "hits", check_hits },
	{ "returns", check_returns },
	{ "pmu", check_pmu },
	{ "locks", check_locks },
	{ "clock", check_clock },
};

static int run_checks(struct line *line, struct action *action __maybe_unused)
{
	static const struct kt_heading headings[] = { { "check", -9 }, { "result", -8 },
						      { "detail", -1 } };
	static const char *const words[] = { "ok", "limited", "FAILED", "unknown" };
	struct kt_table *table;
	bool broken = false;

	table = kt_table_begin(&line->out, line->json ? KT_TABLE_JSONL : KT_TABLE_TEXT, headings,
			       ARRAY_SIZE(headings), KT_TABLE_NO_HEADING);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		enum verdict result = checks[i].run(line);

		broken |= result == BROKEN;
		kt_table_row(table, (struct kt_cell[]){
			kt_cell_text(checks[i].name), kt_cell_text(words[result]),
			kt_cell_text(kt_error()),
		});
	}
	kt_table_end(table);
	if (!broken)
		return 0;
	return kt_out_flush(&line->out) ?: kt_fail(ENODEV, "tracing does not work here yet");
}

const struct action_ops check_ops = {
	.apply = run_checks, .preview = run_checks, .flags = ACTION_PRINTS,
};
