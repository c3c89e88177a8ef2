// SPDX-License-Identifier: GPL-2.0-only
/* Writes a point as the entry that gives it. */
#include "lib/list/list.h"

#include <stdio.h>

#include "lib/sym/names.h"

/* A trace file can hold any name, and some would not read back as one. */
static bool is_plain(const char *name)
{
	const char *end = kt_name_end(name);

	return !*end && end > name && end - name <= KT_MAX_NAME;
}

static int spell_symbol(struct kt_symtab *symtab, const struct kt_symbol *self, char *buf)
{
	const char *dot = strchrnul(self->name, '.');
	bool qualify = !kt_image_is_core(self->image), number = false;
	const struct kt_symbol *sym;
	u32 ordinal = 1;
	int bytes;

	/* Look for the name's other matches. Only their order in an image survives a reboot. */
	kt_symtab_each_stem(sym, symtab, self->name) {
		const char *suffix = sym->name + (dot - self->name);
		bool namesake = !strcmp(suffix, dot);

		if (sym->address == self->address || !kt_symbol_is_function(sym) ||
		    !(namesake || (!*dot && kt_is_clone_suffix(suffix))))
			continue;
		if (sym->image != self->image) {
			qualify = true;
			continue;
		}
		number = true;
		ordinal += namesake && sym->address < self->address;
	}
	bytes = sprintf(buf, "%s%s%s", qualify ? self->image->name : "", qualify ? ":" : "",
			self->name);
	return number ? bytes + sprintf(buf + bytes, "@%u", ordinal) : bytes;
}

void kt_point_spell_endings(const struct kt_point *point, char *buf)
{
	static const char * const units[] = { "ns", "us", "ms", "s" };
	u64 count = point->slow_ns;
	size_t unit = 0;

	if (point->flags & KT_POINTF_GRAPH)
		buf = stpcpy(buf, "%graph");
	if (KT_POINTF_LEVELS(point->flags))
		buf += sprintf(buf, "%%depth=%u", KT_POINTF_LEVELS(point->flags) - 1);
	if (point->flags & KT_POINTF_STOP)
		buf = stpcpy(buf, "%stop");
	if (point->flags & KT_POINTF_STOP_SLOW) {
		for (; count && count % 1000 == 0 && unit + 1 < ARRAY_SIZE(units); unit++)
			count /= 1000;
		sprintf(buf, "%%slow=%llu%s", count, units[unit]);
	} else if (point->flags & KT_POINTF_RETURNS && !(point->flags & KT_POINTF_GRAPH)) {
		stpcpy(buf, "%return");
	}
}

const char *kt_point_spelling(struct kt_symtab *symtab, const struct kt_point *point,
			      char buf[KT_SPELLING_MAX])
{
	const struct kt_symbol *sym = kt_symtab_point(symtab, point);
	const char *tracepoint = kt_tracepoint_at(sym, point->address + point->offset);
	int bytes;

	if (tracepoint && is_plain(tracepoint)) {
		kt_point_spell_endings(point, buf + sprintf(buf, "%s%%event", tracepoint));
		return buf;
	}
	if (sym && sym->address == point->address && is_plain(sym->name) &&
	    is_plain(sym->image->name))
		bytes = spell_symbol(symtab, sym, buf);
	else
		bytes = sprintf(buf, "0x%llx", point->address);
	if (point->offset)
		bytes += sprintf(buf + bytes, "+0x%x", point->offset);
	kt_point_spell_endings(point, buf + bytes);
	return buf;
}

char *kt_point_line(const char *spelling, const struct kt_probe *probe)
{
	if (!probe)
		return kt_strdup(spelling);
	return kt_format("%%probe %s%s%s", spelling, *probe->strings ? " " : "", probe->strings);
}
