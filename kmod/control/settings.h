/* SPDX-License-Identifier: GPL-2.0-only */
/* KT_IOC_GET_CONFIG and KT_IOC_SET_CONFIG. */
#ifndef KT_SETTINGS_H
#define KT_SETTINGS_H

#include "control/instance.h"

int kt_settings_get(const struct kt_instance *instance, struct kt_config *config);
int kt_settings_set(struct kt_instance *instance, struct kt_config *config);
/* Restores the defaults, in an instance that is not installed and has no rings. */
void kt_settings_reset(struct kt_instance *instance);

#endif
