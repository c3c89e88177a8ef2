// SPDX-License-Identifier: GPL-2.0-only
/* The set of images, and lookups by address. */
#include "lib/sym/image.h"
#include "lib/sym/lines.h"

#define CACHE_BITS	14

/* The addresses of one image. Spans overlap: modules interleave, and follow one another. */
struct span {
	u64 first, last;
	u64 reach;		/* the highest @last of this span and those before it */
	const struct kt_image *image;
};

struct kt_symtab_index {
	u64 version;
	struct cached {
		u64 address;
		const struct kt_symbol *symbol;
	} cache[1 << CACHE_BITS];
	size_t nr_spans;
	struct span spans[];	/* by @first */
};

static void adopt_symbols(struct kt_symtab *symtab, struct kt_image *image)
{
	kt_symbols_sort(image->symbols, image->nr_symbols);
	for (size_t i = 0; i < image->nr_symbols; i++)
		image->symbols[i].image = image;
	symtab->version++;
}

void kt_symtab_add(struct kt_symtab *symtab, struct kt_image *image)
{
	*kt_vec_push(&symtab->images) = image;
	adopt_symbols(symtab, image);
}

void kt_symtab_replace(struct kt_symtab *symtab, struct kt_image *image,
		       struct kt_symbol *symbols, size_t count, char *strings)
{
	*kt_vec_push(&symtab->retired) = image->symbols;
	*kt_vec_push(&symtab->retired) = image->strings;
	image->symbols = symbols;
	image->nr_symbols = count;
	image->strings = strings;
	adopt_symbols(symtab, image);
}

void kt_symtab_set_times(struct kt_symtab *symtab, struct kt_image *image, u64 live_time,
			 u64 unload_time)
{
	if (image->live_time == live_time && image->unload_time == unload_time)
		return;
	image->live_time = live_time;
	image->unload_time = unload_time;
	symtab->version++;
}

void kt_symtab_free(struct kt_symtab *symtab)
{
	kt_vec_each(image, &symtab->images) {
		kt_lines_free((*image)->lines);
		free((*image)->symbols);
		free((*image)->strings);
		free(*image);
	}
	kt_vec_each(memory, &symtab->retired)
		free(*memory);
	free(symtab->retired.at);
	free(symtab->images.at);
	free(symtab->index);
	free(symtab->names);
	*symtab = (struct kt_symtab){};
}

struct kt_image *kt_symtab_image(const struct kt_symtab *symtab, const char *name)
{
	kt_vec_each(image, &symtab->images)
		if (!(*image)->unload_time && !strcmp((*image)->name, name))
			return *image;
	return NULL;
}

static const struct kt_symbol *symbols_end(const struct kt_image *image)
{
	return image->symbols + image->nr_symbols;
}

/* The first symbol of @image above @address, or the end. */
static const struct kt_symbol *first_above(const struct kt_image *image, u64 address)
{
	const struct kt_symbol *base = image->symbols;
	size_t count = image->nr_symbols;

	while (count) {
		size_t half = count / 2;

		if (base[half].address <= address) {
			base += half + 1;
			count -= half + 1;
		} else {
			count = half;
		}
	}
	return base;
}

u64 kt_symbol_extent(const struct kt_symbol *symbol)
{
	const struct kt_symbol *next;

	if (symbol->bytes)
		return symbol->bytes;
	next = first_above(symbol->image, symbol->address);
	return next < symbols_end(symbol->image) ? next->address - symbol->address : 1;
}

u32 kt_symbol_alias(const struct kt_symbol *symbol)
{
	const struct kt_symbol *first = symbol;

	while (first > symbol->image->symbols && first[-1].address == symbol->address)
		first--;
	return symbol - first;
}

static int compare_spans(const void *a, const void *b)
{
	return KT_CMP(((const struct span *)a)->first, ((const struct span *)b)->first);
}

static struct span image_span(const struct kt_image *image)
{
	const struct kt_symbol *last = symbols_end(image) - 1;
	struct span span = { .first = image->symbols[0].address, .image = image };

