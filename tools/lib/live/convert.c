// SPDX-License-Identifier: GPL-2.0-only
/* Only this and transcode.c know what the fields of a ring's record mean. */
#include "lib/live/convert.h"

#include "lib/base/barrier.h"

/* What is listed here is copied as it is, so that types unknown to these tools pass through. */
#define SAME(ring, event) \
	_Static_assert((long)(ring) == (long)(event), #ring " now needs converting")
#define SAME_PLACE(field) \
	SAME(offsetof(struct kt_record, field) - offsetof(struct kt_record, arg), \
	     offsetof(struct kt_event, field) - offsetof(struct kt_event, arg))

SAME(KT_REC_UNFINISHED, KT_EVENT_UNFINISHED);
SAME(KT_REC_ENTRY, KT_EVENT_ENTRY);
SAME(KT_REC_RETURN, KT_EVENT_RETURN);
SAME(KT_REC_PROBE, KT_EVENT_PROBE);
SAME(KT_REC_SAMPLE, KT_EVENT_SAMPLE);
SAME(KT_REC_MARK, KT_EVENT_MARK);
SAME(KT_REC_LOCK, KT_EVENT_LOCK);
SAME(KT_REC_UNLOCK, KT_EVENT_UNLOCK);
SAME(KT_REC_EVENT, KT_EVENT_TRACEPOINT);
SAME(KT_REC_SWITCH, KT_EVENT_SWITCH);
SAME(KT_REC_WAKEUP, KT_EVENT_WAKEUP);
SAME(KT_REC_WAIT, KT_EVENT_WAIT);
SAME(KT_REC_WAITED, KT_EVENT_WAITED);
SAME(KT_RECF_SWITCH_IN, KT_EVENTF_SWITCH_IN);
SAME(KT_RECF_ALONE, KT_EVENTF_ALONE);
SAME(KT_RECF_TRIGGER, KT_EVENTF_TRIGGER);
SAME(KT_RECF_PAIRED, KT_EVENTF_PAIRED);
SAME(KT_RECF_WRAPPED, KT_EVENTF_WRAPPED);
SAME(KT_SAMPLE_TIMED, KT_SAMPLED_TIME);
SAME(KT_SAMPLE_USER, KT_SAMPLED_USER);
SAME_PLACE(ret.entry_time);
SAME_PLACE(lock.taken_caller);
SAME_PLACE(sample.process);
SAME_PLACE(sched.by);
SAME_PLACE(sched.name);
SAME_PLACE(wait.rtmutex_offset);
SAME(sizeof(struct kt_record), sizeof(struct kt_event));
SAME(sizeof(struct kt_item), sizeof(struct kt_part));
SAME(KT_ITEM_GLOBALS, KT_PART_GLOBALS);
SAME(KT_ITEM_TEXT, KT_PART_TEXT);
SAME(KT_ITEM_LOCKS, KT_PART_LOCKS);
SAME(KT_ITEM_COUNTERS, KT_PART_COUNTERS);
SAME(KT_ITEM_CALL_COUNTERS, KT_PART_CALL_COUNTERS);
SAME(KT_ITEM_KERNEL_STACK, KT_PART_KERNEL_STACK);
SAME(KT_ITEM_USER_STACK, KT_PART_USER_STACK);
SAME(KT_ITEM_USER_STATE, KT_PART_USER_STATE);
SAME(KT_ITEM_VALUES, KT_PART_VALUES);
SAME(KT_ITEM_LAYOUT(~0U), KT_PART_LAYOUT(~0U));
SAME(KT_STACK_CUT, KT_PART_CUT);

static struct kt_context_layout layout_of(const struct kt_info *info)
{
	if (info->context.preempt)
		return info->context;
	return (struct kt_context_layout){
		.preempt = KT_CTX_PREEMPT,
		.in_softirq = KT_CTX_IN_SOFTIRQ,
		.bh_off = KT_CTX_BH_OFF,
		.in_hardirq = KT_CTX_IN_HARDIRQ,
		.in_nmi = KT_CTX_IN_NMI,
	};
}

void kt_converter_init(struct kt_converter *conv, const struct kt_info *info)
{
	*conv = (struct kt_converter){
		.layout = layout_of(info),
		.psr_mask = info->psr_mask,
		.hook_bytes = info->hook_bytes,
	};
}

/* The field of @count under @mask, or @max if it is larger. */
static u32 extract(u32 count, u32 mask, u32 max)
{
	return count & mask ? KT_MIN((count & mask) >> __builtin_ctz(mask), max) : 0;
}

static struct kt_context decode_context(const struct kt_context_layout *layout, u32 count)
{
	return (struct kt_context){
		.preempt = extract(count, layout->preempt, 255),
		.in_softirq = extract(count, layout->in_softirq, 1),
		.bh_off = extract(count, layout->bh_off, 127),
		.in_hardirq = extract(count, layout->in_hardirq, 15),
		.in_nmi = extract(count, layout->in_nmi, 15),
		.irq_off = extract(count, layout->irq_off, 255),
	};
}

/* The fields that records of every type have. */
static inline void convert_common(struct kt_converter *conv, struct kt_event *event,
				  const struct kt_record *record)
{
	u32 preempt_count = READ_ONCE(record->context);

	if (preempt_count != conv->preempt_count) {
		conv->preempt_count = preempt_count;
		conv->context = decode_context(&conv->layout, preempt_count);
	}
	/* What follows the name's NUL is left over from earlier names, and must reach no file. */
	if (unlikely(memcmp(conv->raw_comm, record->comm, KT_COMM_LEN))) {
		memcpy(conv->raw_comm, record->comm, KT_COMM_LEN);
		memset(conv->comm, 0, KT_COMM_LEN);
		memcpy(conv->comm, conv->raw_comm, strnlen(conv->raw_comm, KT_COMM_LEN));
	}
	event->flags = record->flags;
	event->reserved = 0;
	event->time = record->time;
	event->tid = record->tid;
	event->pid = record->pid;
	event->context = conv->context;
	event->psr = record->psr & conv->psr_mask;
	memcpy(event->comm, conv->comm, KT_COMM_LEN);
}

static void expand_return(const struct kt_converter *conv, struct kt_event *event,
			  const struct kt_short_return *record)
{
	event->size = sizeof(*event);
	event->type = KT_EVENT_RETURN;
	event->ip = record->hook_end - conv->hook_bytes;
	event->caller = 0;
	event->sp = 0;
	memset(event->arg, 0, sizeof(event->arg));
	event->ret.value = record->value;
	event->ret.entry_time = record->entry_time;
}

static inline void copy_full(struct kt_event *event, const struct kt_record *record, u16 size)
{
	event->size = size;
	event->type = record->type;
	event->ip = record->ip;
	event->caller = record->caller;
	event->sp = record->sp;
	memcpy(event->arg, record->arg, sizeof(event->arg));
}

void kt_convert_fixed(struct kt_converter *conv, struct kt_event *event,
		      const struct kt_record *record)
{
	convert_common(conv, event, record);
	if (record->size < sizeof(*record))
		expand_return(conv, event, (const void *)record);
	else
		copy_full(event, record, record->size);
}

/* Returns the bytes that @record takes, which are at most @room, or 0 if it is malformed. */
static size_t convert(struct kt_converter *conv, struct kt_event *event,
		      const struct kt_record *record, size_t room)
{
	u16 size = room < KT_MIN_RECORD ? 0 : READ_ONCE(record->size);

	if (size < KT_MIN_RECORD || size > room)
		return 0;
	convert_common(conv, event, record);
	if (size < sizeof(*record)) {
		expand_return(conv, event, (const void *)record);
		/* A crash dump's reader marks an unfinished record, whatever its size. */
		if (record->type == KT_REC_UNFINISHED)
			*event = (struct kt_event){ .size = sizeof(*event), .time = record->time };
		else if (record->type != KT_REC_SHORT_RETURN || size != KT_MIN_RECORD)
			return 0;
		return size;
	}
	copy_full(event, record, size);
	if (likely(size == sizeof(*record)))
		return size;
	/* The copy is checked, as the original may still change. */
	memcpy(event + 1, record + 1, size - sizeof(*record));
	return kt_event_valid(event, room) ? size : 0;
}

struct kt_batch *kt_convert_records(const struct kt_info *info, const void *records, size_t bytes,
				    u32 count)
{
	/* Each record may be a short one, which grows. */
	struct kt_batch *batch = kt_batch_alloc(bytes + count * (sizeof(struct kt_event) -
								 KT_MIN_RECORD));
	struct kt_event *event = (void *)batch->data;
	struct kt_converter conv;
	size_t done = 0;

	kt_converter_init(&conv, info);
	for (u32 i = 0; i < count; i++, event = kt_event_next(event)) {
		size_t size = convert(&conv, event, records + done, bytes - done);

		if (!size) {
			free(batch);
			return NULL;
		}
		done += size;
	}
	batch->count = count;
	batch->bytes = (char *)event - (char *)batch->data;
	return batch;
}

bool kt_record_valid(const struct kt_record *record, size_t room)
{
	static const struct kt_info any_module;
	struct kt_batch *batch = kt_convert_records(&any_module, record, room, 1);
	bool valid = batch;

	free(batch);
	return valid;
}
