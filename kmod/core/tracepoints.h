/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints that the kernel does not export. */
#ifndef KT_TRACEPOINTS_H
#define KT_TRACEPOINTS_H

#include <linux/tracepoint.h>

struct kt_tracepoint_query {
	const char *name;
	struct tracepoint *found;
};

static inline void kt_tracepoint_match(struct tracepoint *tracepoint, void *data)
{
	struct kt_tracepoint_query *query = data;

	if (!strcmp(tracepoint->name, query->name))
		query->found = tracepoint;
}

static inline struct tracepoint *kt_tracepoint_find(const char *name)
{
	struct kt_tracepoint_query query = { .name = name };

	for_each_kernel_tracepoint(kt_tracepoint_match, &query);
	return query.found;
}

#define kt_tracepoint_register(name, probe, data) ({				\
	struct tracepoint *tp_ = kt_tracepoint_find(#name);			\
										\
	check_trace_callback_type_##name(probe);				\
	tp_ ? tracepoint_probe_register(tp_, probe, data) : -EOPNOTSUPP;	\
})

/* The probe may still be running, until the module waits for all probes as it unloads. */
#define kt_tracepoint_unregister_nosync(name, probe, data) \
	tracepoint_probe_unregister(kt_tracepoint_find(#name), probe, data)

/* On return the probe is no longer running. */
#define kt_tracepoint_unregister(name, probe, data) do {			\
	kt_tracepoint_unregister_nosync(name, probe, data);			\
	tracepoint_synchronize_unregister();					\
} while (0)

#endif
