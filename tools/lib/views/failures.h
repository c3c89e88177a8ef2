/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds where errors began, for --errors and the HTML page. A chain is a call that returned
 * an error, with each call around it that returned the same. Its innermost call is the origin.
 */
#ifndef KT_VIEWS_FAILURES_H
#define KT_VIEWS_FAILURES_H

#include "lib/rows/nest.h"

/* The chains of one error that began at the end of one path. */
struct failure {
	struct kt_cell function;
	u64 calls;
	u64 escaped;		/* those that reached the outermost call with a return */
	u32 path;
	int error;		/* positive */
};

/* Zero it to start. */
struct failures {
	int only;		/* the one error that is wanted, or 0 */
	KT_VEC(struct failure) found;
	u64 left_out;		/* chains whose path there was no room for */

	/* Private. */
	struct kt_map found_ids, step_ids;
	KT_VEC(struct failure_step { struct kt_cell name; u32 outer; }) steps;
};

/*
 * Call these from the nest's callbacks of the same names, and failures_entry() after the
 * nest has been fed an entry. They use the tracks' ->data.
 */
void failures_entry(struct kt_names *names, struct kt_track *track, const struct kt_event *event);
void failures_leave(struct failures *failures, struct kt_names *names, struct kt_track *track,
		    const struct kt_call *call, const struct kt_row *row);
void failures_retire(struct kt_nest *nest, struct kt_track *track);

/* After the nest has finished. Errors that escaped come first, and then the commonest. */
void failures_sort(struct failures *failures);
/* "outer;inner", written over @text. */
struct kt_cell failures_path(const struct failures *failures, const struct failure *failure,
			     struct kt_out *text);
void failures_free(struct failures *failures);

#endif
