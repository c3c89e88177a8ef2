// SPDX-License-Identifier: GPL-2.0-only
// kt-once: !(*-arm64) *-arm64
/* What the module refuses of private sessions and samplers. */
#include "kselftest_harness.h"
#include "lib/live/device.h"
#include "lib/pmu/sampler.h"

FIXTURE(session) {
	struct kt_device dev;
	struct kt_config config;
};

FIXTURE_SETUP(session)
{
	ASSERT_EQ(0, kt_device_open(&self->dev, false));
	ASSERT_EQ(0, kt_device_control(&self->dev, KT_CMD_PRIVATE, 0, 0));
	self->config = (struct kt_config){ .nr_samplers = 1 };
	ASSERT_EQ(0, kt_sampler_parse_rate("10000", self->config.samplers));
}

FIXTURE_TEARDOWN(session)
{
	kt_device_close(&self->dev);
}

#define SET_SAMPLERS()	kt_device_set_config(&self->dev, &self->config, KT_SET_SAMPLERS)

TEST_F(session, takes_nothing_that_is_the_main_sessions)
{
	EXPECT_EQ(-EINVAL, kt_device_control(&self->dev, KT_CMD_PRIVATE, 0, 0));
	EXPECT_EQ(-EINVAL, kt_device_update_points(&self->dev, KT_EDIT_REPLACE, 0, NULL, 0));
	EXPECT_EQ(-EINVAL, kt_device_set_config(&self->dev, &self->config, KT_SET_GLOBALS));
	EXPECT_EQ(-ENOENT, kt_device_control(&self->dev, KT_CMD_START, 0, 0));
}

TEST_F(session, has_limits)
{
	struct kt_device others[KT_MAX_PRIVATE_SESSIONS];
	u64 records = self->dev.info.max_ring_bytes / 16 / sizeof(struct kt_record);

	EXPECT_EQ(-EFBIG, kt_device_control(&self->dev, KT_CMD_ALLOCATE, records, 0));
	for (int i = 0; i < KT_MAX_PRIVATE_SESSIONS; i++) {
		ASSERT_EQ(0, kt_device_open(&others[i], false));
		EXPECT_EQ(i + 1 < KT_MAX_PRIVATE_SESSIONS ? 0 : -EMFILE,
			  kt_device_control(&others[i], KT_CMD_PRIVATE, 0, 0));
	}
	for (int i = 0; i < KT_MAX_PRIVATE_SESSIONS; i++)
		kt_device_close(&others[i]);
}

TEST_F(session, bad_samplers_change_nothing)
{
	struct kt_sampler *sampler = self->config.samplers;
	u64 period = sampler->period;

	ASSERT_EQ(0, SET_SAMPLERS());
	sampler->period--;
	EXPECT_EQ(-ERANGE, SET_SAMPLERS());
	sampler->period = 0;
	EXPECT_EQ(-EINVAL, SET_SAMPLERS());
	sampler->period = 2 * period;
	sampler->flags = 1 << 9;
	EXPECT_EQ(-EINVAL, SET_SAMPLERS());
	sampler->flags = 0;
	self->config.nr_samplers = KT_MAX_SAMPLERS + 1;
	EXPECT_EQ(-EINVAL, SET_SAMPLERS());

	ASSERT_EQ(0, kt_device_get_config(&self->dev, &self->config));
	EXPECT_EQ(1, self->config.nr_samplers);
	EXPECT_EQ(period, sampler->period);
}

TEST_HARNESS_MAIN
