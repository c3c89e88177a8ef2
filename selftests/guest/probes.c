// SPDX-License-Identifier: GPL-2.0-only
// kt-full-only: *
// kt-newest: !(*-arm64) *-arm64
/* Points that are kprobes: what they record, what is refused, and how they go. */
#include <fcntl.h>
#include <sys/ioctl.h>

#include <ktracer.h>

#include "kselftest_harness.h"
#include "lib/report.h"
#include "lib/tracer.h"
#include "lib/truth.h"

#define KPROBES		"/sys/kernel/debug/kprobes/list"
#define SWITCH		"/sys/kernel/debug/kprobes/enabled"
#define OPTIMISE	"/proc/sys/debug/kprobes-optimization"
#define ROWS_PER_CALL	5

#define text(row, column)	report_text(&self->report, row, column)
#define EXPECT_HAS(text, part)	EXPECT_STREQ(part, strstr(text, part) ? (part) : (text))

FIXTURE(probes) {
	struct report report;
	struct command cmd;
	u64 offset;	/* of an instruction in kttest_values() */
};

FIXTURE_SETUP(probes)
{
	struct truth truth;

	tracer_use_kretprobes();
	tracer("-f");
	ASSERT_EQ(0, kttest("return"));
	truth_read(&truth);
	self->offset = truth_number(&truth, "offset");
}

FIXTURE_TEARDOWN(probes)
{
	report_free(&self->report);
	command_free(&self->cmd);
}

static int call(const char *where)
{
	int err = kttest("return value=7 %s", where);

	if (!err)
		truth_read(&(struct truth){});
	return err;
}

