// SPDX-License-Identifier: GPL-2.0-only
/* Images from the module's history entries. */
#include "lib/sym/image.h"

static int read_symbols(struct kt_image *image, const struct kt_history_module *entry)
{
	size_t table = entry->head.fixed_size;
	size_t names = table + (size_t)entry->nr_symbols * sizeof(struct kt_history_symbol);
	size_t name_bytes = entry->head.size - names;

	if (names > entry->head.size)
		return -EBADMSG;
	image->strings = memcpy(kt_zalloc(name_bytes + 1, 1), (char *)entry + names, name_bytes);
	image->symbols = kt_zalloc(entry->nr_symbols, sizeof(*image->symbols));
	for (u32 i = 0; i < entry->nr_symbols; i++) {
		struct kt_history_symbol sym;
		const char *name;

		memcpy(&sym, (char *)entry + table + i * sizeof(sym), sizeof(sym));
		if (sym.name < names || sym.name >= entry->head.size)
			return -EBADMSG;
		name = image->strings + sym.name - names;
		if (kt_symbol_role(sym.address, name) != KT_ROLE_NAME)
			continue;
		image->symbols[image->nr_symbols++] = (struct kt_symbol){
			.address = sym.address,
			.bytes = sym.bytes,
			.flags = sym.flags,
			.name = name,
		};
	}
	return 0;
}

int kt_symtab_add_history(struct kt_symtab *symtab, const struct kt_history_module *entry,
			  size_t bytes)
{
	struct kt_image *image, *stand_in;

	if (bytes < sizeof(*entry) || entry->head.size > bytes ||
	    entry->head.fixed_size < sizeof(*entry) || entry->head.fixed_size > entry->head.size)
		return kt_fail(EBADMSG, "the history entry of a module is cut short");
	kt_vec_each(known, &symtab->images) {
		if (entry->head.id && (*known)->id == entry->head.id) {
			kt_symtab_set_times(symtab, *known, entry->live_time, entry->unload_time);
			return 0;
		}
	}

	image = kt_zalloc(1, sizeof(*image));
	image->id = entry->head.id;
	memcpy(image->name, entry->name, sizeof(image->name) - 1);
	image->load_time = entry->load_time;
	image->live_time = entry->live_time;
	image->unload_time = entry->unload_time;
	if (read_symbols(image, entry)) {
		kt_set_error("the symbols of module %s are damaged", image->name);
		free(image->symbols);
		free(image->strings);
		free(image);
		return -EBADMSG;
	}

	/* kallsyms may have shown the module first, without its times and sizes. */
	stand_in = kt_symtab_image(symtab, image->name);
	if (stand_in && !stand_in->id && !image->unload_time) {
		memcpy(image->build_id, stand_in->build_id, sizeof(image->build_id));
		image->build_id_bytes = stand_in->build_id_bytes;
		kt_symtab_set_times(symtab, stand_in, KT_TIME_BOOT, KT_TIME_BOOT);
	}
	kt_symtab_add(symtab, image);
	return 0;
}
