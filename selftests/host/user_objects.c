// SPDX-License-Identifier: GPL-2.0-only
/* Finding the names of a program's functions, with this test as the program. */
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/command.h"
#include "lib/user/spaces.h"

#define NO_PID	2147483647

static struct kt_spaces spaces;
static struct kt_used_symbols used;

static const char *function_at(const struct kt_mapping *mapping, u32 pid, u64 address)
{
	u64 name = kt_object_site(mapping, pid, address, false, &used)->name;

	return name ? used.fresh.at[(name >> 32) - 1].name : NULL;
}

/* Of the code of this program in process @pid, which is this one or a fork of it. */
static const struct kt_mapping *code_of(u32 pid)
{
	const struct kt_space *space;

	kt_spaces_scan_process(&spaces, pid, 0);
	space = kt_spaces_find(&spaces, pid, 0);
	return space ? kt_space_mapping(space, (u64)function_at, 0) : NULL;
}

TEST(a_file_that_was_out_of_reach_is_read_for_the_next_process)
{
	const struct kt_mapping *own = code_of(getpid());
	struct kt_mapping mapping;
	struct stat st;

	ASSERT_NE(NULL, own);
	ASSERT_EQ(0, command_run(NULL, "cp /proc/%d/exe hidden", getpid()));
	ASSERT_EQ(0, stat("hidden", &st));
	mapping = *own;
	mapping.object = kt_object_new("program", st.st_ino, 0);
	EXPECT_STREQ("", function_at(&mapping, NO_PID, (u64)function_at));
	ASSERT_EQ(0, rename("hidden", "program"));
	EXPECT_STREQ("function_at", function_at(&mapping, getpid(), (u64)function_at));
	kt_object_free(mapping.object);
}

/* Runs @script on a copy of this program, and names a static function in the result. */
static const char *name_after(const char *script)
{
	struct kt_mapping mapping = *code_of(getpid());
	char *path;
	struct stat st;

	if (command_run(NULL, "rm -rf copy && mkdir copy && cd copy && cp /proc/%d/exe whole && %s",
			getpid(), script) || stat("copy/program", &st))
		return "the script failed";
	path = realpath("copy/program", NULL);
	mapping.object = kt_object_new(path, st.st_ino, 0);
	free(path);
	return function_at(&mapping, getpid(), (u64)function_at);
}

#define SPLIT	"objcopy --only-keep-debug whole symbols && " \
		"objcopy --strip-all --add-gnu-debuglink=symbols whole program"
#define NO_ID	"objcopy -R .note.gnu.build-id whole && "

TEST(a_stripped_program_is_named_from_the_file_that_it_links_to)
{
	EXPECT_STREQ("function_at", name_after(SPLIT));
	EXPECT_STREQ("function_at", name_after(SPLIT " && mkdir .debug && mv symbols .debug"));
	EXPECT_STREQ("function_at", name_after(NO_ID SPLIT));
}

TEST(a_linked_file_that_is_missing_or_of_another_build_gives_no_names)
{
	EXPECT_STREQ("", name_after(SPLIT " && rm symbols"));
	EXPECT_STREQ("", name_after(SPLIT " && rm symbols && mkfifo symbols"));
	EXPECT_STREQ("", name_after(SPLIT " && objcopy -R .note.gnu.build-id symbols"));
	EXPECT_STREQ("", name_after(NO_ID SPLIT " && echo >>symbols"));
}

TEST(a_stripped_program_is_named_from_its_compressed_symbols)
{
	EXPECT_STREQ("function_at",
		     name_after("objcopy --only-keep-debug whole symbols && "
				"objcopy -S -K function_at symbols && xz -0 symbols && "
				"objcopy -S --add-section .gnu_debugdata=symbols.xz "
				"whole program"));
}

FIXTURE(jit) {
	char path[32];
	struct kt_jit_map *map;
};

FIXTURE_SETUP(jit)
{
	snprintf(self->path, sizeof(self->path), "/tmp/perf-%d.map", getpid());
	unlink(self->path);
	self->map = kt_jit_map_new(getpid(), kt_now_ns());
}

FIXTURE_TEARDOWN(jit)
{
	kt_jit_map_free(self->map);
	unlink(self->path);
}

static const char *jit_name(struct kt_jit_map *map, u64 address)
{
	u64 name = kt_jit_map_name(map, address, false, kt_now_ns(), &used);

	return name ? used.fresh.at[(name >> 32) - 1].name : "none";
}

TEST_F(jit, a_map_is_followed_as_it_grows_and_later_lines_win)
{
	EXPECT_STREQ("none", jit_name(self->map, 0x1000));
	ASSERT_EQ(0, command_run(NULL, "printf '1000 2000 JS:~f a.js:1\\n0x2000 0x10 ne' >%s",
				 self->path));
	EXPECT_STREQ("JS:~f a.js:1", jit_name(self->map, 0x2008));
	ASSERT_EQ(0, command_run(NULL, "echo wer >>%s", self->path));
	EXPECT_STREQ("newer", jit_name(self->map, 0x2008));
	EXPECT_STREQ("JS:~f a.js:1", jit_name(self->map, 0x2fff));
	EXPECT_STREQ("none", jit_name(self->map, 0x3000));
}

TEST_F(jit, bad_lines_are_passed_over)
{
	ASSERT_EQ(0, command_run(NULL, "printf '%s\\n1000 10 %%070000d\\n2000 10 good\\n' 0 >%s",
				 "text\\n1000\\n1000 0 a\\n1000 ffffffffffffffff b\\n\\0",
				 self->path));
	EXPECT_STREQ("none", jit_name(self->map, 0x1000));
	EXPECT_STREQ("good", jit_name(self->map, 0x2000));
}

TEST_F(jit, a_link_a_fifo_an_old_map_and_another_users_map_are_not_read)
{
	ASSERT_EQ(0, command_run(NULL, "echo 1000 10 f >map && ln -s $PWD/map %s", self->path));
	EXPECT_STREQ("none", jit_name(self->map, 0x1000));
	ASSERT_EQ(0, command_run(NULL, "rm %s && mkfifo %s", self->path, self->path));
	EXPECT_STREQ("none", jit_name(self->map, 0x1000));
	ASSERT_EQ(0, command_run(NULL, "touch -d yesterday map && mv map %s", self->path));
	EXPECT_STREQ("none", jit_name(self->map, 0x1000));

	ASSERT_EQ(0, command_run(NULL, "touch %s", self->path));
	/* Only root can give a file away. */
	if (!chown(self->path, geteuid() + 1, -1)) {
		EXPECT_STREQ("none", jit_name(self->map, 0x1000));
		ASSERT_EQ(0, chown(self->path, geteuid(), -1));
	}
	EXPECT_STREQ("f", jit_name(self->map, 0x1000));
}

static void *rest(void *unused)
{
	pause();
	return NULL;
}

TEST(a_process_has_names_after_its_first_thread_has_ended)
{
	const struct kt_mapping *mapping;
	pid_t child = fork();
	pthread_t thread;

	ASSERT_LE(0, child);
	if (!child) {
		pthread_create(&thread, NULL, rest, NULL);
		syscall(SYS_exit, 0);
	}
	while (command_run(NULL, "grep -q zombie /proc/%d/status", child))
		usleep(1000);
	mapping = code_of(child);
	kill(child, SIGKILL);
	ASSERT_NE(NULL, mapping);
	EXPECT_STREQ("function_at", function_at(mapping, child, (u64)function_at));
}

TEST_HARNESS_MAIN
