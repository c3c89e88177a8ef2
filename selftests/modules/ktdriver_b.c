// SPDX-License-Identifier: GPL-2.0-only
#define REBUILT
#include "driver.h"

MODULE_LICENSE("GPL");
