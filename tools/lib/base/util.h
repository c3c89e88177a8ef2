/* SPDX-License-Identifier: GPL-2.0-only */
/* Types, errors and memory for all the tools. */
#ifndef KT_BASE_UTIL_H
#define KT_BASE_UTIL_H

#include <errno.h>
#include <linux/types.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;	/* prints with %llu on every architecture */
typedef __s32 s32;
typedef __s64 s64;

#define NSEC_PER_SEC	1000000000ULL

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#endif
#define KT_MIN(a, b)	((a) < (b) ? (a) : (b))
#define KT_MAX(a, b)	((a) > (b) ? (a) : (b))
#define KT_CMP(a, b)	(((a) > (b)) - ((a) < (b)))
#define likely(x)	__builtin_expect(!!(x), 1)
#define unlikely(x)	__builtin_expect(!!(x), 0)
#define container_of(ptr, type, member) ((type *)((char *)(ptr) - offsetof(type, member)))
#define __printf(a, b)	__attribute__((format(printf, a, b)))
#define __maybe_unused	__attribute__((unused))
#define sizeof_field(type, member) sizeof(((type *)0)->member)

/*
 * Shared code fails with "return kt_fail(EINVAL, ...)". That gives the negative errno,
 * and saves a message for this thread, which should name the action, the object and
 * the cause. Commands print it with kt_error(). A new message may quote the old one.
 */
#define kt_fail(err, ...) ({ int err_ = (err); kt_set_error(__VA_ARGS__); -err_; })
/* The same for a failed system call: adds ": " and errno's text. */
#define kt_fail_errno(fmt, ...) kt_fail(errno ?: EIO, fmt ": %m", ##__VA_ARGS__)

__printf(1, 2) void kt_set_error(const char *fmt, ...);
const char *kt_error(void);

/* The first of several errors, kept for later or for another thread. Zero it to start. */
struct kt_failure {
	int err;
	char text[1024];
};

/* Keeps @err and its message, unless it is 0 or @failure has one already. Returns @err. */
int kt_failure_note(struct kt_failure *failure, int err);
/* Fails again as it did then, or returns 0 if nothing was kept. */
int kt_failure_repeat(const struct kt_failure *failure);

/* Prints one line on stderr, after the command's name. */
__printf(1, 2) void kt_warn(const char *fmt, ...);

/* These end the program if memory runs out, so check a size from a file before using it. */
void *kt_alloc(size_t bytes) __attribute__((returns_nonnull));
void *kt_zalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *kt_realloc(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *kt_strdup(const char *s) __attribute__((returns_nonnull));
__printf(1, 2) char *kt_format(const char *fmt, ...) __attribute__((returns_nonnull));

/* A growing array. Zero it to start, and free(v.at) to end. */
#define KT_VEC(type) struct { type *at; size_t n, cap; }

void *kt_vec_grow(void *at, size_t *cap, size_t need, size_t size) __attribute__((returns_nonnull));

#define kt_vec_reserve(v, need) \
	((v)->at = kt_vec_grow((v)->at, &(v)->cap, (need), sizeof(*(v)->at)))
/* Adds a zeroed element and gives its address. */
#define kt_vec_push(v) \
	(kt_vec_reserve(v, (v)->n + 1), \
	 (typeof((v)->at))memset(&(v)->at[(v)->n++], 0, sizeof(*(v)->at)))
/* qsort() must not be given the null pointer of an empty array. */
#define kt_vec_sort(v, compare) \
	((v)->n ? qsort((v)->at, (v)->n, sizeof(*(v)->at), compare) : (void)0)
#define kt_vec_each(p, v) \
	for (typeof(&*(v)->at) p = (v)->at; p && p < (v)->at + (v)->n; p++)

/* Makes a mutex that inherits priorities, as the threads that drain rings may be real-time ones. */
void kt_mutex_init(pthread_mutex_t *lock);

/* Reads a decimal or 0x number. Returns false if @text holds anything else. */
bool kt_parse_u64(const char *text, u64 *value);

/* Reads all of @fd and adds a NUL. Fails with EFBIG past @limit bytes. @name is for messages. */
int kt_read_all(int fd, const char *name, size_t limit, char **data, size_t *bytes);
int kt_read_file(const char *path, size_t limit, char **data, size_t *bytes);
int kt_write_all(int fd, const char *name, const void *data, size_t bytes);

/* The kernel's CLOCK_MONOTONIC, which the module and perf use, even in a time namespace. */
u64 kt_now_ns(void);
/* CLOCK_MONOTONIC as this process sees it, for deadlines that are passed to system calls. */
u64 kt_local_ns(void);

#endif
