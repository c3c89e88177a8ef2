// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hashtable.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "core/drain.h"
#include "sources/kprobe_handlers.h"
#include "sources/kprobe_switch.h"
#include "sources/kprobes.h"

#define MAX_NMI_CALLS	1024

/* Every probe in here is registered. It patches the kernel only once it is armed. */
static DEFINE_HASHTABLE(probes, 9);
static bool pools_registered;
/* Added to the registered probes' counts, this gives the misses since the last clearing. */
static u64 missed_base;

static struct kt_kprobe *find(const struct kt_site *site)
{
	unsigned long address = site->point.address + site->point.offset;
	struct kt_kprobe *probe;

	hash_for_each_possible(probes, probe, link, address)
		if (probe->address == address && probe->at_entry == !site->point.offset)
			return probe;
	return NULL;
}

static struct kt_kprobe *find_or_register(const struct kt_site *site)
{
	struct kt_kprobe *probe = find(site);
	int err;

	if (probe && probe->armed)
		return probe;
	if (security_locked_down(LOCKDOWN_KPROBES))
		return ERR_PTR(-EACCES);
	if (fatal_signal_pending(current))
		return ERR_PTR(-EINTR);
	if (probe)
		return probe;
	cond_resched();

	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (!probe)
		return ERR_PTR(-ENOMEM);
	probe->address = site->point.address + site->point.offset;
	probe->ip = site->ip;
	probe->at_entry = !site->point.offset;
	probe->kp.addr = (kprobe_opcode_t *)probe->address;
	probe->kp.flags = KPROBE_FLAG_DISABLED;
	probe->kp.pre_handler = kt_kprobe_hit;
	err = register_kprobe(&probe->kp);
	if (err) {
		kfree(probe);
		return ERR_PTR(err);
	}
	hash_add(probes, &probe->link, probe->address);
	return probe;
}

/* Returns the state that @site deserves, or an error that is no fault of its own. */
static int check_site(const struct kt_site *site)
{
	const struct kt_point *point = &site->point;
	static char symbol[KSYM_SYMBOL_LEN];
	unsigned long offset, bytes;
	const char *plus;
	int err;

	if (!IS_ENABLED(CONFIG_KRETPROBES))
		return KT_POINT_NO_KPROBES;
	if (point->offset && point->flags & KT_POINTF_RETURNS)
		return KT_POINT_NOT_ENTRY;
	/* kallsyms exports no better way to learn where a function starts and ends. */
	sprint_symbol(symbol, point->address);
	plus = strchr(symbol, '+');
	if (!plus || sscanf(plus, "+%lx/%lx", &offset, &bytes) != 2 || offset ||
	    point->offset >= bytes)
		return KT_POINT_OUTSIDE;
	if (!IS_ALIGNED(point->offset, sizeof(kprobe_opcode_t)))
		return KT_POINT_MID_INSTRUCTION;
	/* It returns as another task. This is all of the kernel's kretprobe_blacklist. */
	if (point->flags & KT_POINTF_RETURNS && strstarts(symbol, "__switch_to+"))
		return KT_POINT_BLACKLISTED;

	err = PTR_ERR_OR_ZERO(find_or_register(site));
	if (err == -EACCES || err == -EINTR || err == -ENOMEM)
		return err;
	return !err ? KT_POINT_LISTED : err == -EILSEQ ? KT_POINT_MID_INSTRUCTION :
							 KT_POINT_BLACKLISTED;
}

int kt_kprobes_check(struct kt_site *sites, u32 count)
{
	for (; count--; sites++) {
		int state;

		if (!kt_site_listed(sites) || !kt_site_needs_kprobe(sites))
			continue;
		state = check_site(sites);
		if (state < 0)
			return state;
		sites->point.state = state;
	}
	return 0;
}

/* The pools have to be registered somewhere. Nothing calls this. */
static noinline void pool_anchor(void)
{
	WRITE_ONCE(missed_base, 0);
}

/* Some kernels want a pool in one piece. A smaller one will do, as its misses are counted. */
static int register_pool(struct kretprobe *pool, int calls)
{
	int err;

	do {
		*pool = (struct kretprobe){
			.kp.addr = (kprobe_opcode_t *)pool_anchor,
			.kp.flags = KPROBE_FLAG_DISABLED,
			.entry_handler = kt_kprobe_diverted,
			.handler = kt_kprobe_returned,
			.data_size = sizeof(struct kt_open_call),
			.maxactive = calls,
		};
		err = register_kretprobe(pool);
		calls /= 2;
	} while (err == -ENOMEM && calls >= KT_MAX_OPEN_CALLS / 16);
	return err;
}

