/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the kernel's locking code from the code that asks it for a lock, by name. */
#ifndef KT_ROWS_LOCK_CODE_H
#define KT_ROWS_LOCK_CODE_H

#include "lib/base/map.h"
#include "lib/sym/symtab.h"

enum kt_lock_kind {
	KT_LOCK_UNKNOWN,
	KT_LOCK_SPINLOCK,
	KT_LOCK_RWLOCK,
	KT_LOCK_MUTEX,
	KT_LOCK_RWSEM,
	KT_LOCK_PERCPU_RWSEM,
	KT_LOCK_SEMAPHORE,
	KT_LOCK_RTMUTEX,
};

/* NULL if it is unknown. */
const char *kt_lock_kind_name(enum kt_lock_kind kind);

struct kt_lock_function {
	const char *pattern;
	enum kt_lock_kind kind;		/* of the locks that it takes, if they are all alike */
	u32 mode;			/* KT_WAITF_READ or KT_WAITF_WRITE, if it says */
	bool wrapper;			/* it takes a particular lock on its caller's behalf */
	bool caller;			/* it wants the lock itself, and is listed for @member */
	const char *member;		/* the lock of either of those, if it takes only one */
};

/* Zero it to start. */
struct kt_lock_code {
	struct kt_map seen;
	KT_VEC(const struct kt_lock_function *) functions;
	struct kt_map run_queues;	/* the addresses of their locks, as far as seen */
};

/* Returns NULL unless @symbol, which may be NULL, is locking code or takes a known lock. */
const struct kt_lock_function *kt_lock_code_find(struct kt_lock_code *code,
						 const struct kt_symbol *symbol);
/* Names the lock at @address, which @function is taking. Both that and the result may be NULL. */
const char *kt_lock_code_member(struct kt_lock_code *code, const struct kt_lock_function *function,
				u64 address);
void kt_lock_code_free(struct kt_lock_code *code);

#endif
