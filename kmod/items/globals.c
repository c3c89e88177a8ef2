// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "core/history.h"
#include "core/module_symbols.h"
#include "items/globals.h"

/* This is read in place of a variable that has gone. */
static const u64 nothing;

/* Init memory lies inside the image too, but its pages were handed to the allocator. */
static bool is_image_page(unsigned long address)
{
	unsigned long pfn = PHYS_PFN(kt_image_phys(address));

	return pfn_valid(pfn) && PageReserved(pfn_to_page(pfn));
}

/* We read only memory that stays mapped until we are told, and that is not a device. */
static int check(const struct kt_global *global, u32 *module)
{
	if (global->flags & ~KT_GLOBAL_GONE || !is_power_of_2(global->bytes) ||
	    global->bytes > sizeof(u64) || !IS_ALIGNED(global->address, global->bytes))
		return -EINVAL;
	if (kt_modules_place(global->address, module) != KT_POINT_LISTED ||
	    !kt_is_data(global->address) || !(*module || is_image_page(global->address)))
		return -EADDRNOTAVAIL;
	return 0;
}

static int set_var(struct kt_globals *globals, u32 i, const struct kt_global *global)
{
	int err = check(global, &globals->var[i].module);

	if (err)
		return err;
	globals->var[i].word = (const u64 *)ALIGN_DOWN(global->address, sizeof(u64));
	globals->var[i].shift = global->address % sizeof(u64) * BITS_PER_BYTE;
	globals->var[i].mask = U64_MAX >> (sizeof(u64) - global->bytes) * BITS_PER_BYTE;
	globals->info |= BIT(i);
	return 0;
}

static struct kt_layout *new_layout(const struct kt_config *config)
{
	struct kt_layout *layout = kt_history_add_layout();
	u32 i;

	if (!layout)
		return NULL;
	layout->nr_globals = config->nr_globals;
	for (i = 0; i < config->nr_globals; i++) {
		layout->globals[i] = config->globals[i];
		layout->globals[i].name[KT_NAME_LEN - 1] = '\0';
	}
	return layout;
}

struct kt_globals *kt_globals_new(struct kt_config *config)
{
	struct kt_globals *globals;
	int err;
	u32 i;

	if (config->nr_globals > KT_MAX_GLOBALS)
		return ERR_PTR(-ERANGE);
	if (!config->nr_globals)
		return NULL;
	if (security_locked_down(LOCKDOWN_KCORE))
		return ERR_PTR(-EACCES);
	globals = kmalloc(sizeof(*globals), GFP_KERNEL);
	if (!globals)
		return ERR_PTR(-ENOMEM);

	*globals = (struct kt_globals)KT_GLOBALS_INIT(KT_ITEM_GLOBALS, config->nr_globals);
	for (i = 0; i < globals->count; i++) {
		globals->var[i].word = &nothing;
		/* One whose module has gone may be handed back, and keeps its place unread. */
		if (config->globals[i].flags == KT_GLOBAL_GONE)
			continue;
		err = set_var(globals, i, &config->globals[i]);
		if (err) {
			config->culprit = i;
			goto free_globals;
		}
	}
	if (config->set & KT_SET_DRY_RUN)
		return globals;

	err = -ENOMEM;
	globals->layout = new_layout(config);
	if (!globals->layout)
		goto free_globals;
	globals->info |= globals->layout->head.id << 8;
	return globals;

free_globals:
	kfree(globals);
	return ERR_PTR(err);
}

void kt_globals_free(struct kt_globals *globals)
{
	if (globals && globals->layout)
		kt_history_retire(&globals->layout->head);
	kfree(globals);
}

bool kt_globals_drop_module(struct kt_globals *globals, u32 module)
{
	bool gone = false;

	for (u32 i = 0; globals && i < globals->count; i++) {
		if (globals->var[i].module != module)
			continue;
		WRITE_ONCE(globals->info, globals->info & ~BIT(i));
		/* The value is marked unknown before it is wrong. Partner: kt_globals_fill(). */
		smp_store_release(&globals->var[i].word, &nothing);
		gone = true;
	}
	return gone;
}

void kt_globals_get(const struct kt_globals *globals, struct kt_config *config)
{
	u32 i;

	config->nr_globals = globals ? globals->count : 0;
	for (i = 0; i < config->nr_globals; i++) {
		config->globals[i] = globals->layout->globals[i];
		config->globals[i].flags = KT_ITEM_VALID(globals->info, i) ? 0 : KT_GLOBAL_GONE;
	}
}
