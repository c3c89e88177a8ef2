/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions that do nothing. Each is traced as its name says, for calibrate.c to time. */
#ifndef KT_CALIBRATION_TARGETS_H
#define KT_CALIBRATION_TARGETS_H

void kt_calibrate_unhooked(void *lock);
void kt_calibrate_hit(void *lock);
void kt_calibrate_return(void *lock);
void kt_calibrate_wrap(void *lock);
void kt_calibrate_jump(void *lock);
void kt_calibrate_trap(void *lock);
void kt_calibrate_lock(void *lock);
void kt_calibrate_unlock(void *lock);

#endif
