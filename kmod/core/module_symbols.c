// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "compat.h"
#include "core/history.h"
#include "core/module_symbols.h"

/*
 * A module that we have a history entry for. Its last notifier waits for
 * kt_lock, so while that is held, @mod stays.
 */
struct known {
	struct list_head link;
	struct module *mod;
	struct kt_history_module *entry;
};

static LIST_HEAD(known_modules);

static struct known *find(const struct module *mod)
{
	struct known *known;

	list_for_each_entry(known, &known_modules, link)
		if (known->mod == mod)
			return known;
	return NULL;
}

/* NULL for undefined, per-CPU and assembler-local symbols. */
static const char *symbol_name(const struct module *mod, const struct mod_kallsyms *syms, u32 i)
{
	const Elf_Sym *sym = &syms->symtab[i];
	const char *name = syms->strtab + sym->st_name;

	if (sym->st_shndx == SHN_UNDEF || !within_module(kallsyms_symbol_value(sym), mod) ||
	    !name[0] || name[0] == '$' || name[0] == '.')
		return NULL;
	return name;
}

static struct kt_history_module *describe(const struct module *mod,
					  const struct mod_kallsyms *syms)
{
	struct kt_history_module *entry;
	struct kt_history_symbol *out;
	size_t name_bytes = 0, at;
	u32 i, count = 0;

	for (i = 0; i < syms->num_symtab; i++) {
		const char *name = symbol_name(mod, syms, i);

		count += !!name;
		name_bytes += name ? strlen(name) + 1 : 0;
	}
	at = sizeof(*entry) + count * sizeof(*out);
	entry = kt_history_add(KT_HIST_MODULE, sizeof(*entry), ALIGN(at + name_bytes, 8));
	if (!entry)
		return NULL;
	strscpy(entry->name, mod->name, sizeof(entry->name));
	entry->nr_symbols = count;

	for (i = 0, out = (void *)(entry + 1); i < syms->num_symtab; i++) {
		const char *name = symbol_name(mod, syms, i);
		const Elf_Sym *sym = &syms->symtab[i];

		if (!name)
			continue;
		out->address = kallsyms_symbol_value(sym);
		out->bytes = sym->st_size;
		out->name = at;
		if (ELF_ST_TYPE(sym->st_info) == STT_FUNC || (syms->typetab[i] | 0x20) == 't')
			out->flags |= KT_SYM_TEXT;
		if (within_module_init(out->address, mod))
			out->flags |= KT_SYM_INIT;
		out++;
		at += sprintf((char *)entry + at, "%s", name) + 1;
	}
	return entry;
}

static int remember(struct module *mod, u64 load_time)
{
	/* Once it is live, its full table may be freed under us. */
	bool live = READ_ONCE(mod->state) != MODULE_STATE_COMING;
	struct known *known = kmalloc(sizeof(*known), GFP_KERNEL);

	if (!known)
		return -ENOMEM;
	known->mod = mod;
	known->entry = describe(mod, live ? &mod->core_kallsyms :
					    rcu_dereference_protected(mod->kallsyms, true));
	if (!known->entry) {
		kfree(known);
		return -ENOMEM;
	}
	known->entry->load_time = load_time;
	known->entry->live_time = live ? kt_cycles() : 0;
	list_add(&known->link, &known_modules);
	return 0;
}

static void forget(struct known *known)
{
	kt_history_retire(&known->entry->head);
	list_del(&known->link);
	kfree(known);
}

/* A module that we could not remember loads all the same, but cannot be traced. */
void kt_modules_changed(struct module *mod, enum module_state state)
{
	struct known *known = find(mod);

	if (state == MODULE_STATE_COMING && !known) {
		remember(mod, kt_cycles());
	} else if (state == MODULE_STATE_LIVE && known) {
		known->entry->live_time = kt_cycles();
	} else if (state == MODULE_STATE_GOING && known) {
		known->entry->unload_time = kt_cycles();
		forget(known);
	}
	kt_history_touch();
}

u32 kt_modules_id(const struct module *mod)
{
	const struct known *known = find(mod);

	return known ? known->entry->head.id : 0;
}

const struct kt_history_module *kt_modules_entry(const struct module *mod)
{
	const struct known *known = find(mod);

	return known ? known->entry : NULL;
}

const struct module *kt_modules_by_id(u32 id)
{
	const struct known *known;

	list_for_each_entry(known, &known_modules, link)
		if (known->entry->head.id == id)
			return known->mod;
	return NULL;
}

/*
 * Few kernels keep a module's build id, but the note that holds it is loaded with the read-only
 * data. If there are two, one belongs to an ELF file that the module carries, and we cannot tell
 * which. The search passes over KASAN's red zones.
 */
noinline __no_sanitize_address void kt_modules_build(const struct module *mod, struct kt_build *build)
{
	enum { NT_BUILD_ID = 3, GNU = 'G' | 'N' << 8 | 'U' << 16, HEAD_WORDS = 4 };
	const u32 *word = kt_module_rodata(mod);
	size_t left = kt_module_rodata_bytes(mod) / sizeof(*word);
	u32 found = 0;

	for (; left >= HEAD_WORDS + ARRAY_SIZE(build->id); left--, word++) {
		if (word[0] != sizeof("GNU") || word[1] != sizeof(build->id) ||
		    word[2] != NT_BUILD_ID || word[3] != GNU)
			continue;
		memcpy(build->id, word + HEAD_WORDS, sizeof(build->id));
		found++;
	}
	build->known = found == 1;
}

u32 kt_modules_place(unsigned long address, u32 *id)
{
	struct known *known;

	*id = 0;
	if (kt_in_kernel_image(address))
		return KT_POINT_LISTED;

	list_for_each_entry(known, &known_modules, link) {
		if (!within_module(address, known->mod))
			continue;
		/* Lists come sorted, so the next address is likely here too. */
		list_move(&known->link, &known_modules);
		*id = known->entry->head.id;
		if (known->mod == THIS_MODULE)
			return KT_POINT_OWN_TEXT;
		return within_module_init(address, known->mod) ? KT_POINT_INIT_TEXT :
								  KT_POINT_LISTED;
	}
	return KT_POINT_NO_HOOK;
}

/* The module list is not exported, but /sys/module has them all. */
static struct module *next_unknown(void)
{
	struct kset *kset = THIS_MODULE->mkobj.kobj.kset;
	struct module *found = NULL;
	struct kobject *kobj;

	spin_lock(&kset->list_lock);
	list_for_each_entry(kobj, &kset->list, entry) {
		struct module *mod = container_of(kobj, struct module_kobject, kobj)->mod;

		if (mod && module_is_live(mod) && mod->state != MODULE_STATE_UNFORMED &&
		    !find(mod)) {
			found = mod;
			break;
		}
	}
	spin_unlock(&kset->list_lock);
	return found;
}

int kt_modules_scan(void)
{
	struct module *mod;
	int err = 0;

	while (!err && (mod = next_unknown()))
		err = remember(mod, 0);
	return err;
}

void kt_modules_forget_all(void)
{
	while (!list_empty(&known_modules))
		forget(list_first_entry(&known_modules, struct known, link));
}
