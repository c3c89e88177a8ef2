// SPDX-License-Identifier: GPL-2.0-only
#include "lib/list/prose.h"

#include "lib/list/reader.h"

static bool names_function(struct kt_selector *selector, const struct kt_entry *entry)
{
	kt_select(selector, entry);
	kt_vec_each(sym, &selector->found)
		if ((*sym)->flags & KT_SYM_TEXT)
			return true;
	return false;
}

enum kt_line_kind kt_line_classify(struct kt_selector *selector, const struct kt_entry *entries,
				   size_t count)
{
	size_t known = 0, unknown = 0, plain = 0;
	bool spaced = false, unknown_word = false, sure = false;

	for (size_t i = 0; i < count; i++) {
		if (entries[i].kind == KT_ENTRY_TEXT)
			return KT_LINE_PROSE;
		plain += kt_entry_is_plain_word(&entries[i]);
		spaced |= entries[i].after_blank;
	}
	/* Nobody writes prose with names like vfs_raed alone, so those are typos. */
	if (count < 2 || !plain)
		return KT_LINE_ENTRIES;

	for (const struct kt_entry *entry = entries; entry < entries + count; entry++) {
		bool is_plain = kt_entry_is_plain_word(entry);

		if (entry->kind == KT_ENTRY_INVALID &&
		    !kt_has_letter(entry->text, entry->text + strlen(entry->text)))
			continue;
		if (names_function(selector, entry)) {
			known++;
			sure |= !is_plain && (entry->kind != KT_ENTRY_GLOB || !spaced);
		} else {
			unknown++;
			unknown_word |= is_plain;
		}
	}
	if (unknown > known || (unknown == known && unknown_word && !sure))
		return KT_LINE_PROSE;
	if (spaced && unknown_word)
		return sure || known > unknown + 1 ? KT_LINE_MIXED : KT_LINE_PROSE;
	return KT_LINE_ENTRIES;
}
