// SPDX-License-Identifier: GPL-2.0-only
// kt-full-only: *-arm64
// kt-once: !(*-arm64) *-arm64
/* Which records a full ring keeps, that they are whole, and that the rest are counted. */
#include "kselftest_harness.h"
#include "ktracer.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

#define RING_RECORDS	2048
#define NR_WRITERS	16
#define CALLS_EACH	62500
#define COLUMNS		"-j0 -J Type -J Cpu -J SeqNum -J AbsTime -a"

FIXTURE(ring) {
	struct report report;
};

FIXTURE_SETUP(ring)
{
	kttest_load();
	tracer("-f");
}

FIXTURE_TEARDOWN(ring)
{
	report_free(&self->report);
}

/* With one caller on one CPU, a call's counter is also its record's sequence number. */
static void expect_calls_from(struct __test_metadata *_metadata, struct report *report, u64 first)
{
	for (size_t row = 0; row < report->rows; row++) {
		ASSERT_EQ(first + row, report_number(report, row, "arg1"));
		ASSERT_EQ(first + row, report_number(report, row, "SeqNum"));
		truth_check_args(report, row);
	}
}

/* How many records the text report marks as missing. */
static u64 marked_gaps(void)
{
	struct command cmd = {};
	u64 missing;

	command_run(&cmd, "ktracedump -j0 -J Cpu | tr -d , | "
		    "awk '/^# gap on CPU/ { sum += $6 } END { print sum }'");
	missing = strtoull(cmd.out, NULL, 10);
	command_free(&cmd);
	return missing;
}

TEST_F(ring, keeps_the_newest_by_default)
{
	struct counts counts;

	tracer("-A %d -a kttest_checked -b", RING_RECORDS);
	ASSERT_EQ(0, pin_to_cpu(1));
	ASSERT_EQ(0, kttest("burst count=20000"));

	counts = tracer_counts(1);
	EXPECT_EQ(20000, counts.records);
	EXPECT_EQ(0, counts.dropped);
	EXPECT_GT(counts.overwritten, 0);
	EXPECT_GE(counts.kept, RING_RECORDS);
	ASSERT_EQ(counts.kept, report_load(&self->report, COLUMNS));
	expect_calls_from(_metadata, &self->report, counts.overwritten);
}

TEST_F(ring, keeps_the_oldest_when_linear)
{
	struct counts counts;

	tracer("--linear -A %d -a kttest_checked -b", RING_RECORDS);
	ASSERT_EQ(0, pin_to_cpu(1));
	ASSERT_EQ(0, kttest("burst count=20000"));

	counts = tracer_counts(1);
	EXPECT_EQ(20000, counts.hits);
	EXPECT_EQ(20000, counts.records);
	EXPECT_EQ(0, counts.overwritten);
	EXPECT_GT(counts.dropped, 0);
	EXPECT_GE(counts.kept, RING_RECORDS);
	ASSERT_EQ(counts.kept, report_load(&self->report, COLUMNS));
	expect_calls_from(_metadata, &self->report, 0);
	EXPECT_EQ(counts.dropped, marked_gaps());
}

/* Half of the writers call from interrupts, aimed where the others are writing. */
static int writer_run(int id)
{
	int cpu = id % GUEST_CPUS, other = (cpu + 1) % GUEST_CPUS;

	if (pin_to_cpu(cpu))
		return -1;
	switch (id / GUEST_CPUS) {
	case 0:
		return kttest("burst id=%d count=%d batch=500 in=irq cpu=%d", id, CALLS_EACH, other);
	case 1:
		return kttest("burst id=%d count=%d batch=500 in=%s cpu=%d", id, CALLS_EACH,
			      KTTEST_HIGHEST_CONTEXT, other);
	case 2:
		return kttest("burst id=%d count=%d in=softirq", id, CALLS_EACH);
	default:
		return kttest("burst id=%d count=%d", id, CALLS_EACH);
	}
}

/* Each writer stays with one ring, so what is kept of its calls is an unbroken last part. */
static void expect_unbroken_ends(struct __test_metadata *_metadata, struct report *report)
{
	u64 next_call[NR_WRITERS] = {}, next_seq[GUEST_CPUS], time = 0;

	for (int cpu = 0; cpu < GUEST_CPUS; cpu++)
		next_seq[cpu] = tracer_counts(cpu).overwritten;

	for (size_t row = 0; row < report->rows; row++) {
		u64 id = report_number(report, row, "arg0"), cpu = report_number(report, row, "Cpu");
		u64 call = report_number(report, row, "arg1");

		truth_check_args(report, row);
		ASSERT_LT(id, NR_WRITERS);
		ASSERT_LT(cpu, GUEST_CPUS);
		ASSERT_EQ(next_seq[cpu]++, report_number(report, row, "SeqNum"));
		ASSERT_LE(time, report_number(report, row, "AbsTime"));
		time = report_number(report, row, "AbsTime");
		ASSERT_EQ(next_call[id] ?: call, call);
		next_call[id] = call + 1;
	}
	for (int id = 0; id < NR_WRITERS; id++)
		EXPECT_EQ(CALLS_EACH, next_call[id] ?: CALLS_EACH);
}

