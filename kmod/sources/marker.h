/* SPDX-License-Identifier: GPL-2.0-only */
/* Markers are records that a program asks for. They need no attaching. */
#ifndef KT_MARKER_H
#define KT_MARKER_H

#include "core/session.h"

/* Fails with ENOBUFS if no chosen CPU that is online has a ring. */
int kt_marker_write(struct kt_session *session, const struct kt_mark *req);

#endif
