/* SPDX-License-Identifier: GPL-2.0-only */
/* KT_IOC_EDIT_POINTS. */
#ifndef KT_POINT_UPDATE_H
#define KT_POINT_UPDATE_H

#include "sources/source.h"

int kt_points_update(struct kt_plan *plan, const struct kt_points *req);

#endif
