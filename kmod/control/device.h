/* SPDX-License-Identifier: GPL-2.0-only */
/* /dev/ktracer. Both functions are called without kt_lock. */
#ifndef KT_DEVICE_H
#define KT_DEVICE_H

int kt_device_init(void);
void kt_device_exit(void);

#endif