static int register_pools(void)
{
	int err;

	if (pools_registered)
		return 0;
	err = register_pool(&kt_return_pools[0], KT_MAX_OPEN_CALLS);
	if (err)
		return err;
	err = register_pool(&kt_return_pools[1], MAX_NMI_CALLS);
	if (err)
		unregister_kretprobe(&kt_return_pools[0]);
	pools_registered = !err;
	return err;
}

static int arm(struct kt_kprobe *probe)
{
	int err;

	if (IS_ERR(probe) || probe->armed)
		return PTR_ERR_OR_ZERO(probe);
	err = kt_kprobe_switch_watch();
	probe->armed = !err;
	return err ?: enable_kprobe(&probe->kp);
}

static int kprobes_attach(const struct kt_plan *plan)
{
	const struct kt_site *site;
	int err = 0;

	kt_for_each_site(site, plan) {
		if (!kt_site_needs_kprobe(site))
			continue;
		if (site->point.flags & KT_POINTF_RETURNS)
			err = register_pools();
		err = err ?: arm(find_or_register(site));
		if (err)
			break;
	}
	return err;
}

/* Passes through this module's own functions are no loss to the trace. */
static u64 passes_missed(const struct kt_kprobe *probe)
{
	return within_module(probe->address, THIS_MODULE) ? 0 : READ_ONCE(probe->kp.nmissed);
}

/* Each batch costs a grace period. Returns whether there was anything to do. */
static bool free_unwanted_batch(void)
{
	static struct kprobe *batch[KT_MAX_OFFSET_POINTS];
	struct kt_kprobe *probe;
	int i, count = 0;

	hash_for_each(probes, i, probe, link)
		if (!probe->wanted && count < ARRAY_SIZE(batch))
			batch[count++] = &probe->kp;
	if (!count)
		return false;
	unregister_kprobes(batch, count);
	/* That waits for RCU, which may not be watching a probed function, on any CPU. */
	for (i = 0; i < count; i++) {
		if (container_of(batch[i], struct kt_kprobe, kp)->armed) {
			kt_drain(cpu_possible_mask);
			break;
		}
	}
	while (count--) {
		probe = container_of(batch[count], struct kt_kprobe, kp);
		missed_base += passes_missed(probe);
		if (probe->armed)
			kt_kprobe_switch_unwatch();
		hash_del(&probe->link);
		kfree(probe);
	}
	return true;
}

static void kprobes_detach(const struct kt_plan *plan)
{
	struct kretprobe *pools[] = { &kt_return_pools[0], &kt_return_pools[1] };
	const struct kt_site *site;
	struct kt_kprobe *probe;
	bool returns = false;
	int i;

	if (hash_empty(probes) && !pools_registered)
		return;
	hash_for_each(probes, i, probe, link)
		probe->wanted = false;
	kt_for_each_site(site, plan) {
		probe = kt_site_needs_kprobe(site) ? find(site) : NULL;
		if (probe)
			probe->wanted = true;
		returns |= probe && site->point.flags & KT_POINTF_RETURNS;
	}
	/* No table asks for a return any more, and the probes' drain covers the pools too. */
	if (pools_registered && !returns) {
		unregister_kretprobes(pools, ARRAY_SIZE(pools));
		pools_registered = false;
	}
	while (free_unwanted_batch())
		;
}

static u64 total_missed(void)
{
	const struct kt_kprobe *probe;
	u64 missed = missed_base;
	int i;

	hash_for_each(probes, i, probe, link)
		missed += passes_missed(probe);
	return missed;
}

static void kprobes_missed(struct kt_status *status)
{
	status->missed_probes += total_missed();
}

static void kprobes_clear(const struct kt_plan *plan)
{
	missed_base -= total_missed();
	kt_kprobe_switch_clear();
}

const struct kt_source kt_kprobe_source = {
	.attach	= kprobes_attach,
	.detach	= kprobes_detach,
	.missed	= kprobes_missed,
	.clear	= kprobes_clear,
};
