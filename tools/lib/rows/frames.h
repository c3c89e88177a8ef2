/* SPDX-License-Identifier: GPL-2.0-only */
/* Names the frames in the stacks of samples and switches. */
#ifndef KT_ROWS_FRAMES_H
#define KT_ROWS_FRAMES_H

#include "lib/rows/names.h"
#include "lib/rows/row.h"

/* The strings are untrusted, and last as long as the trace. */
struct kt_frame {
	const char *object;	/* a module, or a file without its folder; NULL if unknown */
	const char *function;	/* NULL if unknown */
	u64 offset;		/* in @function; else in @object; else the address */
	u64 user;		/* 1 for a program's frame, 0 for the kernel's */
};

#define KT_FRAMES_KERNEL	(1 << 0)
#define KT_FRAMES_USER		(1 << 1)
#define KT_FRAMES_ALL		(KT_FRAMES_KERNEL | KT_FRAMES_USER)

struct kt_frames {
	u32 n;
	u32 cut;		/* KT_FRAMES_*: the stacks whose outer frames are missing */
	struct kt_frame at[2 * KT_MAX_FRAMES];	/* innermost first, so the kernel's lead */
};

/*
 * @which is KT_FRAMES_*. A sample in user mode has no kernel frames, and one of a kernel
 * thread has no user frames.
 */
void kt_sample_frames(struct kt_names *names, const struct kt_row *row, u32 which,
		      struct kt_frames *frames);

/* The stack of a switch or a wake-up, which may be empty, less the frames that all have. */
void kt_sched_frames(struct kt_names *names, const struct kt_event *event, struct kt_frames *frames);

/* Stands for the missing end of a cut stack. */
#define KT_CUT_FRAME	"[cut]"

/* Whether frame @i is the outermost that is known of a cut stack. */
static inline bool kt_frames_cut_after(const struct kt_frames *frames, u32 i)
{
	const struct kt_frame *frame = &frames->at[i];

	return (i + 1 == frames->n || frame[1].user != frame->user) &&
	       frames->cut & (frame->user ? KT_FRAMES_USER : KT_FRAMES_KERNEL);
}

/* Frame @depth of the stack that was interrupted. False if there is none. */
bool kt_sample_frame(struct kt_names *names, const struct kt_row *row, u32 depth,
		     struct kt_frame *frame);

/* "function", else "object+0x1a", else the address. Not escaped. */
void kt_out_frame_name(struct kt_out *out, const struct kt_frame *frame);
/* Those names, outermost first, with semicolons between. */
void kt_out_frames(struct kt_out *out, const struct kt_frames *frames);

/* The sampler that took @event, or NULL if the settings have changed since. */
const struct kt_sampler *kt_sample_sampler(const struct kt_trace *trace,
					   const struct kt_event *event);

#endif
