// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpu.h>
#include <linux/smp.h>

#include "items/record.h"
#include "sources/marker.h"

struct note {
	struct kt_session *session;
	const struct task_struct *author;
	const char *text;
	u32 length;
	u32 psr;
};

static void write_here(void *info)
{
	const struct note *note = info;
	struct kt_cpu *cpu = this_cpu_ptr(note->session->cpus);
	u32 padded = ALIGN(note->length, sizeof(u64));
	struct kt_record *rec;
	struct kt_draft draft;

	rec = kt_record_open(cpu, &draft, KT_REC_MARK, 0, sizeof(struct kt_item) + padded);
	if (!rec)
		return;
	/* It describes its author, not whatever this CPU was doing. */
	kt_record_set_task(rec, note->author);
	rec->context = 0;
	rec->psr = note->psr;
	rec->ip = 0;
	rec->caller = 0;
	rec->sp = 0;
	memset(rec->arg, 0, sizeof(rec->arg));

	*draft.items = (struct kt_item){
		.size = sizeof(struct kt_item) + padded,
		.type = KT_ITEM_TEXT,
		.count = note->length,
	};
	memcpy_and_pad(draft.items->value, padded, note->text, note->length, 0);
	kt_record_close(cpu, &draft);
}

static bool can_write(struct kt_session *session, unsigned int cpu)
{
	return per_cpu_ptr(session->cpus, cpu)->ring && kt_session_chose(session, cpu);
}

int kt_marker_write(struct kt_session *session, const struct kt_mark *req)
{
	struct note note = {
		.session = session,
		.author = current,
		.text = req->text,
		.length = strnlen(req->text, sizeof(req->text)),
		.psr = kt_psr(),
	};
	unsigned int cpu;
	int err = -ENOBUFS;

	if (req->flags || note.length > KT_MAX_MARK)
		return -EINVAL;

	cpus_read_lock();
	for_each_cpu_wrap(cpu, cpu_online_mask, raw_smp_processor_id()) {
		if (can_write(session, cpu)) {
			err = smp_call_function_single(cpu, write_here, &note, true);
			break;
		}
	}
	cpus_read_unlock();
	return err;
}
