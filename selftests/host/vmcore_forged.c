// SPDX-License-Identifier: GPL-2.0-only
/* Made-up crash dumps that lie, read under a cap on memory. Real ones: slow/vmcore.sh. */
#include <sys/resource.h>

#include "kselftest_harness.h"
#include "lib/command.h"
#include "lib/forge.h"
#include "lib/toy_core.h"
#include "lib/vmcore/vmcore.h"

FIXTURE(dump) {
	struct toy_core core;
};

FIXTURE_SETUP(dump)
{
	toy_core_init(&self->core);
	forge_cap_memory();
}

FIXTURE_TEARDOWN(dump)
{
}

/* The number of records named for the toy's function, and then the error or the damage. */
static const char *read_dump(const struct toy_core *core, size_t bytes)
{
	static char result[1200];
	struct kt_source *source;
	struct kt_batch *batch;
	int named = 0;

	forge_write_bytes("vmcore", core, bytes);
	if (kt_vmcore_open("vmcore", &source))
		return kt_error();
	while (source->ops->next(source, &batch) > 0) {
		kt_batch_each(rec, batch) {
			const struct kt_symbol *sym;

			sym = kt_symtab_find(&source->trace.symtab, rec->ip, rec->time);
			named += sym && !strcmp(sym->name, TOY_CORE_FUNCTION);
		}
		free(batch);
	}
	snprintf(result, sizeof(result), "%d %s", named, source->damage);
	kt_source_close(source);
	return result;
}

#define EXPECT_READ(words) do {						\
	const char *got = read_dump(&self->core, sizeof(self->core));	\
									\
	EXPECT_STREQ(words, strstr(got, words) ? (words) : got);	\
} while (0)

TEST_F(dump, a_whole_one_is_read)
{
	EXPECT_STREQ("5 ", read_dump(&self->core, sizeof(self->core)));
}

TEST_F(dump, one_cut_anywhere_says_so)
{
	for (size_t bytes = SELFMAG; bytes < sizeof(self->core); bytes += 7) {
		const char *got = read_dump(&self->core, bytes);

		ASSERT_NE(NULL, strstr(got, "cut short"))
			TH_LOG("at %zu: %s", bytes, got);
	}
}

TEST_F(dump, a_half_written_record_is_a_counted_gap)
{
	struct command cmd = {};

	self->core.memory.ring.commits--;
	self->core.memory.records[2].commit = 0;
	forge_write_bytes("vmcore", &self->core, sizeof(self->core));
	EXPECT_EQ(0, command_run(&cmd, "ktracedump -m --format csv -j0 -J SeqNum -J arg0"));
	EXPECT_STREQ("SeqNum,arg0\n0,0x0\n1,0x1\n3,0x3\n4,0x4\n", cmd.out);
	EXPECT_NE(NULL, strstr(cmd.err, "1 dropped"));
	command_free(&cmd);
}

TEST_F(dump, a_copy_of_the_descriptor_is_no_trace)
{
	self->core.memory.descriptor.self_phys = 4096;
	toy_core_seal(&self->core);
	EXPECT_READ("holds no trace");
}

TEST_F(dump, a_history_that_never_ends_costs_only_symbols)
{
	self->core.memory.history_link = self->core.memory.history_head;
	EXPECT_READ("5 vmcore is damaged");
}

TEST_F(dump, a_huge_ring_is_not_believed)
{
	self->core.memory.ring.nr_blocks = 60000;
	self->core.memory.ring.stable_block = 59999;
	EXPECT_READ("some records could not be read");
}

/* Without the cap on address space, which would refuse the ring before it is used. */
TEST(a_huge_ring_caught_in_a_record_takes_little_memory)
{
	struct toy_core core;
	struct rusage usage;

	toy_core_init(&core);
	core.memory.ring.nr_blocks = 60000;
	core.memory.ring.cursor += 59999ULL << KT_BLOCK_SHIFT;
	core.memory.ring.commits--;
	EXPECT_NE(NULL, strstr(read_dump(&core, sizeof(core)), "some records could not be read"));
	getrusage(RUSAGE_SELF, &usage);
	EXPECT_GT(100 << 10, usage.ru_maxrss);
}

TEST_F(dump, a_compressed_one_with_huge_bitmaps_is_refused)
{
	memset(&self->core, 0xff, sizeof(self->core));
	memcpy(&self->core, "KDUMP   ", 8);
	EXPECT_READ("compressed kdump file");
}

TEST_F(dump, a_huge_list_is_refused)
{
	self->core.memory.state.nr_points = -1;
	EXPECT_READ("state cannot be read");
}

TEST_F(dump, a_huge_symbol_table_is_not_believed)
{
	self->core.memory.nr_symbols = 4000000;
	EXPECT_READ("symbols could not be read");
}

TEST_HARNESS_MAIN
