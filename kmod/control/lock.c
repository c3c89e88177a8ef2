// SPDX-License-Identifier: GPL-2.0-only
#include "control/crash.h"
#include "control/lock.h"

DEFINE_MUTEX(kt_lock);

void kt_unlock(void)
{
	kt_crash_refresh();
	mutex_unlock(&kt_lock);
}
