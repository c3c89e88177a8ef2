// SPDX-License-Identifier: GPL-2.0-only
#include "lib/user/sideband.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "lib/pmu/perf_event.h"
#include "lib/sym/bpf.h"

/* A process's life takes about a kilobyte. */
#define BUFFER_BYTES	(512 << 10)
#define CHECK_CPUS_NS	NSEC_PER_SEC
#define LOOK_UP_NS	(NSEC_PER_SEC / 10)
/* Each takes an image in the trace, and every change writes the states of all images. */
#define MAX_BPF_LOADS	8192
/* Code may run at once, and perf's clock is only close to the trace's. */
#define BPF_LEAD_NS	(NSEC_PER_SEC / 1000)

struct buffer {
	int fd;
	bool chosen;				/* it follows every task on its CPU */
	struct perf_event_mmap_page *page;	/* NULL: it is not open */
	u64 enabled_ns;				/* at the last check */
};

/* The kernel's records, each followed by its time. */
union change {
	struct perf_event_header head;
	struct {
		struct perf_event_header head;
		u32 pid, tid;
		u64 start, bytes, offset;
		u32 major, minor;
		u64 inode, generation;
		u32 protection, flags;
		char path[8];	/* or longer */
	} map;
	struct {
		struct perf_event_header head;
		u32 pid, tid;
	} comm;
	struct {
		struct perf_event_header head;
		u32 pid, parent, tid, parent_tid;
	} task;
	struct {
		struct perf_event_header head;
		u64 id, count;
	} lost;
	struct {
		struct perf_event_header head;
		u64 address;
		u32 bytes;
		u16 type, flags;
		char name[8];	/* or longer */
	} symbol;
};

struct pending {
	u64 ns;
	u64 serial;	/* keeps changes with the same time in the order that they were read */
	union change *change;
};

struct kt_sideband {
	struct kt_spaces *spaces;
	KT_VEC(struct buffer) buffers;	/* by CPU */
	KT_VEC(struct pending) pending;
	KT_VEC(struct pending) bpf;	/* These are in order, and not yet in a trace. */
	u64 checked_ns, lost, nr_read, nr_bpf_loads;
	bool all_chosen;
	bool stale;			/* something was missed, which /proc can make up for */
};

static size_t map_bytes(void)
{
	return BUFFER_BYTES + getpagesize();
}

/* @pid is -1 for every task. */
static int open_buffer(struct kt_sideband *sideband, pid_t pid, int cpu)
{
	struct buffer *buffer = &sideband->buffers.at[cpu];
	bool tasks = sideband->spaces;
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME, .sample_id_all = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.mmap = tasks, .mmap2 = tasks, .comm = tasks, .comm_exec = tasks, .task = tasks,
		.ksymbol = 1, .inherit = pid > 0,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC,
	};
	int err, fd = kt_perf_event_open(&attr, pid, cpu, -1);
	void *map;

	if (fd < 0)
		return fd;
	map = mmap(NULL, map_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (map == MAP_FAILED) {
		err = -errno;
		close(fd);
		return err;
	}
	*buffer = (struct buffer){ .fd = fd, .chosen = pid < 0, .page = map };
	return 0;
}

static void close_buffer(struct buffer *buffer)
{
	if (!buffer->page)
		return;
	munmap(buffer->page, map_bytes());
	close(buffer->fd);
	buffer->page = NULL;
}

int kt_sideband_open(struct kt_spaces *spaces, const struct kt_trace *trace, pid_t command,
		     struct kt_sideband **result)
{
	static const u64 no_choice[ARRAY_SIZE(trace->config.cpus)];
	const u64 *cpus = trace->config.cpus;
	struct kt_sideband *sideband = kt_zalloc(1, sizeof(*sideband));

	sideband->spaces = spaces;
	sideband->all_chosen = !memcmp(cpus, no_choice, sizeof(no_choice));
	for (u32 cpu = 0; cpu < trace->info.nr_cpus; cpu++) {
		struct buffer *buffer = kt_vec_push(&sideband->buffers);
		int err = 0;

		buffer->chosen = sideband->all_chosen || cpus[cpu / 64] >> cpu % 64 & 1;
		if (buffer->chosen || command)
			err = open_buffer(sideband, buffer->chosen ? -1 : command, (int)cpu);
		if (err && err != -ENODEV) {
			kt_sideband_close(sideband);
			return kt_fail(-err, "cannot follow the mappings of programs on CPU %u: %s",
				       cpu, strerror(-err));
		}
	}
	if (spaces)
		kt_spaces_scan(spaces, 0);
	sideband->checked_ns = kt_now_ns();
	*result = sideband;
	return 0;
}

void kt_sideband_close(struct kt_sideband *sideband)
{
	kt_vec_each(buffer, &sideband->buffers)
		close_buffer(buffer);
	kt_vec_each(pending, &sideband->pending)
		free(pending->change);
	kt_vec_each(pending, &sideband->bpf)
		free(pending->change);
	free(sideband->bpf.at);
	free(sideband->buffers.at);
	free(sideband->pending.at);
	free(sideband);
}

