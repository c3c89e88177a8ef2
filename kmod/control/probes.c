// SPDX-License-Identifier: GPL-2.0-only
/* A probe can ask for any address. These checks only keep the trace path within its own arrays. */
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "control/probes.h"
#include "core/history.h"
#include "core/module_symbols.h"
#include "items/values.h"

#define IS_USED		XA_MARK_0
/* No offset makes this an address, on either architecture. */
#define NOWHERE		(BIT_ULL(63) | BIT_ULL(54) | BIT_ULL(40))

static DEFINE_XARRAY(probes);
static u32 nr_probes;

static bool fetch_is_valid(const struct kt_fetch *fetch, u32 point_flags)
{
	return fetch->from <= KT_FROM_ADDRESS && fetch->nr_loads <= KT_MAX_LOADS &&
	       fetch->left < BITS_PER_LONG && fetch->right < BITS_PER_LONG &&
	       fetch->string_bytes <= KT_MAX_STRING + 1 && !fetch->__reserved &&
	       !fetch->__reserved_end && (!KT_FETCH_IS_LATE(fetch) || point_flags & KT_POINTF_RETURNS);
}

/* Jumps go only forwards, so every walk through the tests ends. */
static bool test_is_valid(const struct kt_probe *probe, u32 n)
{
	const u8 orders = KT_IF_LESS | KT_IF_EQUAL | KT_IF_GREATER;
	const struct kt_test *test = &probe->tests[n];

	for (int i = 0; i < ARRAY_SIZE(test->next); i++)
		if (test->next[i] < KT_TEST_REJECT &&
		    (test->next[i] <= n || test->next[i] >= probe->nr_tests))
			return false;
	if (memchr_inv(test->__reserved, 0, sizeof(test->__reserved)))
		return false;
	if (!test->fetch.string_bytes)
		return test->holds_if <= orders || test->holds_if == KT_IF_COMMON_BITS;
	return test->holds_if <= orders && test->operand < probe->head.size - sizeof(*probe);
}

static bool suits(const struct kt_probe *probe, const struct kt_point *point)
{
	if (probe->nr_values > KT_MAX_VALUES || probe->nr_tests > KT_MAX_TESTS ||
	    probe->strings[probe->head.size - sizeof(*probe) - 1] ||
	    (point->offset && !(point->flags & KT_POINTF_EVENT)))
		return false;
	for (u32 n = 0; n < probe->nr_values; n++)
		if (!fetch_is_valid(&probe->values[n].fetch, point->flags))
			return false;
	for (u32 n = 0; n < probe->nr_tests; n++)
		if (!fetch_is_valid(&probe->tests[n].fetch, point->flags) || !test_is_valid(probe, n))
			return false;
	return true;
}

static struct kt_probe *copy_in(const struct kt_probe __user *user)
{
	struct kt_history head;
	struct kt_probe *probe;

	if (copy_from_user(&head, user, sizeof(head)))
		return ERR_PTR(-EFAULT);
	if (head.fixed_size > sizeof(*probe) || head.size > KT_MAX_PROBE_BYTES)
		return ERR_PTR(-E2BIG);
	if (head.fixed_size < sizeof(*probe) || head.size <= sizeof(*probe) || head.size % 8)
		return ERR_PTR(-EINVAL);
	probe = vmemdup_user(user, head.size);
	if (!IS_ERR(probe))
		probe->head = head;
	return probe;
}

static u64 whole_item(const struct kt_probe *probe)
{
	u32 count = probe->nr_values;

	for (u32 n = 0; n < count; n++)
		if (probe->values[n].fetch.string_bytes)
			return 0;
	return kt_whole_item(probe, KT_ITEM_BYTES(count));
}

static int keep(const struct kt_probe *copy, u32 *id)
{
	const size_t head_bytes = sizeof(copy->head);
	struct kt_probe *probe;
	int err = kt_values_prepare();

	if (err)
		return err;
	probe = kt_history_add(KT_HIST_PROBE, sizeof(*copy), copy->head.size);
	if (!probe)
		return -ENOMEM;
	memcpy((void *)probe + head_bytes, (const void *)copy + head_bytes, copy->head.size - head_bytes);
	probe->whole_item = whole_item(probe);
	*id = probe->head.id;
	err = xa_insert(&probes, *id, probe, GFP_KERNEL);
	if (err)
		kt_history_retire(&probe->head);
	nr_probes += !err;
	return err;
}

int kt_probes_take(struct kt_point *point, bool dry_run)
{
	const struct kt_probe *old = kt_probes_find(point->probe);
	struct kt_probe *copy;
	int err = 0;

	if (!point->probe_ptr)
		return !old ? -ESTALE : suits(old, point) ? 0 : -EINVAL;
	if (security_locked_down(LOCKDOWN_KCORE))
		return -EACCES;
	copy = copy_in(u64_to_user_ptr(point->probe_ptr));
	if (IS_ERR(copy))
		return PTR_ERR(copy);
	point->probe = U32_MAX;
	if (!suits(copy, point))
		err = -EINVAL;
	else if (!dry_run)
		err = keep(copy, &point->probe);
	kvfree(copy);
	return err;
}

const struct kt_probe *kt_probes_find(u32 id)
{
	return xa_load(&probes, id);
}

void kt_probes_sweep(const struct kt_site_list *list, bool always)
{
	struct kt_probe *probe;
	unsigned long id;

	if (nr_probes <= (always ? 0 : 4 * KT_MAX_PROBES))
		return;
	for (u32 i = 0; i < list->nr_sites; i++)
		if (list->sites[i].point.probe && kt_site_listed(&list->sites[i]))
			xa_set_mark(&probes, list->sites[i].point.probe, IS_USED);
	xa_for_each(&probes, id, probe) {
		if (xa_get_mark(&probes, id, IS_USED)) {
			xa_clear_mark(&probes, id, IS_USED);
			continue;
		}
		xa_erase(&probes, id);
		kt_history_retire(&probe->head);
		nr_probes--;
	}
}

static void forget_variable(struct kt_fetch *fetch, u32 module)
{
	u32 holder;

	if (fetch->from != KT_FROM_ADDRESS)
		return;
	kt_modules_place(fetch->address, &holder);
	if (holder == module)
		WRITE_ONCE(fetch->address, NOWHERE);
}

void kt_probes_drop_module(u32 module)
{
	struct kt_probe *probe;
	unsigned long id;

	xa_for_each(&probes, id, probe) {
		for (u32 n = 0; n < probe->nr_values; n++)
			forget_variable(&probe->values[n].fetch, module);
		for (u32 n = 0; n < probe->nr_tests; n++)
			forget_variable(&probe->tests[n].fetch, module);
	}
}