	for (const struct kt_symbol *sym = last - kt_symbol_alias(last); sym <= last; sym++)
		span.last = KT_MAX(span.last, sym->address + KT_MIN(kt_symbol_extent(sym) - 1,
								    ~sym->address));
	return span;
}

static void build_index(struct kt_symtab *symtab)
{
	struct kt_symtab_index *index;
	u64 reach = 0;

	index = kt_zalloc(1, sizeof(*index) + symtab->images.n * sizeof(index->spans[0]));
	index->version = symtab->version;
	kt_vec_each(image, &symtab->images)
		if ((*image)->nr_symbols)
			index->spans[index->nr_spans++] = image_span(*image);
	qsort(index->spans, index->nr_spans, sizeof(index->spans[0]), compare_spans);
	for (size_t i = 0; i < index->nr_spans; i++) {
		reach = KT_MAX(reach, index->spans[i].last);
		index->spans[i].reach = reach;
	}
	free(symtab->index);
	symtab->index = index;
}

static bool image_present(const struct kt_image *image, u64 time)
{
	return time >= image->load_time && (!image->unload_time || time < image->unload_time);
}

static bool symbol_present(const struct kt_symbol *symbol, u64 time)
{
	const struct kt_image *image = symbol->image;

	if (symbol->flags & KT_SYM_INIT && image->live_time && time >= image->live_time)
		return false;
	return image_present(image, time);
}

static const struct kt_symbol *search_image(const struct kt_image *image, u64 address, u64 time)
{
	const struct kt_symbol *next = first_above(image, address), *sym;

	if (next == image->symbols)
		return NULL;
	for (sym = next - 1 - kt_symbol_alias(next - 1); sym < next; sym++) {
		bool holds = sym->bytes ? address - sym->address < sym->bytes :
					  next < symbols_end(image) || address == sym->address;

		if (holds && symbol_present(sym, time))
			return sym;
	}
	return NULL;
}

static const struct kt_symbol *search(struct kt_symtab_index *index, struct cached *cached,
				      u64 address, u64 time)
{
	const struct kt_symbol *best = NULL;
	size_t low = 0, high = index->nr_spans;
	bool contested = false;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (index->spans[middle].first <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && index->spans[low].reach >= address) {
		const struct kt_image *image = index->spans[low].image;
		const struct kt_symbol *sym;

		if (address > index->spans[low].last)
			continue;
		if (!image_present(image, time)) {
			contested = true;
			continue;
		}
		/* The nearest symbol wins. In a tie, the image whose load time is known wins. */
		sym = search_image(image, address, time);
		if (sym && (!best || sym->address > best->address ||
			    (sym->address == best->address && !best->image->id)))
			best = sym;
	}
	/* An image without times seems always present, but at another time a rival could win. */
	if (best && (best->image->id || !contested))
		*cached = (struct cached){ address, best };
	return best;
}

const struct kt_symbol *kt_symtab_find(struct kt_symtab *symtab, u64 address, u64 time)
{
	struct cached *cached;

	if (unlikely(!symtab->index || symtab->index->version != symtab->version))
		build_index(symtab);
	cached = &symtab->index->cache[address * 0x9e3779b97f4a7c15ULL >> (64 - CACHE_BITS)];
	if (cached->address == address && cached->symbol && symbol_present(cached->symbol, time))
		return cached->symbol;
	return search(symtab->index, cached, address, time);
}

const struct kt_symbol *kt_symtab_point(struct kt_symtab *symtab, const struct kt_point *point)
{
	const struct kt_symbol *sym, *first;

	sym = kt_symtab_find(symtab, point->address, point->listed_time ?: KT_TIME_NOW);
	if (!sym)
		return NULL;
	first = sym - kt_symbol_alias(sym);
	if (point->alias < (size_t)(symbols_end(sym->image) - first) &&
	    first[point->alias].address == sym->address)
		return &first[point->alias];
	return sym;
}
