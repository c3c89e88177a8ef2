/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ring protocol of include/ktracer_ring.h and kmod/core/ring_write.h, for spin.
 *
 * One CPU writes, from a task and from an interrupt that may start between any
 * two of the task's steps. Its stores wait in a buffer and reach memory in any
 * order that no write barrier forbids, which is weaker than x86 and as weak as
 * arm64. A reader on another CPU copies a record and checks that it was not
 * overtaken. Its loads are in order, as it has a read barrier after each.
 *
 * A block holds one record, so every record takes the path that opens a block,
 * and a record is one word, which is its index + 1. Counts are in full, as the
 * reader rebuilds them from the cursor's low bits.
 *
 * Each of -DNO_PUBLISH, -DNO_STABLE, -DNO_LAP, -DNO_PIN and -DNO_RECHECK takes
 * out one safeguard, and must let the reader accept a wrong word.
 */
#define SLOTS		3
#define SPARE		2
#define REACH		(SLOTS - SPARE)
#define TASK_RECORDS	3
#define IRQ_RECORDS	3
#define QUEUE		6

/* The shared words. Record N lies in block N + 1, since block 0 starts full and empty. */
#define CURSOR		0
#define COMMITS		1
#define STABLE		2
#define DATA(block)	(3 + (block) % SLOTS)
#define WORDS		(3 + SLOTS)

byte memory[WORDS];	/* as other CPUs see them */
byte own[WORDS];	/* as the writer's CPU does */

/* Stores on their way, oldest first. None may pass one that has a barrier after it. */
byte queue_word[QUEUE], queue_value[QUEUE], queued;
bit fence_after[QUEUE];

bit in_interrupt;
byte irq_budget = IRQ_RECORDS;

/* A store has to wait while there is no room for it. */
#define RUNS(level)	(in_interrupt == level && queued < QUEUE)

inline store(word, value)
{
	own[word] = value;
	queue_word[queued] = word;
	queue_value[queued] = own[word];
	queued++
}

inline wmb()
{
	if
	:: queued -> fence_after[queued - 1] = 1
	:: else
	fi
}

inline write_record(level)
{
	do
	:: d_step { RUNS(level) -> old = own[CURSOR]; nested = old != own[COMMITS] };
#ifndef NO_PIN
		if
		:: atomic { RUNS(level) && nested && old + 1 > own[STABLE] + REACH -> goto done }
		:: RUNS(level) && !(nested && old + 1 > own[STABLE] + REACH)
		fi;
#endif
#ifndef NO_LAP
		d_step { RUNS(level) -> wmb() };
#endif
		if
		:: atomic { RUNS(level) && own[CURSOR] == old -> store(CURSOR, old + 1); break }
		:: RUNS(level) && own[CURSOR] != old
		fi
	od;

	if
	:: !nested ->
#ifndef NO_STABLE
		d_step { RUNS(level) -> wmb() };
#endif
		d_step { RUNS(level) -> store(STABLE, old + 1) }
	:: else
	fi;
	d_step { RUNS(level) -> store(DATA(old + 1), old + 1) };
#ifndef NO_PUBLISH
	d_step { RUNS(level) -> wmb() };
#endif
	d_step { RUNS(level) -> store(COMMITS, own[COMMITS] + 1) };
done:
	atomic { old = 0; nested = 0 }
}

active proctype task()
{
	byte old, left = TASK_RECORDS;
	bit nested;

	do
	:: left -> write_record(0); left--
	:: else -> break
	od
}

active proctype interrupt()
{
	byte old;
	bit nested;

end:	do
	:: d_step { irq_budget -> irq_budget--; in_interrupt = 1 };
		write_record(1);
		in_interrupt = 0
	od
}

/* Picks any store that is behind no barrier and no older store to its word, and performs it. */
active proctype store_buffer()
{
	byte pick, i;
	bit blocked;

end:	do
	:: atomic {
		queued ->
		do
		:: pick + 1 < queued && !fence_after[pick] -> pick++
		:: break
		od;
		d_step {
			for (i : 1 .. pick) {
				blocked = blocked || queue_word[i - 1] == queue_word[pick]
			}
			if
			:: !blocked ->
				memory[queue_word[pick]] = queue_value[pick];
				if
				:: pick -> fence_after[pick - 1] = fence_after[pick]
				:: else
				fi;
				queued--;
				for (i : pick + 1 .. queued) {
					queue_word[i - 1] = queue_word[i];
					queue_value[i - 1] = queue_value[i];
					fence_after[i - 1] = fence_after[i]
				}
				queue_word[queued] = 0;
				queue_value[queued] = 0;
				fence_after[queued] = 0
			:: else
			fi;
			pick = 0; i = 0; blocked = 0
		}
	}
	od
}

/* kt_ring_look(): the cursor tells its slot, and the stable block the lap. */
inline look()
{
	do
	:: stable = memory[STABLE];
		commits = memory[COMMITS];
		cursor = memory[CURSOR];
		if
		:: stable == memory[STABLE] -> break
		:: else
		fi
	od;
	head = stable + (cursor % SLOTS + SLOTS - stable % SLOTS) % SLOTS
}

active proctype reader()
{
	byte stable, commits, cursor, head, block, word;

	look();
	atomic {
		select (block : 1 .. TASK_RECORDS + IRQ_RECORDS);
		if
		:: block <= head && block + REACH >= head && (cursor == commits || block < stable)
		:: else -> goto end
		fi;
		stable = 0; commits = 0; cursor = 0; head = 0
	};
	word = memory[DATA(block)];
#ifndef NO_RECHECK
	look();
	if
	:: block + REACH < head -> goto end
	:: else
	fi;
#endif
	assert(word == block);
end:	skip
}
