/* SPDX-License-Identifier: GPL-2.0-only */
/* Structs to and from programs that were built against an older or a newer ABI. */
#ifndef KT_UACCESS_H
#define KT_UACCESS_H

#include <linux/kernel.h>
#include <linux/uaccess.h>

#include <ktracer.h>

/* No struct will ever be this large. */
#define KT_MAX_STRUCT_SIZE	16384

/* The sizes of the first release, which are the least that a caller may give. */
#define KT_INFO_SIZE_V1		offsetofend(struct kt_info, abi_version)
#define KT_CONTROL_SIZE_V1	offsetofend(struct kt_control, value)
#define KT_STATUS_SIZE_V1	offsetofend(struct kt_status, lock_ps)
#define KT_CPU_STATUS_SIZE_V1	offsetofend(struct kt_cpu_status, lock_cost_ns)
#define KT_CONFIG_SIZE_V1	offsetofend(struct kt_config, samplers)
#define KT_POINTS_SIZE_V1	offsetofend(struct kt_points, points_ptr)
#define KT_POINT_SIZE_V1	offsetofend(struct kt_point, removed_rate)
#define KT_WAITING_SIZE_V1	offsetofend(struct kt_waiting, function)
#define KT_HISTORY_SIZE_V1	offsetofend(struct kt_history_req, entry_ptr)
#define KT_CONSUME_SIZE_V1	offsetofend(struct kt_consume, index)
#define KT_MARK_SIZE_V1		offsetofend(struct kt_mark, text)
#define KT_POLL_SIZE_V1		offsetofend(struct kt_poll, now)

/* Cut to the caller's size, or padded to it with zeroes. */
static inline int kt_put_struct(void __user *to, size_t user_size, const void *from, size_t size)
{
	if (user_size > KT_MAX_STRUCT_SIZE)
		return -E2BIG;
	if (copy_to_user(to, from, min(user_size, size)) ||
	    (user_size > size && clear_user(to + size, user_size - size)))
		return -EFAULT;
	return 0;
}

static inline int kt_get_struct(void *to, size_t size, const void __user *from, size_t user_size)
{
	if (user_size > KT_MAX_STRUCT_SIZE)
		return -E2BIG;
	return copy_struct_from_user(to, size, from, user_size);
}

static inline void __user *kt_element(u64 array, u32 element_size, u32 index)
{
	return u64_to_user_ptr(array + (u64)element_size * index);
}

#define kt_put_element(array, element_size, index, value) \
	kt_put_struct(kt_element(array, element_size, index), element_size, &(value), sizeof(value))

#endif
