/* SPDX-License-Identifier: GPL-2.0-only */
/* KT_IOC_EDIT_POINTS. */
#ifndef KT_EDIT_H
#define KT_EDIT_H

#include "session.h"

int kt_edit_points(struct kt_session *session, const struct kt_points *req);

#endif
