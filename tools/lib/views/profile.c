// SPDX-License-Identifier: GPL-2.0-only
/* Samples counted by program, process or stack. The text is laid out as DTrace's, hottest last. */
#include "lib/out/number.h"
#include "lib/pmu/sampler.h"
#include "lib/rows/frames.h"
#include "lib/views/sample_tally.h"
#include "lib/views/views.h"

#define INDENT		"              "
#define NAME_WIDTH	50

static const struct grouping {
	const char *name;
	bool pid;
	u32 frames;		/* KT_FRAMES_* */
	const char *empty;	/* stands for a stack without frames */
} groupings[] = {
	{ "exec", false, 0, NULL },
	{ "pid", true, 0, NULL },
	{ "kstack", false, KT_FRAMES_KERNEL, "[user mode]" },
	{ "ustack", false, KT_FRAMES_USER, "[no user stack]" },
	{ "stack", false, KT_FRAMES_ALL, "[no stack]" },
}, *grouping = groupings;

/*
 * The key of a sum. It ends after its last frame, and fields that the grouping does not
 * use are zero.
 */
struct key {
	u64 pid;
	char name[KT_COMM_LEN];
	struct kt_frames frames;
};

int kt_profile_by(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++) {
		if (!strcmp(name, groupings[i].name)) {
			grouping = &groupings[i];
			return 0;
		}
	}
	return kt_usage_error("a profile is by exec, pid, kstack, ustack or stack, not '%s'", name);
}

u32 kt_profile_stacks(void)
{
	return (grouping->frames & KT_FRAMES_KERNEL ? KT_SAMPLER_KERNEL_STACK : 0) |
	       (grouping->frames & KT_FRAMES_USER ? KT_SAMPLER_USER_STACK : 0);
}

static int count_samples(struct kt_report *report, struct sample_tally *tally, bool named)
{
	const struct kt_row *row;
	struct key key = {};
	int got;

	while ((got = sample_tally_next(tally, report, &row)) > 0) {
		const struct kt_event *event = row->event;

		key.pid = grouping->pid ? event->pid : 0;
		if (named)
			kt_copy_comm(key.name, event->sample.process);
		kt_sample_frames(&report->rows->names, row, grouping->frames, &key.frames);
		sample_tally_sum(tally, &key, (char *)&key.frames.at[key.frames.n] - (char *)&key)
			->count[0]++;
	}
	return got;
}

/* How a stack is spelled. */
struct style {
	bool folded;		/* functions alone, under the name of their process */
	bool outermost_first;
	const char *between;
};

static void spell_exactly(struct kt_out *out, const struct kt_frame *frame)
{
	if (frame->object)
		kt_out_printf(out, "%s`", frame->object);
	if (frame->function)
		kt_out_printf(out, "%s%s", frame->function, frame->offset ? "+" : "");
	if (!frame->function || frame->offset)
		kt_out_hex(out, frame->offset);
}

/* Escapes @part, and with it any semicolon, which would split a frame in two. */
static void add_part(struct kt_out *line, const struct style *style, struct kt_out *part)
{
	kt_out_str(line, kt_out_length(line) ? style->between : "");
	kt_out_folded(line, part->buf, kt_out_length(part));
	kt_out_reset(part);
}

/* NULL in @order stands for the missing end of a cut stack. */
static u32 order_frames(const struct kt_frames *frames, const struct kt_frame **order)
{
	u32 count = 0;

	for (u32 i = 0; i < frames->n; i++) {
		order[count++] = &frames->at[i];
		if (kt_frames_cut_after(frames, i))
			order[count++] = NULL;
	}
	return count;
}

static void spell_key(struct kt_out *line, const struct key *key, const struct style *style)
{
	const struct kt_frame *order[ARRAY_SIZE(key->frames.at) + 2];
	u32 count = order_frames(&key->frames, order);
	struct kt_out part = {};

	if (style->folded) {
		kt_out_printf(&part, "%.*s", KT_COMM_LEN, *key->name ? key->name : "-");
		if (grouping->pid)
			kt_out_printf(&part, "-%llu", key->pid);
		add_part(line, style, &part);
	}
	if (!count && grouping->frames) {
		kt_out_str(&part, grouping->empty);
		add_part(line, style, &part);
	}
	for (u32 i = 0; i < count; i++) {
		const struct kt_frame *frame = order[style->outermost_first ? count - 1 - i : i];

		if (!frame)
			kt_out_str(&part, KT_CUT_FRAME);
		else if (style->folded)
			kt_out_frame_name(&part, frame);
		else
			spell_exactly(&part, frame);
		add_part(line, style, &part);
	}
	kt_out_close(&part);
}

/*
 * Merges and sorts stacks by their text, as equal names may have different pointers.
 * Returns the number of samples with a cut stack.
 */
static u64 spell_all(const struct sample_tally *tally, const struct style *style,
		     struct sample_tally *lines)
{
	struct kt_out line = {};
	u64 cut = 0;

