// SPDX-License-Identifier: GPL-2.0-only
/* The budget's choices on made-up workloads, and the arithmetic of the cost. */
#include "kselftest_harness.h"
#include "lib/overhead/overhead.h"
#include "lib/record/budget.h"

#define CPUS		4
#define NR_POINTS	64
#define TICK_NS		100000000
#define HIT_NS		100
/* Hits in a tick that cost 1% of it. */
#define PERCENT		(TICK_NS / HIT_NS / 100)
#define KEEP		KT_POINTF_STOP

FIXTURE(sim) {
	struct kt_budget budget;
	struct kt_cpu_status cpus[CPUS];
	u64 load[CPUS][NR_POINTS];	/* hits in a tick */
	u64 hits[CPUS][NR_POINTS];	/* since the last edit */
	u32 flags[NR_POINTS];
	u64 dropped_rate[NR_POINTS];
	u64 now_ns;
	u64 lock_ns;			/* on each CPU, in a tick */
	u32 dropped, edits, looks;
	bool cpu_bound;			/* @load is then for a tick without tracing */
};

FIXTURE_SETUP(sim)
{
	self->budget = (struct kt_budget){ .share = 0.02, .hit_ns = HIT_NS, .keep_flags = KEEP };
	for (u32 cpu = 0; cpu < CPUS; cpu++)
		self->cpus[cpu].cpu = cpu;
	self->now_ns = NSEC_PER_SEC;
	kt_budget_tick(&self->budget, self->now_ns, NULL, 0);
}

FIXTURE_TEARDOWN(sim)
{
	kt_budget_free(&self->budget);
}

static void work(FIXTURE_DATA(sim) * sim, u32 cpu)
{
	double slowdown = 1;

	sim->cpus[cpu].lock_cost_ns += sim->lock_ns;
	for (int i = 0; sim->cpu_bound && i < NR_POINTS; i++)
		if (!sim->dropped_rate[i])
			slowdown += (double)sim->load[cpu][i] / PERCENT / 100;
	for (int i = 0; i < NR_POINTS; i++) {
		u64 hits = sim->dropped_rate[i] ? 0 : (u64)((double)sim->load[cpu][i] / slowdown);

		sim->hits[cpu][i] += hits;
		sim->cpus[cpu].records += hits;
		if (sim->flags[i] & KT_POINTF_WRAP)
			sim->cpus[cpu].return_cost_ns += hits * (u64)sim->budget.wrap_ns;
		else if (sim->flags[i] & KT_POINTF_RETURNS)
			sim->cpus[cpu].return_cost_ns += hits * (u64)sim->budget.return_ns;
	}
}

static void look(FIXTURE_DATA(sim) * sim)
{
	const u64 *hits = sim->hits[sim->budget.cpu];
	struct kt_point points[NR_POINTS];
	size_t count = 0;

	for (int i = 0; i < NR_POINTS; i++)
		if (hits[i])
			points[count++] = (struct kt_point){
				.address = i, .flags = sim->flags[i], .hits = hits[i],
			};
	sim->looks++;
	if (!kt_budget_look(&sim->budget, sim->now_ns, points, count))
		return;
	kt_vec_each(point, &sim->budget.drops)
		sim->dropped_rate[point->address] = point->removed_rate;
	sim->dropped += sim->budget.drops.n;
	sim->edits++;
	memset(sim->hits, 0, sizeof(sim->hits));
}

static void run(FIXTURE_DATA(sim) * sim, int ticks)
{
	while (ticks--) {
		for (u32 cpu = 0; cpu < CPUS; cpu++)
			work(sim, cpu);
		sim->now_ns += TICK_NS;
		if (kt_budget_tick(&sim->budget, sim->now_ns, sim->cpus, CPUS))
			look(sim);
	}
}

static void burst(FIXTURE_DATA(sim) * sim, u32 cpu, int point, u64 load, int ticks)
{
	sim->load[cpu][point] = load;
	run(sim, ticks);
	sim->load[cpu][point] = 0;
}

TEST_F(sim, within_the_budget_no_point_is_read)
{
	for (u32 cpu = 0; cpu < CPUS; cpu++)
		self->load[cpu][0] = 19 * PERCENT / 10;
	run(self, 50);
	EXPECT_EQ(0, self->looks + self->dropped);
}

