// SPDX-License-Identifier: GPL-2.0-only
/*
 * The format has no thread states, and they would not nest with a thread's calls. So each
 * thread has a second, made-up one in its process, whose slices are the states.
 */
#include "lib/views/perfetto_states.h"

#include "lib/views/trace_events.h"

/* Each is added to a thread's id or a CPU's number. */
#define STATES_ID_BASE		(2 * CPU_ID_BASE)
#define CPU_TASKS_ID_BASE	(3 * CPU_ID_BASE)
#define CPU_WAKEUPS_ID_BASE	(4 * CPU_ID_BASE)

#define NR_LABELS		(1 << 16)

struct lane {
	u32 pid, tid;
};

static struct kt_cell take_text(struct state_tracks *tracks)
{
	struct kt_cell cell = kt_cell_bytes(tracks->text.buf, kt_out_length(&tracks->text));

	kt_out_reset(&tracks->text);
	return cell;
}

/* A name is written again when it changes, and sometimes when it has not. */
static struct lane named_lane(struct state_tracks *tracks, u32 pid, u32 tid, struct kt_cell name)
{
	u64 hash = kt_hash_bytes(name.text, name.bytes) + ((u64)pid << 32 | tid);

	tracks->labels = tracks->labels ?: kt_zalloc(NR_LABELS, sizeof(*tracks->labels));
	if (tracks->labels[tid % NR_LABELS] != hash) {
		tracks->labels[tid % NR_LABELS] = hash;
		begin_for(tracks->json, 'M', pid, tid, 0, kt_cell_literal("thread_name"));
		end_with_argument(tracks->json, "name", name);
	}
	return (struct lane){ pid, tid };
}

static struct lane states_lane(struct state_tracks *tracks, u32 pid, u32 tid,
			       const char comm[KT_COMM_LEN])
{
	kt_out_task(&tracks->text, comm, tid);
	kt_out_str(&tracks->text, " state");
	return named_lane(tracks, pid, STATES_ID_BASE + tid, take_text(tracks));
}

static void begin_slice(struct kt_json *json, struct lane lane, u64 start_ns, u64 end_ns,
			const char *category, struct kt_cell name)
{
	begin_for(json, 'X', lane.pid, lane.tid, start_ns, name);
	kt_json_put(json, "dur", kt_cell_fixed(end_ns - start_ns, 3));
	kt_json_text(json, "cat", category);
}

static void put_state(struct kt_json *json, struct lane lane, u64 start_ns, u64 end_ns,
		      const char *state)
{
	if (end_ns == start_ns)
		return;
	begin_slice(json, lane, start_ns, end_ns, "state", kt_cell_text(state));
	end(json);
}

static void put_running(struct state_tracks *tracks, struct lane lane, const struct kt_row *row,
			const struct kt_interval *interval)
{
	struct lane cpu = named_lane(tracks, cpu_pid(row->cpu), CPU_TASKS_ID_BASE + row->cpu,
				     kt_cell_literal("tasks"));

	begin_slice(tracks->json, lane, interval->start_ns, interval->end_ns, "state",
		    kt_cell_literal("Running"));
	end_with_argument(tracks->json, "Cpu", kt_cell_uint(row->cpu));
	kt_out_task(&tracks->text, row->event->comm, row->event->tid);
	begin_slice(tracks->json, cpu, interval->start_ns, interval->end_ns, "task",
		    take_text(tracks));
	end(tracks->json);
}

static const char *sleep_name(const struct kt_interval *interval)
{
	if (interval->wakeup_missing)
		return "Sleeping or runnable";
	if (interval->out->sched.state == 'T')
		return "Stopped";
	return interval->out->sched.state == 'D' ? "Uninterruptible sleep" : "Sleeping";
}

static void put_sleep(struct state_tracks *tracks, struct lane lane,
		      const struct kt_interval *interval)
{
	struct kt_json *json = tracks->json;
	struct kt_frames frames;

	begin_slice(json, lane, interval->start_ns, interval->woken_ns, "state",
		    kt_cell_text(sleep_name(interval)));
	kt_json_open(json, "args", '{');
	kt_interval_frames(&tracks->rows->names, interval, &frames);
	kt_out_frames(&tracks->text, &frames);
	kt_json_put(json, "Stack", take_text(tracks));
	if (interval->wakeup) {
		kt_out_waker(&tracks->text, &tracks->rows->names, interval->wakeup);
		kt_json_put(json, "Waker", take_text(tracks));
	}
	kt_json_close(json, '}');
	end(json);
}

static void put_arrow_end(struct state_tracks *tracks, char phase, struct lane lane, u64 ns)
{
	begin_for(tracks->json, phase, lane.pid, lane.tid, ns, kt_cell_literal("wakeup"));
	kt_json_text(tracks->json, "cat", "wakeup");
	kt_json_uint(tracks->json, "id", tracks->nr_arrows);
	end(tracks->json);
}

/* An arrow must start in a slice, and it ends at the next one that begins. */
static void put_arrow(struct state_tracks *tracks, struct lane woken, const struct kt_event *event,
		      const struct kt_interval *interval)
{
	const struct kt_event *wakeup = interval->wakeup;
	u64 ns = KT_MIN(kt_trace_mono_ns(tracks->rows->trace, wakeup->time), interval->woken_ns);
	u32 cpu = interval->wakeup_cpu;
	struct lane waker;

	if (kt_woken_by_task(wakeup) && wakeup->sched.tid)
		waker = states_lane(tracks, wakeup->sched.pid, wakeup->sched.tid,
				    wakeup->sched.name);
	else
		waker = named_lane(tracks, cpu_pid(cpu), CPU_WAKEUPS_ID_BASE + cpu,
				   kt_cell_literal("wake-ups"));
	kt_out_waker(&tracks->text, &tracks->rows->names, wakeup);
	kt_out_str(&tracks->text, " wakes ");
	kt_out_task(&tracks->text, event->comm, event->tid);
	begin_slice(tracks->json, waker, ns, ns + 1, "wakeup", take_text(tracks));
	end(tracks->json);
	tracks->nr_arrows++;
	put_arrow_end(tracks, 's', waker, ns);
	put_arrow_end(tracks, 'f', woken, interval->woken_ns);
}

void state_tracks_add(struct state_tracks *tracks, const struct kt_row *row)
{
	const struct kt_event *event = row->event;
	struct kt_interval interval;
	struct lane lane;

	if (!intervals_take(&tracks->totals, tracks->rows, row, &interval))
		return;
	lane = states_lane(tracks, event->pid, event->tid, event->comm);
	if (interval.kind == KT_INTERVAL_RUNNING) {
		put_running(tracks, lane, row, &interval);
	} else if (interval.kind == KT_INTERVAL_UNKNOWN) {
		put_state(tracks->json, lane, interval.start_ns, interval.end_ns, "Unknown");
	} else {
		if (interval.kind == KT_INTERVAL_SLEEP)
			put_sleep(tracks, lane, &interval);
		if (interval.wakeup && interval.woken_ns == row->interval->woken_ns)
			put_arrow(tracks, lane, event, &interval);
		put_state(tracks->json, lane, interval.woken_ns, interval.end_ns, "Runnable");
	}
}

void state_tracks_free(struct state_tracks *tracks)
{
	kt_out_close(&tracks->text);
	free(tracks->labels);
}
