/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's settings. */
#ifndef KT_CONFIG_H
#define KT_CONFIG_H

#include "session.h"

int kt_config_get(const struct kt_session *session, struct kt_config *config);
int kt_config_set(struct kt_session *session, struct kt_config *config);
void kt_config_reset(struct kt_session *session);

#endif
