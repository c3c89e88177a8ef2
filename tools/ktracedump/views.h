/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACEDUMP_VIEWS_H
#define KTRACEDUMP_VIEWS_H

#include "lib/report/view.h"

extern const struct kt_view records_view;
extern const struct kt_view top_view;
extern const struct kt_view locks_view;
extern const struct kt_view tree_view;
extern const struct kt_view latency_view;
extern const struct kt_view diff_view;
extern const struct kt_view perfetto_view;
extern const struct kt_view folded_view;
extern const struct kt_view html_view;

#endif
