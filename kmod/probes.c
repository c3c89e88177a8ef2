// SPDX-License-Identifier: GPL-2.0-only
/*
 * While an edit is under way, the old list and the new share most probes. So
 * no list owns them: whichever list stands in the end, a sweep frees the rest.
 */
#include <linux/kallsyms.h>
#include <linux/math64.h>
#include <linux/sched/signal.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "arch.h"
#include "cost_target.h"
#include "gate.h"
#include "kprobe_switch.h"
#include "probe_trace.h"
#include "probes.h"

/* Calls that may be in progress in one function: a share of the whole, within bounds. */
#define ALL_CALLS	32768U
#define MIN_CALLS	512U
#define MAX_CALLS	2048U

#define each_site(site, list) \
	for (site = (list)->sites; site < (list)->sites + (list)->nr_sites; site++)

static LIST_HEAD(all_probes);
/* Added to the registered probes' counts, it gives the misses since the last clearing. */
static u64 missed_base;

static struct kt_probe *probe_new(const struct kt_site *site)
{
	struct kt_probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);

	if (!probe)
		return NULL;
	probe->address = site->point.address + site->point.offset;
	probe->ip = site->ip;
	probe->at_entry = !site->point.offset;
	probe->returns = site->point.flags & KT_POINTF_RETURNS;
	list_add(&probe->link, &all_probes);
	return probe;
}

/* Leaves it disabled, so the kernel's text is not touched yet. */
static int probe_register(struct kt_probe *probe, u32 max_calls)
{
	struct kretprobe *rp = &probe->rp;
	int err;

	if (security_locked_down(LOCKDOWN_KPROBES))
		return -EACCES;
	if (fatal_signal_pending(current))
		return -EINTR;

	memset(rp, 0, sizeof(*rp));
	rp->kp.addr = (kprobe_opcode_t *)probe->address;
	rp->kp.flags = KPROBE_FLAG_DISABLED;
	if (probe->returns) {
		rp->entry_handler = kt_probe_diverted;
		rp->handler = kt_probe_returned;
		rp->data_size = sizeof(struct kt_call);
		rp->maxactive = max_calls;
		err = register_kretprobe(rp);
		probe->divert = rp->kp.pre_handler;
	} else {
		err = register_kprobe(&rp->kp);
	}
	/* A kretprobe that is out of slots calls no handler, so ours goes before its own. */
	rp->kp.pre_handler = kt_probe_hit;
	probe->registered = !err;
	return err;
}

/* The size of the function that starts at @address, or 0. kallsyms exports no better. */
static unsigned long function_bytes(unsigned long address)
{
	static char text[KSYM_SYMBOL_LEN];
	unsigned long offset, bytes;
	const char *plus;

	sprint_symbol(text, address);
	plus = strchr(text, '+');
	return plus && sscanf(plus, "+%lx/%lx", &offset, &bytes) == 2 && !offset ? bytes : 0;
}

/* The state that @site deserves, or an error that is no fault of its own. */
static int try_site(const struct kt_site *site)
{
	const struct kt_point *point = &site->point;
	struct kt_probe *probe;
	int err;

	if (point->offset && point->flags & KT_POINTF_RETURNS)
		return KT_POINT_NOT_ENTRY;
	if (point->offset >= function_bytes(point->address))
		return KT_POINT_OUTSIDE;
	if (!IS_ALIGNED(point->offset, sizeof(kprobe_opcode_t)))
		return KT_POINT_MID_INSTRUCTION;

	probe = probe_new(site);
	err = probe ? probe_register(probe, 1) : -ENOMEM;
	switch (err) {
	case 0:
		return KT_POINT_LISTED;
	case -EILSEQ:
		return KT_POINT_MID_INSTRUCTION;
	case -EACCES:
	case -EINTR:
	case -ENOMEM:
		return err;
	default:
		return KT_POINT_BLACKLISTED;
	}
}

int kt_probes_try(struct kt_site *sites, u32 count)
{
	for (; count--; sites++) {
		int state;

		if (!kt_site_listed(sites) || !kt_point_is_probe(&sites->point))
			continue;
		state = try_site(sites);
		if (state < 0)
			return state;
		sites->point.state = state;
		cond_resched();
	}
	return 0;
}