static size_t call_everywhere(struct __test_metadata *_metadata)
{
	static const char * const places[] = {
		"", "locks=2", "irqs_off=1", "bh_off=1", "in=softirq", "in=irq locks=1",
		"in=" KTTEST_HIGHEST_CONTEXT,
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		EXPECT_EQ(0, call(places[i]));
	return ARRAY_SIZE(places);
}

/* An ftrace hook, whose records have tests of their own, is the reference. */
TEST_F(probes, every_kind_records_the_probed_code_s_context)
{
	char *probe = kt_format("kttest_values+0x%llx", self->offset);
	size_t calls = 0;

	tracer("-a kttest_reference,%s,kttest_hookless --returns kttest_long -b", probe);
#ifdef __x86_64__
	ASSERT_EQ(0, command_run(NULL, "echo 0 >" OPTIMISE));
	calls += call_everywhere(_metadata);
	ASSERT_EQ(0, command_run(NULL, "echo 1 >" OPTIMISE "; until grep -q '%s' " KPROBES "; %s",
				 "hookless.*OPTIMIZED", "do sleep 0.1; done"));
#endif
	calls += call_everywhere(_metadata);

	ASSERT_EQ(calls * ROWS_PER_CALL, report_load(&self->report, "-A"));
	for (size_t first = 0; first < self->report.rows; first += ROWS_PER_CALL) {
		size_t at_offset = first + 1, entry = first + 2, hookless = first + 4;

		for (size_t row = first + 1; row < first + ROWS_PER_CALL; row++) {
			EXPECT_STREQ(text(first, "TPR"), text(row, "TPR"));
			EXPECT_STREQ(text(first, "SpnD"), text(row, "SpnD"));
			EXPECT_STREQ(text(first, "PSR"), text(row, "PSR"));
		}
		EXPECT_STREQ("probe", text(at_offset, "Type"));
		EXPECT_STREQ(probe, text(at_offset, "Function"));
		EXPECT_STREQ("", text(at_offset, "arg0"));
		EXPECT_STREQ("", text(at_offset, "Caller"));
		EXPECT_STREQ("kttest_hookless", text(hookless, "Function"));
		for (size_t row = entry; row <= hookless; row += hookless - entry) {
			EXPECT_STREQ("entry", text(row, "Type"));
			EXPECT_STREQ("0x7", text(row, "arg0"));
			EXPECT_STREQ("kttest_values", text(row, "Caller"));
			EXPECT_STREQ(text(first, "StkPtr"), text(row, "StkPtr"));
		}
	}
	EXPECT_EQ(calls * (ROWS_PER_CALL - 1), tracer_counts(ALL_CPUS).hits);
	free(probe);
}

TEST_F(probes, each_refusal_has_its_reason_in_a_dry_run)
{
	ASSERT_EQ(0, command_run(NULL, "echo 0 >" SWITCH));
	EXPECT_EQ(0, command_run(&self->cmd, "ktracer --dry-run -a %s,kttest_values+%llu,%s",
				 "kttest_hookless,kttest_forbidden", self->offset - 1,
				 "kttest_values+99999,kttest_values+4%return"));
	ASSERT_EQ(0, command_run(NULL, "echo 1 >" SWITCH));
	EXPECT_HAS(self->cmd.err, "kprobes are switched off");
	EXPECT_HAS(self->cmd.out, "would add 1 point\n");
	EXPECT_HAS(self->cmd.err, "kttest_forbidden': kprobes refuses it");
	EXPECT_HAS(self->cmd.err, "not the start of an instruction");
	EXPECT_HAS(self->cmd.err, "past the function's end");
	EXPECT_HAS(self->cmd.err, "not from an offset");
	EXPECT_EQ(1, command_run(NULL, "grep kttest " KPROBES));
}

TEST_F(probes, they_are_listed_ranked_and_removed_like_other_points)
{
	char *list;

	tracer("-a kttest_values+%llu,kttest_hookless -S kttest_tail --returns kttest_head %s",
	       self->offset, "--stop-when 'kttest_dwell>1.5s' -b");
	list = kt_strdup(tracer("--list"));
	EXPECT_HAS(list, "kttest_tail%stop ");
	EXPECT_HAS(list, "kttest_head%return ");
	EXPECT_HAS(list, "kttest_dwell%slow=1500ms ");
	EXPECT_STREQ(list, tracer("-f -I - --list <<'END'\n%sEND", list));
	free(list);

	ASSERT_EQ(0, call(""));
	EXPECT_HAS(tracer("-r 5"), "kttest_values+0x");
	EXPECT_EQ(1, command_run(NULL, "grep -e kttest_values -e kttest_hookless " KPROBES));
	EXPECT_EQ(0, command_run(NULL, "grep -q kttest_head " KPROBES));
	tracer("-h");
	EXPECT_EQ(1, command_run(NULL, "grep kttest " KPROBES));
	EXPECT_EQ(0, patched_functions());
}

static int add_copies(struct kt_point point, u32 count)
{
	struct kt_point *points = kt_zalloc(count, sizeof(*points));
	struct kt_points req = {
		.size = sizeof(req), .op = KT_EDIT_ADD, .count = count, .point_size = sizeof(point),
		.points_ptr = (uintptr_t)points,
	};
	int fd = open(KT_DEVICE, O_RDONLY), err;

	while (count--)
		points[count] = point;
	err = ioctl(fd, KT_IOC_EDIT_POINTS, &req) ? -errno : 0;
	close(fd);
	free(points);
	return err;
}

TEST_F(probes, limits_and_bad_requests_change_nothing)
{
	const char *list = tracer("-a kttest_long --list --json");
	struct kt_point point = { .address = strtoull(strstr(list, "0x"), NULL, 0) };

	point.flags = KT_POINTF_RETURNS;
	EXPECT_EQ(-ERANGE, add_copies(point, KT_MAX_RETURN_POINTS + 1));
	point.flags = KT_POINTF_STOP_SLOW;
	EXPECT_EQ(-EINVAL, add_copies(point, 1));
	point.flags = 0;
	point.offset = 4;
	EXPECT_EQ(-ERANGE, add_copies(point, KT_MAX_OFFSET_POINTS + 1));
	point.offset = 1 << 12;
	EXPECT_EQ(-ENOENT, add_copies(point, 1));

	EXPECT_EQ(1, command_run(&self->cmd, "ktracer --strict --returns kttest_hookless"));
	EXPECT_NE(NULL, strstr(self->cmd.err, "cannot be traced safely"));
	EXPECT_EQ(1, command_run(&self->cmd, "ktracer --returns '*_sys_*'"));
	EXPECT_HAS(self->cmd.err, "return points; the limit is 512");
	EXPECT_HAS(tracer("-t"), "Points:   1\n");
}

TEST_F(probes, either_module_can_be_unloaded_under_them)
{
	ASSERT_EQ(0, command_run(NULL, "modprobe kttwin_a"));
	tracer("--returns kttwin_a:work,kttest_dwell -b");
	ASSERT_EQ(0, command_run(NULL, "echo 3 >/sys/module/kttwin_a/parameters/calls; %s",
				 "rmmod kttwin_a && ! grep -e GONE -e work " KPROBES));
	EXPECT_EQ(6, tracer_counts(ALL_CPUS).records);

	/* With a call in progress. */
	EXPECT_EQ(0, command_run(NULL, "echo dwell us=1000000 >/dev/kttest & %s; %s",
				 "until ktracer -t --json | grep -q '\"hits\":[14]'; do :; done",
				 "rmmod ktracer && wait $! && modprobe ktracer"));
	truth_read(&(struct truth){});
	EXPECT_EQ(1, command_run(NULL, "grep kttest " KPROBES));
}

TEST_HARNESS_MAIN
