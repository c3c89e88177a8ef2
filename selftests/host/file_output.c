// SPDX-License-Identifier: GPL-2.0-only
/* Where a trace is written, and what becomes of the file that was there. */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "lib/digest.h"
#include "lib/dump.h"
#include "lib/file/file.h"
#include "lib/synth.h"

#define NR_RECORDS	100000
#define NR_OLD_RECORDS	1000

static void save_workload(const char *path, u64 nr_records)
{
	struct kt_source *source = synth_workload(2, 2, nr_records);

	if (kt_file_save(source, path))
		test_abort("%s", kt_error());
	kt_source_close(source);
}

FIXTURE(output) {
	struct kt_source *source;
};

FIXTURE_SETUP(output)
{
	self->source = synth_workload(1, 2, NR_RECORDS);
	umask(0);
	dump_output("rm -rf ./*");
	save_workload("old.kt", NR_OLD_RECORDS);
}

FIXTURE_TEARDOWN(output)
{
	glob_t litter;

	EXPECT_EQ(GLOB_NOMATCH, glob(".ktracer-*", 0, NULL, &litter));
	kt_source_close(self->source);
}

static bool old_file_intact(void)
{
	return digest_file("old.kt").records == NR_OLD_RECORDS && access("old.kt.old", F_OK);
}

static int mode_of(const char *path)
{
	struct stat st;

	return stat(path, &st) ? -1 : st.st_mode & 07777;
}

TEST_F(output, a_saved_file_is_private)
{
	ASSERT_EQ(0, kt_file_save(self->source, "new.kt"));
	save_workload("old.kt", 1);
	EXPECT_EQ(0600, mode_of("new.kt"));
	EXPECT_EQ(0600, mode_of("old.kt"));
}

TEST_F(output, a_streamed_file_is_private_from_its_start)
{
	static const char *const paths[] = { "new.kt", "old.kt" };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct kt_writer *writer;

		ASSERT_EQ(0, kt_writer_open(paths[i], &writer));
		ASSERT_EQ(0, kt_writer_watermark(writer, 1));
		EXPECT_EQ(0600, mode_of(paths[i]));
		EXPECT_EQ(0, kt_writer_close(writer, NULL));
	}
}

TEST_F(output, a_run_that_never_starts_leaves_the_old_file)
{
	struct kt_writer *writer;

	ASSERT_EQ(0, kt_writer_open("old.kt", &writer));
	ASSERT_EQ(0, kt_writer_metadata(writer, &self->source->trace));
	ASSERT_EQ(0, kt_writer_close(writer, NULL));
	EXPECT_TRUE(old_file_intact());
}

TEST_F(output, a_run_that_never_starts_leaves_no_new_file)
{
	struct kt_writer *writer;

	ASSERT_EQ(0, kt_writer_open("new.kt", &writer));
	ASSERT_EQ(0, kt_writer_metadata(writer, &self->source->trace));
	ASSERT_EQ(0, kt_writer_close(writer, NULL));
	EXPECT_EQ(-1, mode_of("new.kt"));
}

TEST_F(output, a_failed_save_changes_nothing)
{
	struct rlimit old, small;
	int replacing, creating;

	getrlimit(RLIMIT_FSIZE, &old);
	small = (struct rlimit){ 50000, old.rlim_max };
	signal(SIGXFSZ, SIG_IGN);
	ASSERT_EQ(0, setrlimit(RLIMIT_FSIZE, &small));
	replacing = kt_file_save(self->source, "old.kt");
	creating = kt_file_save(self->source, "new.kt");
	setrlimit(RLIMIT_FSIZE, &old);
	EXPECT_EQ(-EFBIG, replacing);
	EXPECT_EQ(-EFBIG, creating);
	EXPECT_STREQ("cannot write new.kt: File too large", kt_error());
	EXPECT_TRUE(old_file_intact());
	EXPECT_EQ(-1, mode_of("new.kt"));
}

TEST_F(output, a_full_disk_is_named)
{
	EXPECT_EQ(-ENOSPC, kt_file_save(self->source, "/dev/full"));
	EXPECT_STREQ("cannot write /dev/full: No space left on device", kt_error());
}

TEST_F(output, a_missing_folder_is_named)
{
	EXPECT_EQ(-ENOENT, kt_file_save(self->source, "absent/x.kt"));
	EXPECT_STREQ("cannot create absent/x.kt: No such file or directory", kt_error());
}

TEST_F(output, a_link_is_followed)
{
	ASSERT_EQ(0, symlink("old.kt", "link.kt"));
	ASSERT_EQ(0, kt_file_save(self->source, "link.kt"));
	EXPECT_EQ(NR_RECORDS, digest_file("old.kt").records);
	EXPECT_EQ(NR_OLD_RECORDS, digest_file("old.kt.old").records);
	dump_output("test -L link.kt");
}

