/* SPDX-License-Identifier: GPL-2.0-only */
/* Function prototypes, reduced to what it takes to print arguments and return values. */
#ifndef KT_TRACE_TYPES_H
#define KT_TRACE_TYPES_H

#include "lib/base/map.h"
#include "lib/sym/symtab.h"

struct btf;
struct kt_trace;

/* This enum and the next three structs are part of the file format. */
enum kt_value_kind {
	KT_VALUE_RAW		= 0,	/* the register is not known to hold it */
	KT_VALUE_VOID		= 1,
	KT_VALUE_UNSIGNED	= 2,
	KT_VALUE_SIGNED		= 3,
	KT_VALUE_BOOL		= 4,
	KT_VALUE_POINTER	= 5,
	KT_VALUE_BITS		= 6,	/* a struct or union that fits a register */
};

/* A parameter or a return value. Names are offsets in the set's ->strings; 0 is none. */
struct kt_value_type {
	u32 name;
	u32 first_enumerator;
	u16 nr_enumerators;
	u8 kind;		/* enum kt_value_kind */
	u8 bytes;		/* 1 to 8 */
	u32 reserved;
};

struct kt_enumerator {
	u64 value;		/* cut to the type's size */
	u32 name;
	u32 reserved;
};

#define KT_PROTO_VARIADIC	(1 << 0)

struct kt_prototype {
	u64 address;
	u32 first_value;	/* the return value; parameters follow, KT_NR_ARGS at most */
	u16 nr_args;
	u16 flags;		/* KT_PROTO_* */
};

/* The prototypes of one image. It never changes once it has been added. */
struct kt_type_set {
	u32 image;					/* its place in the symtab */
	KT_VEC(struct kt_prototype) prototypes;		/* by address */
	KT_VEC(struct kt_value_type) values;
	KT_VEC(struct kt_enumerator) enumerators;
	KT_VEC(char) strings;				/* identifiers, each ended by a NUL */
};

/* Zero it to start. */
struct kt_types {
	KT_VEC(struct kt_type_set *) sets;	/* only ever added to at the end */
	/* The trace is of the running kernel, whose BTF is read when first needed. */
	bool on_demand;

	/* Private. */
	struct kt_map images;			/* from an image's address to its set's place */
	struct kt_map tried;			/* the images whose BTF has been looked for */
	struct btf *core_btf;
};

/* What is known of one function; nothing if @proto is NULL. */
struct kt_signature {
	const struct kt_type_set *set;
	const struct kt_prototype *proto;
};

void kt_type_set_free(struct kt_type_set *set);
/* Whether an untrusted set is in order, and refers to nothing outside itself. */
bool kt_type_set_valid(const struct kt_type_set *set);

bool kt_types_cover(const struct kt_types *types, const struct kt_image *image);
/* Takes over @set, whose image is not covered yet. */
void kt_types_add(struct kt_trace *trace, struct kt_type_set *set);
void kt_types_free(struct kt_types *types);

/* @offset is 0, or KT_EVENT_OFFSET for the tracepoint whose iterator @function is. */
struct kt_signature kt_types_find_at(struct kt_trace *trace, const struct kt_symbol *function,
				     u32 offset);
#define kt_types_find(trace, function)	kt_types_find_at(trace, function, 0)

static inline const struct kt_value_type *kt_signature_return(struct kt_signature signature)
{
	return &signature.set->values.at[signature.proto->first_value];
}

/* types_btf.c */

/*
 * Reads the prototypes among @btf's own types, not those of its base. If @only is given,
 * it reads just the functions that have a key (address, 0) there.
 */
struct kt_type_set *kt_type_set_from_btf(const struct btf *btf, const struct kt_image *image,
					 const struct kt_map *only);

/* types_running.c. A kernel or module without BTF is no error: its arguments stay raw. */

#define KT_BTF_FOLDER	"/sys/kernel/btf/"

/* Gives the BTF of a loaded image, or NULL. Either goes back to kt_types_close_btf(). */
struct btf *kt_types_open_btf(struct kt_types *types, const struct kt_image *image);
void kt_types_close_btf(struct kt_types *types, struct btf *btf);

/* Adds the prototypes of the points in @image or, if that is NULL, in any. */
void kt_types_read_points(struct kt_trace *trace, const struct kt_image *image);
/* Adds those of every function, and may be called again for the modules loaded since. */
void kt_types_read_all(struct kt_trace *trace);

#endif
