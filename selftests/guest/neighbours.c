// SPDX-License-Identifier: GPL-2.0-only
// kt-kernels: !(*-arm64)
/* The module beside other users of the machine: BPF, virtual machines and real-time tasks. */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>

#include "kselftest_harness.h"
#include "lib/command.h"
#include "lib/direct.h"
#include "lib/report.h"
#include "lib/truth.h"
#include "lib/wrapping.h"

#define ROUNDS		20

FIXTURE(beside) {
	struct kt_device dev;
	pid_t spinners[GUEST_CPUS];
};

FIXTURE_SETUP(beside)
{
	kttest_load();
	ASSERT_EQ(0, kt_device_open(&self->dev, false));
	ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_FREE, 0, 0));
}

FIXTURE_TEARDOWN(beside)
{
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		if (self->spinners[cpu] && !kill(self->spinners[cpu], SIGKILL))
			waitpid(self->spinners[cpu], NULL, 0);
	}
	kt_device_close(&self->dev);
}

/* Attaches a program that does nothing to the entry or exit of @function, and returns its link. */
static int attach_program(enum bpf_attach_type type, const char *function)
{
	static const struct bpf_insn return_0[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	struct bpf_prog_load_opts options = { sizeof(options), .expected_attach_type = type };
	struct btf *btf = btf__load_vmlinux_btf();

	if (!btf)
		return -errno;
	options.attach_btf_id = btf__find_by_name_kind(btf, function, BTF_KIND_FUNC);
	btf__free(btf);
	return bpf_raw_tracepoint_open(NULL, bpf_prog_load(BPF_PROG_TYPE_TRACING, NULL, "GPL",
							   return_0, 2, &options));
}

/* On Linux 7.3, such a program turns the function's hook into a jump. */
TEST_F(beside, a_bpf_fexit_program_the_function_is_still_traced)
{
	u64 address = symbol_address("__x64_sys_getpgid");
	int link;

	if (access("/sys/kernel/btf/vmlinux", R_OK))
		SKIP(return, "needs CONFIG_DEBUG_INFO_BTF");
	link = attach_program(BPF_TRACE_FEXIT, "__x64_sys_getpgid");
	ASSERT_LE(0, link);

	ASSERT_EQ(0, point_edit(&self->dev, KT_EDIT_ADD, address, 0));
	ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_START, 0, 0));
	for (int i = 0; i < ROUNDS; i++)
		getpgid(0);
	EXPECT_EQ(ROUNDS, point_hits(&self->dev, address));
	close(link);
}

/* The programs go on the middle one of three nested calls. Only that one shares its hook. */
TEST_F(beside, bpf_programs_wrapped_calls_return_or_are_counted)
{
	static const enum bpf_attach_type types[] = { BPF_TRACE_FENTRY, BPF_TRACE_FEXIT };
	struct report report = {};
	int zero = open("/dev/zero", O_RDONLY);
	char bytes[ROUNDS];

	if (access("/sys/kernel/btf/vmlinux", R_OK))
		SKIP(return, "needs CONFIG_DEBUG_INFO_BTF");
	kt_device_close(&self->dev);
	wrapping_open(&self->dev);
	points_add(&self->dev, WRAPPED, "__x64_sys_read vfs_read security_file_permission");
	ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_SELECT, getpid(), 0));
	for (size_t type = 0; type < ARRAY_SIZE(types); type++) {
		int link;

		tracing_restart(&self->dev);
		link = attach_program(types[type], "vfs_read");
		ASSERT_LE(0, link);
		tracing_restart(&self->dev);
		for (int i = 0; i < ROUNDS; i++)
			ASSERT_EQ(i, read(zero, bytes, i));
		ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_UNINSTALL, 0, 0));
		close(link);

		EXPECT_EQ(ROUNDS, missed_returns(&self->dev));
		report_load(&report, "-A");
		EXPECT_EQ(2 * ROUNDS, report_count(&report, "Function", "__x64_sys_read"));
		EXPECT_EQ(ROUNDS, report_count(&report, "Function", "vfs_read"));
		EXPECT_EQ(2 * ROUNDS, report_count(&report, "Function", "security_file_permission"));
		EXPECT_EQ(report.rows, report_count(&report, "Note", ""));
	}
	report_free(&report);
}

/* The PMU is a fixture, which refuses events just as a mediated one does. */
TEST_F(beside, a_guest_with_a_mediated_pmu_events_count_the_host)
{
	struct kt_config config = { .nr_samplers = 1 };
	struct truth truth;

	ASSERT_EQ(0, kttest("mediated_pmu"));
	truth_read(&truth);
	config.samplers[0].period = 1000;
	config.samplers[0].event.nr_codes = 1;
	config.samplers[0].event.codes[0].type = truth_number(&truth, "type");
	EXPECT_EQ(0, kt_device_set_config(&self->dev, &config, KT_SET_SAMPLERS | KT_SET_DRY_RUN));
}

static pid_t spin_on(int cpu)
{
	pid_t pid = fork();
	cpu_set_t set;

	if (!pid)
		for (;;)
			;
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(pid, sizeof(set), &set) ||
	    sched_setscheduler(pid, SCHED_FIFO, &(struct sched_param){ 99 }))
		kill(pid, SIGKILL);
	return pid;
}

static long function_call_interrupts(int cpu)
{
	static struct command cmd;

	command_run(&cmd, "awk '$1 == \"CAL:\" { print $%d }' /proc/interrupts", cpu + 2);
	return strtol(cmd.out, NULL, 10);
}

TEST_F(beside, real_time_tasks_nothing_hangs_and_an_unchosen_cpu_is_left_alone)
{
	long chosen, unchosen;
	time_t start;

	ASSERT_EQ(0, pin_to_cpu(0) ?: cpus_set(&self->dev, 0x3));
	ASSERT_EQ(0, point_edit(&self->dev, KT_EDIT_ADD, symbol_address("kttest_checked"), 0));
	ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_START, 0, 0));
	self->spinners[1] = spin_on(1);
	self->spinners[3] = spin_on(3);

	chosen = function_call_interrupts(1);
	unchosen = function_call_interrupts(3);
	start = time(NULL);
	for (int i = 0; i < ROUNDS; i++)
		ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_CLEAR, 0, 0));
	/* The kernel lets other work past a real-time task only once a second. */
	EXPECT_GT(ROUNDS * 3 / 4, time(NULL) - start);
	EXPECT_LE(chosen + 2 * ROUNDS, function_call_interrupts(1));
	/* The rest of the kernel may send a few. */
	EXPECT_GT(unchosen + ROUNDS / 2, function_call_interrupts(3));
	EXPECT_EQ(0, waitpid(-1, NULL, WNOHANG));
}

TEST_HARNESS_MAIN