TEST_F(output, each_trace_keeps_the_one_before)
{
	save_workload("a.kt", 10);
	save_workload("b.kt", 20);
	dump_output("ktracedump -o old.kt a.kt");
	EXPECT_EQ(NR_OLD_RECORDS, digest_file("old.kt.old").records);
	dump_output("ktracedump -o old.kt b.kt");
	EXPECT_EQ(20, digest_file("old.kt").records);
	EXPECT_EQ(10, digest_file("old.kt.old").records);
	EXPECT_EQ(0600, mode_of("old.kt.old"));

	/* The old one can be the input too. */
	dump_output("ktracedump -o old.kt old.kt.old");
	EXPECT_EQ(10, digest_file("old.kt").records);
	EXPECT_EQ(20, digest_file("old.kt.old").records);
}

TEST_F(output, a_trace_with_no_records_replaces_none_that_has_some)
{
	save_workload("empty.kt", 0);
	EXPECT_REFUSED("ktracedump -o old.kt empty.kt", 1, "no records to save, so old.kt stays");
	EXPECT_REFUSED("cat empty.kt | ktracedump -o old.kt -", 1, "no records to save");
	EXPECT_TRUE(old_file_intact());
}

TEST_F(output, damaged_copies_never_displace_a_good_trace)
{
	ASSERT_EQ(0, kt_file_save(self->source, "new.kt"));
	dump_output("cp old.kt good && head -c -10 new.kt >cut.kt");
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(1, command_run(NULL, "ktracedump -o old.kt cut.kt"));
	EXPECT_EQ(NR_RECORDS, digest_file("old.kt").records);
	dump_output("cmp good old.kt.old && ktracedump -o old.kt new.kt && cmp good old.kt.old");
}

TEST_F(output, only_traces_and_empty_files_are_replaced)
{
	dump_output("echo precious >notes && ln -s notes link && : >empty");
	EXPECT_REFUSED("ktracedump -o notes old.kt", 1, "notes, which is not a trace");
	EXPECT_REFUSED("ktracedump -o link old.kt", 1, "notes, which is not a trace");
	EXPECT_REFUSED("ktracedump -o /dev/stdout old.kt >>notes", 1, "not a trace");
	EXPECT_REFUSED("ktracer --dry-run -o notes -g 1", 1, "not a trace");
	EXPECT_REFUSED("ktprof --dry-run -o notes -- true", 125, "not a trace");
	EXPECT_REFUSED("cpuwalk --dry-run -o notes", 1, "not a trace");
	EXPECT_STREQ("precious\n", dump_output("cat notes"));
	dump_output("ktracedump -o empty old.kt && test ! -e empty.old");
	EXPECT_EQ(NR_OLD_RECORDS, digest_file("empty").records);
}

TEST_F(output, another_file_under_the_old_name_is_not_replaced)
{
	dump_output("cp old.kt good && echo precious >old.kt.old");
	EXPECT_REFUSED("ktracedump -o old.kt good", 1, "as old.kt.old, which is not a trace");
	EXPECT_STREQ("precious\n", dump_output("cmp good old.kt && cat old.kt.old"));
}

TEST_F(output, a_pipe_is_written_in_place)
{
	dump_output("mkfifo pipe && { cat pipe >copy.kt & ktracedump -o pipe old.kt; wait; }");
	EXPECT_EQ(NR_OLD_RECORDS, digest_file("copy.kt").records);
	dump_output("test -p pipe && test ! -e pipe.old");
}

TEST_F(output, a_link_to_nothing_is_not_replaced)
{
	char target[16] = {};

	ASSERT_EQ(0, symlink("unmounted/x.kt", "link.kt"));
	EXPECT_EQ(-ENOENT, kt_file_save(self->source, "link.kt"));
	EXPECT_STREQ("cannot create link.kt: it is a link to a file that does not exist",
		     kt_error());
	EXPECT_LT(0, readlink("link.kt", target, sizeof(target)));
	remove("link.kt");
}

TEST_F(output, a_terminal_is_refused)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY);

	ASSERT_LE(0, master);
	ASSERT_EQ(0, unlockpt(master));
	EXPECT_EQ(-EINVAL, kt_file_save(self->source, ptsname(master)));
	EXPECT_NE(NULL, strstr(kt_error(), "is a terminal"));
	close(master);
}

TEST(the_first_records_come_without_reading_the_rest)
{
	struct kt_source *source = synth_workload(1, 4, 3000000);
	struct kt_batch *batch;

	ASSERT_EQ(0, kt_file_save(source, "long.kt"));
	kt_source_close(source);
	ASSERT_EQ(0, kt_file_open("long.kt", &source));
	EXPECT_TRUE(source->trace.totals_final);
	ASSERT_EQ(1, source->ops->next(source, &batch));
	EXPECT_GT(source->total / 5, source->done);
	free(batch);
	kt_source_close(source);
}

TEST_HARNESS_MAIN
