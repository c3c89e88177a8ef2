/* SPDX-License-Identifier: GPL-2.0-only */
/* What modules did not get of their waiting entries, in words. */
#ifndef KT_VIEWS_RELOAD_LOSSES_H
#define KT_VIEWS_RELOAD_LOSSES_H

#include <ktracer.h>

#include "lib/out/out.h"

/* Writes nothing if nothing was lost. */
void kt_reload_losses_put(struct kt_out *text, const struct kt_reload_losses *losses);

#endif
