/* SPDX-License-Identifier: GPL-2.0-only */
/* Markers. */
#ifndef KT_MARK_H
#define KT_MARK_H

#include "session.h"

/* ENOBUFS if no CPU that is online has a ring. */
int kt_mark_write(struct kt_session *session, const struct kt_mark *req);

#endif
