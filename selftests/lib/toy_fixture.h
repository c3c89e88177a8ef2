/* SPDX-License-Identifier: GPL-2.0-only */
/* The harness fixture "toy", whose self->kernel is a freshly booted made-up kernel. */
#ifndef KT_SELFTESTS_TOY_FIXTURE_H
#define KT_SELFTESTS_TOY_FIXTURE_H

#include "kselftest_harness.h"
#include "lib/toy_kernel.h"

FIXTURE(toy) {
	struct toy_kernel kernel;
};

FIXTURE_SETUP(toy)
{
	toy_boot(&self->kernel);
}

FIXTURE_TEARDOWN(toy)
{
	toy_free(&self->kernel);
}

#define EXPECT_POINTS(points, text)	EXPECT_STREQ(points, toy_resolve(&self->kernel, text))
/* A failure shows the whole error. */
#define EXPECT_ERROR(words) \
	EXPECT_STREQ(words, strstr(kt_error(), words) ? (words) : kt_error())

#endif