static int supply_gauge(struct kt_list *list)
{
	if (!kt_list_returns(list)) {
		list->gauge = NULL;
	} else if (!list->gauge) {
		list->gauge = probe_new(&(struct kt_site){
			.point.address = (unsigned long)kt_cost_returning,
			.point.flags = KT_POINTF_RETURNS,
		});
		if (!list->gauge)
			return -ENOMEM;
	}
	return 0;
}

int kt_probes_supply(struct kt_list *list)
{
	struct kt_site *site;

	each_site(site, list) {
		bool returns = site->point.flags & KT_POINTF_RETURNS;

		if (!kt_site_listed(site) || !kt_point_is_probe(&site->point)) {
			site->probe = NULL;
		} else if (!site->probe || site->probe->returns != returns) {
			site->probe = probe_new(site);
			if (!site->probe)
				return -ENOMEM;
		}
	}
	return supply_gauge(list);
}

static int arm_probe(struct kt_probe *probe, u32 max_calls)
{
	int err;

	if (!probe || probe->registered)
		return 0;
	cond_resched();
	err = kt_kprobe_switch_watch();
	probe->watching = !err;
	return err ?: probe_register(probe, max_calls) ?: enable_kprobe(&probe->rp.kp);
}

int kt_probes_arm(const struct kt_list *list)
{
	u32 share = clamp(ALL_CALLS / (kt_list_returns(list) ?: 1), MIN_CALLS, MAX_CALLS);
	const struct kt_site *site;

	each_site(site, list) {
		int err = arm_probe(site->probe, max(share, 4 * num_possible_cpus()));

		if (err)
			return err;
	}
	return arm_probe(list->gauge, 1);
}

void kt_probes_tune(const struct kt_list *list)
{
	const struct kt_site *site;

	each_site(site, list)
		if (site->probe && site->point.flags & KT_POINTF_STOP_SLOW)
			WRITE_ONCE(site->probe->slow_cycles,
				   mul_u64_u64_div_u64(site->point.slow_ns, kt_cycles_hz(),
						       NSEC_PER_SEC));
}

static bool must_unregister(const struct kt_probe *probe, bool armed)
{
	return probe->registered && !(armed && probe->in_use);
}

/* Each batch costs a grace period. All that go at once come from one list, or one request. */
static void unregister_batch(bool armed)
{
	static struct kretprobe *returns[KT_MAX_RETURN_POINTS + 1];
	static struct kprobe *others[KT_MAX_OFFSET_POINTS];
	u32 nr_returns = 0, nr_others = 0;
	struct kt_probe *probe;

	list_for_each_entry(probe, &all_probes, link) {
		if (!must_unregister(probe, armed))
			continue;
		if (probe->returns)
			returns[nr_returns++] = &probe->rp;
		else
			others[nr_others++] = &probe->rp.kp;
	}
	unregister_kretprobes(returns, nr_returns);
	unregister_kprobes(others, nr_others);
	/* Those wait for RCU, which may not be watching a probed function. */
	if (nr_returns || nr_others)
		kt_gates_drain_all();
}

/* The gauge's are no loss to the trace. */
static u64 passes_missed(const struct kt_probe *probe)
{
	if (probe->address == (unsigned long)kt_cost_returning)
		return 0;
	return READ_ONCE(probe->rp.kp.nmissed);
}

void kt_probes_sweep(const struct kt_list *list, bool armed)
{
	struct kt_probe *probe, *next;
	const struct kt_site *site;

	if (list_empty(&all_probes))
		return;
	each_site(site, list)
		if (site->probe)
			site->probe->in_use = true;
	if (list->gauge)
		list->gauge->in_use = true;
	unregister_batch(armed);

	list_for_each_entry_safe(probe, next, &all_probes, link) {
		if (must_unregister(probe, armed)) {
			missed_base += passes_missed(probe);
			probe->registered = false;
		}
		if (probe->watching && !probe->registered) {
			kt_kprobe_switch_unwatch();
			probe->watching = false;
		}
		if (probe->in_use) {
			probe->in_use = false;
		} else {
			list_del(&probe->link);
			kfree(probe);
		}
	}
}

u64 kt_probes_missed(void)
{
	const struct kt_probe *probe;
	u64 missed = missed_base;

	list_for_each_entry(probe, &all_probes, link)
		if (probe->registered)
			missed += passes_missed(probe);
	return missed;
}

void kt_probes_clear(void)
{
	missed_base -= kt_probes_missed();
}
