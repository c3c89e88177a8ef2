/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kttest

#if !defined(KTTEST_PEEKS_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define KTTEST_PEEKS_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(kttest_peeked,
	    TP_PROTO(long result, long b, long c, long d, long e, long f),
	    TP_ARGS(result, b, c, d, e, f),
	    TP_STRUCT__entry(__field(long, result)),
	    TP_fast_assign(__entry->result = result;),
	    TP_printk("result=%ld", __entry->result));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE peeks_trace
#include <trace/define_trace.h>