/* Over all four CPUs the cost is under 2%. */
TEST_F(sim, drops_the_fewest_for_the_busiest_cpu)
{
	self->load[2][5] = 4 * PERCENT;
	self->load[2][9] = 2 * PERCENT;
	self->load[2][1] = PERCENT;
	self->load[2][7] = PERCENT / 2;
	run(self, 50);
	EXPECT_EQ(2, self->dropped);
	EXPECT_EQ(1, self->edits);
	EXPECT_EQ(4, self->looks);
	EXPECT_EQ(40 * PERCENT, self->dropped_rate[5]);
	EXPECT_EQ(20 * PERCENT, self->dropped_rate[9]);
}

TEST_F(sim, foresees_that_the_workload_will_speed_up)
{
	self->cpu_bound = true;
	self->load[0][0] = 200 * PERCENT;
	for (int i = 1; i <= 40; i++)
		self->load[0][i] = PERCENT / 8;
	run(self, 50);
	EXPECT_EQ(1, self->edits);
	/* 14 are left, at 1.75%; 15 would be past nine tenths of the budget. */
	EXPECT_EQ(1 + 40 - 14, self->dropped);
}

TEST_F(sim, follows_new_phases_and_other_cpus)
{
	burst(self, 0, 1, 30 * PERCENT, 10);
	EXPECT_EQ(1, self->dropped);
	self->load[1][2] = 10 * PERCENT;
	self->load[3][3] = 5 * PERCENT;
	run(self, 10);
	EXPECT_EQ(3, self->dropped);
}

TEST_F(sim, spares_one_burst_and_then_stops_looking)
{
	u32 looks;

	self->load[0][0] = PERCENT;
	burst(self, 0, 1, 30 * PERCENT, 3);
	run(self, 100);
	looks = self->looks;
	run(self, 10);
	EXPECT_EQ(0, self->dropped);
	EXPECT_EQ(looks, self->looks);
}

TEST_F(sim, spares_a_burst_beside_a_hot_point)
{
	self->load[0][0] = 10 * PERCENT;
	run(self, 1);
	burst(self, 0, 1, 50 * PERCENT, 2);
	run(self, 20);
	EXPECT_EQ(1, self->dropped);
	EXPECT_NE(0, self->dropped_rate[0]);
}

TEST_F(sim, does_not_spare_bursts_that_keep_coming)
{
	for (int i = 0; i < 8; i++) {
		burst(self, 0, 1, 60 * PERCENT, 1);
		run(self, 9);
	}
	EXPECT_EQ(1, self->dropped);
}

TEST_F(sim, a_past_burst_does_not_hide_another_cpu)
{
	burst(self, 0, 1, 90 * PERCENT, 3);
	burst(self, 1, 2, 5 * PERCENT, 8);
	EXPECT_NE(0, self->dropped_rate[2]);
}

TEST_F(sim, keeps_stop_points_without_giving_up_rare_calls)
{
	self->flags[0] = KEEP;
	self->load[0][0] = 10 * PERCENT;
	self->load[0][1] = 5 * PERCENT;
	self->load[0][2] = 3;
	run(self, 300);
	EXPECT_EQ(1, self->dropped);
	EXPECT_NE(0, self->dropped_rate[1]);
	EXPECT_TRUE(self->budget.out_of_reach);
}

TEST_F(sim, drops_a_dear_return_before_a_hotter_entry)
{
	self->budget.return_ns = 9 * HIT_NS;
	self->flags[1] = KT_POINTF_RETURNS;
	self->load[0][0] = PERCENT;
	self->load[0][1] = PERCENT / 2;
	run(self, 30);
	EXPECT_EQ(1, self->dropped);
	EXPECT_NE(0, self->dropped_rate[1]);
}

TEST_F(sim, drops_a_kretprobe_before_a_hotter_wrapped_call)
{
	self->budget.return_ns = 9 * HIT_NS;
	self->budget.wrap_ns = HIT_NS;
	self->flags[0] = KT_POINTF_RETURNS | KT_POINTF_WRAP;
	self->flags[1] = KT_POINTF_RETURNS;
	self->load[0][0] = PERCENT / 2;
	self->load[0][1] = PERCENT / 4;
	run(self, 30);
	EXPECT_EQ(1, self->dropped);
	EXPECT_NE(0, self->dropped_rate[1]);
}