TEST_F_TIMEOUT(ring, accounts_for_a_million_calls_by_16_processes, 120)
{
	struct counts counts;
	int status;

	tracer("-A %d -a kttest_checked -b", RING_RECORDS);
	for (int id = 0; id < NR_WRITERS; id++) {
		if (!fork())
			_exit(!!writer_run(id));
	}
	for (int id = 0; id < NR_WRITERS; id++) {
		ASSERT_GT(wait(&status), 0);
		ASSERT_EQ(0, status);
	}

	counts = tracer_counts(ALL_CPUS);
	EXPECT_EQ(1000000, counts.hits);
	EXPECT_EQ(1000000, counts.kept + counts.overwritten + counts.dropped);
	EXPECT_EQ(1000000, listed_hits(tracer("--list --json"), "kttest_checked", "kttest"));
	ASSERT_EQ(counts.kept, report_load(&self->report, COLUMNS));
	expect_unbroken_ends(_metadata, &self->report);
	EXPECT_EQ(counts.overwritten + counts.dropped, marked_gaps());
}

/* A record that was made: a marker of @mark_len letters, or a call with @globals variables. */
struct made {
	unsigned int mark_len;
	unsigned int globals;
};

#define MAX_MADE 20000

static struct made made[MAX_MADE];
static size_t nr_made;

static const char *mark_text(size_t seq)
{
	static char text[KT_MAX_MARK + 1];

	memset(text, 0, sizeof(text));
	for (size_t i = 0; i < made[seq].mark_len; i++)
		text[i] = 'a' + (seq + i) % 26;
	return text;
}

static void make_marks(unsigned int count)
{
	static const unsigned int lengths[] = { 1, 7, 8, 9, 40, 127, 254, KT_MAX_MARK, 16 };
	static unsigned int turn;
	char options[4096], *at = options;

	while (count--) {
		made[nr_made].mark_len = lengths[turn++ % ARRAY_SIZE(lengths)];
		at += sprintf(at, " --mark %s", mark_text(nr_made++));
	}
	tracer("%s", options);
}

static int make_calls(unsigned int count, unsigned int globals)
{
	size_t first = nr_made;

	while (nr_made < first + count)
		made[nr_made++].globals = globals;
	return kttest("burst first=%zu count=%u", first, count);
}

static void expect_the_last_made(struct __test_metadata *_metadata, struct report *report)
{
	struct counts counts = tracer_counts(1);

	EXPECT_EQ(nr_made, counts.records);
	EXPECT_GT(counts.overwritten, 0);
	ASSERT_EQ(counts.kept, report_load(report, "-A"));

	for (size_t row = 0, seq = counts.overwritten; row < report->rows; row++, seq++) {
		ASSERT_EQ(seq, report_number(report, row, "SeqNum"));
		if (made[seq].mark_len) {
			ASSERT_STREQ("mark", report_text(report, row, "Type"));
			ASSERT_STREQ(mark_text(seq), report_text(report, row, "Mark"));
			continue;
		}
		ASSERT_EQ(seq, report_number(report, row, "arg1"));
		truth_check_args(report, row);
		ASSERT_STREQ(made[seq].globals > 0 ? "0x11" : "",
			     report_text(report, row, "global0"));
		ASSERT_STREQ(made[seq].globals > 1 ? "0x33" : "",
			     report_text(report, row, "global2"));
	}
}

TEST_F_TIMEOUT(ring, holds_records_of_mixed_sizes_across_wraps, 120)
{
	static const struct {
		const char *options;
		unsigned int globals;
	} layouts[] = {
		{ "--global kttest_u8", 1 },
		{ "--global kttest_u16 --global kttest_u32", 3 },
		{ "--no-global", 0 },
	};

	ASSERT_EQ(0, kttest("set u8=0x11 u32=0x33"));
	tracer("-A %d -a kttest_checked -b", RING_RECORDS);
	ASSERT_EQ(0, pin_to_cpu(1));
	ASSERT_EQ(0, make_calls(3000, 0));

	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
			tracer("%s", layouts[i].options);
			for (int part = 0; part < 2; part++) {
				make_marks(7);
				ASSERT_EQ(0, make_calls(331 + round * 90, layouts[i].globals));
			}
		}
		expect_the_last_made(_metadata, &self->report);
	}
}

TEST_HARNESS_MAIN
