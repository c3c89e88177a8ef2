// SPDX-License-Identifier: GPL-2.0-only
#include "lib/rows/names.h"

#include <endian.h>

#include "lib/rows/entry_code.h"
#include "lib/sym/names.h"

void kt_names_free(struct kt_names *names)
{
	kt_vec_each(comm, &names->comms)
		free((char *)comm->text);
	free(names->comms.at);
	kt_map_free(&names->comm_ids);
	free(names->places);
}

/*
 * Narrows an epoch so that it does not span @change. The instant of the change is an epoch
 * of its own, so it does not matter on which side the symbol table puts it.
 */
static void narrow(u64 *first, u64 *last, u64 time, u64 change)
{
	if (change <= time)
		*first = KT_MAX(*first, change + (change < time));
	if (change >= time)
		*last = KT_MIN(*last, change - (change > time));
}

void kt_names_new_epoch(struct kt_names *names, u64 time)
{
	const struct kt_trace *trace = names->trace;
	u64 first = 0, last = KT_TIME_NOW;

	names->lowest_address = ~0ULL;
	kt_vec_each(image, &trace->symtab.images) {
		if ((*image)->nr_symbols && (*image)->symbols[0].address < names->lowest_address)
			names->lowest_address = (*image)->symbols[0].address;
		narrow(&first, &last, time, (*image)->load_time);
		narrow(&first, &last, time, (*image)->live_time);
		narrow(&first, &last, time, (*image)->unload_time);
	}
	names->epoch++;
	names->epoch_start = first;
	names->epoch_length = last - first + 1;
	names->symtab_version = trace->symtab.version;
	names->nr_points = trace->points.n;
	names->nr_type_sets = trace->types.sets.n;
	if (!names->places)
		names->places = kt_zalloc(1 << KT_PLACE_BITS, sizeof(*names->places));
}

static const struct kt_symbol *listed_alias(struct kt_trace *trace, const struct kt_symbol *symbol)
{
	const struct kt_point *points = trace->points.at;
	size_t low = 0, high = trace->points.n;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (points[middle].address < symbol->address)
			low = middle + 1;
		else
			high = middle;
	}
	/* Modules that took turns at one address each have a point there. */
	for (; low < trace->points.n && points[low].address == symbol->address; low++) {
		const struct kt_symbol *alias = kt_symtab_point(&trace->symtab, &points[low]);

		if (alias && alias->image == symbol->image)
			return alias;
	}
	return symbol;
}

/* Wrappers, return probes and function_graph put one of these in place of a return address. */
static bool is_return_trampoline(struct kt_symtab *symtab, u64 address, u64 time)
{
	static const char * const trampolines[] = {
		"arch_rethook_trampoline", "__kretprobe_trampoline", "return_to_handler",
	};
	const struct kt_symbol *symbol = kt_symtab_find(symtab, address, time);

	if (symbol && !strcmp(symbol->image->name, KT_LANDING_MODULE))
		return true;
	for (size_t i = 0; symbol && symbol->address == address && i < ARRAY_SIZE(trampolines); i++)
		if (!strcmp(symbol->name, trampolines[i]))
			return true;
	return false;
}

void kt_names_fill(struct kt_names *names, struct kt_place *place, enum kt_place_kind kind,
		   u64 time)
{
	u64 inside = place->address - (kind == KT_PLACE_RETURN);

	place->has_signature = false;
	place->entry_code = KT_ENTRY_NONE;
	place->ends_task = false;
	if (kind == KT_PLACE_RETURN &&
	    is_return_trampoline(&names->trace->symtab, place->address, time)) {
		place->symbol = NULL;
		place->name = kt_cell_unknown();
		return;
	}
	place->symbol = place->address ? kt_symtab_find(&names->trace->symtab, inside, time) : NULL;
	if (place->symbol && kind == KT_PLACE_POINT)
		place->symbol = listed_alias(names->trace, place->symbol);
	place->entry_code = kt_symbol_entry_code(place->symbol);
	place->ends_task = kt_symbol_ends_task(place->symbol);
	if (kind == KT_PLACE_POINT && kt_tracepoint_at(place->symbol, place->address))
		place->name = kt_cell_text(kt_tracepoint_name(place->symbol));
	else if (place->symbol)
		place->name = kt_cell_text(place->symbol->name);
	else
		place->name = place->address ? kt_cell_hex(place->address) : kt_cell_unknown();
}

/* Eight bytes of a string, cleared from the first NUL on. */
static u64 load_word(const char *text)
{
	u64 word, nuls;

	memcpy(&word, text, sizeof(word));
	word = le64toh(word);
	/* The lowest bit set here lies in the first NUL. */
	nuls = (word - 0x0101010101010101ULL) & ~word & 0x8080808080808080ULL;
	return word & (nuls ^ (nuls - 1));
}

struct kt_cell kt_names_comm(struct kt_names *names, const char comm[KT_COMM_LEN])
{
	u64 head = load_word(comm), tail = head >> 56 ? load_word(comm + 8) : 0;
	u32 id = kt_map_add(&names->comm_ids, head, tail);

	if (unlikely(id == names->comms.n))
		*kt_vec_push(&names->comms) = kt_cell_text(kt_format("%.*s", KT_COMM_LEN, comm));
	return names->comms.at[id];
}