TEST_F(sim, leaves_room_for_locks)
{
	self->load[0][0] = PERCENT;
	self->load[0][1] = PERCENT / 2;
	run(self, 30);
	EXPECT_EQ(0, self->dropped);
	self->lock_ns = TICK_NS / 100;
	run(self, 30);
	EXPECT_EQ(1, self->dropped);
	EXPECT_NE(0, self->dropped_rate[0]);
	EXPECT_FALSE(self->budget.out_of_reach);
	self->lock_ns *= 3;
	run(self, 30);
	EXPECT_TRUE(self->budget.out_of_reach);
}

TEST_F(sim, counts_what_the_readers_take)
{
	self->load[0][0] = PERCENT;
	self->load[0][1] = PERCENT / 4;
	self->budget.record_ns = HIT_NS / 2.0;
	run(self, 30);
	EXPECT_EQ(0, self->dropped);
	self->budget.poll_share = 0.005;
	run(self, 30);
	EXPECT_EQ(1, self->dropped);
	EXPECT_NE(0, self->dropped_rate[0]);
}

TEST_F(sim, polling_that_is_over_the_budget_does_not_hide_a_hot_cpu)
{
	self->budget.poll_share = 0.03;
	run(self, 5);
	burst(self, 2, 1, 5 * PERCENT, 8);
	EXPECT_EQ(1, self->dropped);
	EXPECT_TRUE(self->budget.out_of_reach);
}

TEST_F(sim, starts_over_when_someone_else_edits)
{
	self->load[0][0] = 10 * PERCENT;
	self->load[0][1] = 3;
	run(self, 3);
	memset(self->hits, 0, sizeof(self->hits));
	run(self, 10);
	EXPECT_EQ(1, self->dropped);
	EXPECT_EQ(100 * PERCENT, self->dropped_rate[0]);
}

TEST(cost_is_hits_at_their_prices_over_the_traced_cpus)
{
	const u32 traced = KT_CPU_ONLINE | KT_CPU_SELECTED;
	struct kt_cpu_status cpus[] = {
		{ .cpu = 0, .flags = traced },
		{ .cpu = 1, .flags = traced, .hits = 3000, .earlier_hits = 1000,
		  .earlier_cost_ns = 50000 },
		{ .cpu = 2, .flags = KT_CPU_SELECTED },
	};
	struct kt_trace trace = { .status.on_ns = 1000000, .cpus = { cpus, ARRAY_SIZE(cpus) } };
	struct kt_out text = {};

	kt_overhead_describe(&text, &trace);
	EXPECT_STREQ("unknown", kt_out_string(&text));
	kt_out_reset(&text);
	trace.status.hit_ps = 25000;
	kt_overhead_describe(&text, &trace);
	EXPECT_STREQ("5.00% of CPU time, and 10.0% on the busiest CPU (1); a hit costs 25 ns",
		     kt_out_string(&text));
	kt_out_close(&text);
}

TEST(idle_cpus_do_not_dilute_the_slowdown)
{
	const u64 ms = 1000000;
	struct kt_cpu_status cpus[8] = {
		{ .records = 1, .lock_cost_ns = 200 * ms, .pass_cost_ns = 50 * ms,
		  .sample_cost_ns = 20 * ms, .busy_ns = 950 * ms },
		{ .cpu = 1, .busy_ns = 70 * ms },
	};
	struct kt_trace trace = {
		.info.features = KT_FEAT_WHOLE_COST,
		.config.locks = true,
		.status = { .on_ns = 1000 * ms, .lock_ps = 90000, .reader_ns = 180 * ms,
			    .spare_ns = 70 * ms },
		.cpus = { cpus, ARRAY_SIZE(cpus) },
	};
	struct kt_out text = {};

	kt_vec_each(cpu, &trace.cpus)
		cpu->flags = KT_CPU_ONLINE | KT_CPU_SELECTED;
	kt_overhead_describe(&text, &trace);
	EXPECT_STREQ("5.62% of CPU time, and 45.0% on the busiest CPU (0); "
		     "a lock or unlock costs 90 ns", kt_out_string(&text));
	kt_out_reset(&text);
	kt_overhead_describe_parts(&text, &trace);
	EXPECT_STREQ("work took about 1.9 times as long; hooks took 250 ms, readers 180 ms and "
		     "samples 20.0 ms", kt_out_string(&text));
	kt_out_close(&text);
}

TEST_HARNESS_MAIN