static void read_buffer(struct kt_sideband *sideband, struct perf_event_mmap_page *page)
{
	const char *data = (const char *)page + page->data_offset;
	u64 head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;

	while (tail < head) {
		size_t at = tail % BUFFER_BYTES;
		size_t bytes = ((const struct perf_event_header *)(data + at))->size;
		size_t first = KT_MIN(bytes, BUFFER_BYTES - at);
		struct pending *pending = kt_vec_push(&sideband->pending);
		char *copy = kt_alloc(KT_MAX(bytes, sizeof(union change)));

		memcpy(copy, data + at, first);
		memcpy(copy + first, data, bytes - first);
		memcpy(&pending->ns, copy + bytes - sizeof(u64), sizeof(u64));
		pending->serial = sideband->nr_read++;
		pending->change = (union change *)copy;
		tail += bytes;
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
}

static bool is_unload(const union change *change)
{
	return change->symbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
}

/* Takes over the change. */
static void apply(struct kt_sideband *sideband, const struct pending *pending)
{
	struct kt_spaces *spaces = sideband->spaces;
	union change *change = pending->change;
	u64 ns = pending->ns;

	switch (change->head.type) {
	case PERF_RECORD_MMAP2:
		kt_spaces_map(spaces, change->map.pid, (struct kt_mapping){
			.start = change->map.start, .end = change->map.start + change->map.bytes,
			.offset = change->map.offset, .since_ns = ns,
		}, (const char *)change + offsetof(union change, map.path), change->map.inode);
		break;
	case PERF_RECORD_COMM:
		if (change->head.misc & PERF_RECORD_MISC_COMM_EXEC)
			kt_spaces_begin(spaces, change->comm.pid, 0, ns);
		break;
	case PERF_RECORD_FORK:
		if (change->task.pid == change->task.tid)
			kt_spaces_begin(spaces, change->task.pid, change->task.parent, ns);
		break;
	case PERF_RECORD_EXIT:
		if (change->task.pid == change->task.tid)
			kt_spaces_end(spaces, change->task.pid, ns);
		break;
	case PERF_RECORD_KSYMBOL:
		if (change->symbol.type != PERF_RECORD_KSYMBOL_TYPE_BPF)
			break;
		sideband->nr_bpf_loads += !is_unload(change);
		if (kt_sideband_overflowed(sideband))
			break;
		*kt_vec_push(&sideband->bpf) = *pending;
		return;
	case PERF_RECORD_LOST:
		sideband->lost += change->lost.count;
		sideband->stale = true;
		break;
	default:
		break;
	}
	free(change);
}

/* A CPU that goes offline ends its events for good, and their clocks stop. This interrupts it. */
static bool is_alive(struct buffer *buffer)
{
	u64 values[2], before = buffer->enabled_ns;

	if (!buffer->page || read(buffer->fd, values, sizeof(values)) != sizeof(values))
		return false;
	buffer->enabled_ns = values[1];
	return values[1] != before;
}

static void check_cpus(struct kt_sideband *sideband)
{
	kt_vec_each(buffer, &sideband->buffers) {
		if (!buffer->chosen || is_alive(buffer))
			continue;
		close_buffer(buffer);
		sideband->stale |= !open_buffer(sideband, -1, (int)(buffer - sideband->buffers.at));
	}
}

static int by_time(const void *left, const void *right)
{
	const struct pending *a = left, *b = right;

	return KT_CMP(a->ns, b->ns) ?: KT_CMP(a->serial, b->serial);
}

/* What is later than the start waits, as its cause may lie in a buffer that we had passed. */
void kt_sideband_read(struct kt_sideband *sideband)
{
	typeof(sideband->pending) *pending = &sideband->pending;
	u64 now = kt_now_ns();
	size_t done = 0;

	kt_vec_each(buffer, &sideband->buffers)
		if (buffer->page)
			read_buffer(sideband, buffer->page);
	kt_vec_sort(pending, by_time);
	for (; done < pending->n && pending->at[done].ns <= now; done++)
		apply(sideband, &pending->at[done]);
	pending->n -= done;
	if (done)
		memmove(pending->at, pending->at + done, pending->n * sizeof(*pending->at));

	if (now - sideband->checked_ns < CHECK_CPUS_NS)
		return;
	sideband->checked_ns = now;
	check_cpus(sideband);
	if (sideband->stale && sideband->spaces)
		kt_spaces_scan(sideband->spaces, now);
	sideband->stale = false;
}

bool kt_sideband_look_up(struct kt_sideband *sideband, u32 pid, u64 ns)
{
	struct kt_space *space = kt_spaces_find(sideband->spaces, pid, ns);

	/* Code made at run time lies in no file, so most look-ups for it would be wasted. */
	if (sideband->all_chosen ||
	    (space && (space->replaced || ns < space->looked_up_ns + LOOK_UP_NS)))
		return false;
	kt_spaces_scan_process(sideband->spaces, pid, ns);
	space = kt_spaces_find(sideband->spaces, pid, ns);
	if (space)
		space->looked_up_ns = ns;
	return space;
}

/* The inverse of kt_trace_mono_ns(). It is never 0, which an image takes for "no time". */
static u64 trace_time(const struct kt_trace *trace, u64 ns)
{
	u64 time = 0;

	for (u64 step = 1ULL << 63; step; step /= 2)
		if (kt_trace_mono_ns(trace, time + step) < ns)
			time += step;
	return time ?: 1;
}

bool kt_sideband_publish(struct kt_sideband *sideband, struct kt_trace *trace)
{
	bool any = sideband->bpf.n;

	kt_vec_each(pending, &sideband->bpf) {
		const union change *change = pending->change;
		struct kt_bpf_code code = {
			change->symbol.address, change->symbol.bytes,
			(const char *)change + offsetof(union change, symbol.name),
		};

		if (is_unload(change))
			kt_bpf_note_unload(&trace->symtab, &code, trace_time(trace, pending->ns));
		else
			kt_bpf_note_load(&trace->symtab, &code,
					 trace_time(trace, pending->ns - BPF_LEAD_NS));
		free(pending->change);
	}
	sideband->bpf.n = 0;
	return any;
}

bool kt_sideband_overflowed(const struct kt_sideband *sideband)
{
	return sideband->nr_bpf_loads > MAX_BPF_LOADS;
}

u64 kt_sideband_lost(const struct kt_sideband *sideband)
{
	return sideband->lost;
}