	kt_vec_each(sum, &tally->sums) {
		const struct key *key = sum->key;

		kt_out_reset(&line);
		spell_key(&line, key, style);
		kt_out_char(&line, '\0');
		sample_tally_sum(lines, line.buf, kt_out_length(&line))->count[0] += sum->count[0];
		cut += key->frames.cut ? sum->count[0] : 0;
	}
	kt_out_close(&line);
	return cut;
}

static int by_text(const void *left, const void *right)
{
	const struct sample_sum *a = left, *b = right;

	return strcmp(a->key, b->key);
}

static int by_count_and_text(const void *left, const void *right)
{
	const struct sample_sum *a = left, *b = right;

	return KT_CMP(a->count[0], b->count[0]) ?: by_text(a, b);
}

static int by_count_and_task(const void *left, const void *right)
{
	const struct sample_sum *a = left, *b = right;
	const struct key *x = a->key, *y = b->key;

	return KT_CMP(a->count[0], b->count[0]) ?: KT_CMP(x->pid, y->pid) ?:
	       memcmp(x->name, y->name, KT_COMM_LEN);
}

static void print_text(struct kt_report *report, const struct sample_tally *tally)
{
	struct kt_out *out = report->out;

	kt_out_char(out, '\n');
	kt_vec_each(sum, &tally->sums) {
		const struct key *key = sum->key;

		if (grouping->pid)
			kt_out_printf(out, " %8llu", key->pid);
		kt_out_str(out, "  ");
		kt_out_comm(out, key->name, NAME_WIDTH);
		kt_out_printf(out, " %16llu\n", sum->count[0]);
	}
}

/* Hottest first. With stacks, the keys of @tally are their spellings. */
static void print_table(struct kt_report *report, const struct sample_tally *tally)
{
	const struct kt_heading headings[] = {
		{ "PID", 0 }, { grouping->frames ? "Stack" : "Comm", 0 }, { "Samples", 0 },
		{ "Percent", 0 },
	};
	size_t first = !grouping->pid;
	struct kt_table *table = kt_table_begin(report->out, report->table_format, headings + first,
						ARRAY_SIZE(headings) - first, 0);

	for (size_t i = tally->sums.n; i--;) {
		const struct sample_sum *sum = &tally->sums.at[i];
		const struct key *key = sum->key;
		struct kt_cell cells[] = {
			kt_cell_uint(grouping->pid ? key->pid : 0),
			grouping->frames ? kt_cell_text(sum->key) : kt_cell_chars(key->name),
			kt_cell_uint(sum->count[0]),
			kt_cell_real(100.0 * (double)sum->count[0] / (double)tally->samples, 2),
		};

		kt_table_row(table, cells + first);
	}
	kt_table_end(table);
}

/* Gives the number of samples with a cut stack. */
static u64 print_stacks(struct kt_report *report, const struct sample_tally *tally, bool folded)
{
	bool text = !folded && report->table_format == KT_TABLE_TEXT;
	const struct style style = { folded, !text, text ? "\n" INDENT : ";" };
	struct sample_tally lines = { .samples = tally->samples };
	u64 cut = spell_all(tally, &style, &lines);

	kt_vec_sort(&lines.sums, folded ? by_text : by_count_and_text);
	if (folded || text) {
		kt_vec_each(sum, &lines.sums) {
			kt_out_str(report->out, text ? "\n" INDENT : "");
			kt_out_str(report->out, sum->key);
			kt_out_printf(report->out, text ? "\n %16llu\n" : " %llu\n", sum->count[0]);
		}
	} else {
		print_table(report, &lines);
	}
	sample_tally_free(&lines);
	return cut;
}

static int print_total(struct kt_report *report, u64 samples, u64 cut)
{
	bool text = !strcmp(report->format, "text");
	int err = kt_out_flush(report->out);

	if (text)
		kt_out_char(report->out, '\n');
	if (grouping->frames && samples)
		kt_report_note(report, "%s sample%s; %s with a cut stack (%.1f%%)",
			       kt_human_count(samples), kt_plural(samples), kt_human_count(cut),
			       100.0 * (double)cut / (double)samples);
	else if (text)
		kt_report_note(report, "%s sample%s", kt_human_count(samples), kt_plural(samples));
	return err;
}

static int run(struct kt_report *report)
{
	bool folded = !strcmp(report->format, "folded");
	struct sample_tally tally = {};
	int err = count_samples(report, &tally, folded || !grouping->frames);
	u64 cut = 0;

	if (!err && (folded || grouping->frames)) {
		cut = print_stacks(report, &tally, folded);
	} else if (!err) {
		kt_vec_sort(&tally.sums, by_count_and_task);
		(report->table_format == KT_TABLE_TEXT ? print_text : print_table)(report, &tally);
	}
	err = err ?: print_total(report, tally.samples, cut) ?: sample_tally_warn(&tally, report);
	sample_tally_free(&tally);
	return err;
}

const struct kt_view kt_profile_view = {
	.options = (const struct kt_option[]){
		{ "profile", "KEY", "count samples by exec, pid, kstack, ustack or stack",
		  .parse = kt_profile_by, .flags = KT_OPT_SELECTS },
		{}
	},
	.formats = KT_TABLE_FORMATS " folded",
	.run = run,
};
