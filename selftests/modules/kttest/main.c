// SPDX-License-Identifier: GPL-2.0-only
/* /dev/kttest: commands go in, and notes of what they did come out. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "kttest.h"

static const struct kttest_subject *const subjects[] = {
	&kttest_addresses,
	&kttest_calls,
	&kttest_contention,
	&kttest_contexts,
	&kttest_crash,
	&kttest_delays,
	&kttest_frames,
	&kttest_locks,
	&kttest_machine,
	&kttest_peeks,
	&kttest_returns,
	&kttest_symbols,
	&kttest_tree,
};

static DEFINE_MUTEX(notes_lock);
static char notes[SZ_256K];
static size_t notes_len;

int kttest_note(const char *fmt, ...)
{
	size_t room, len;
	va_list args;

	mutex_lock(&notes_lock);
	room = sizeof(notes) - notes_len;
	va_start(args, fmt);
	len = vsnprintf(notes + notes_len, room, fmt, args);
	va_end(args);
	if (len < room)
		notes_len += len;
	mutex_unlock(&notes_lock);
	return len < room ? 0 : -ENOSPC;
}

static ssize_t kttest_read(struct file *file, char __user *buf, size_t count, loff_t *pos)
{
	loff_t start = 0;
	ssize_t len;

	mutex_lock(&notes_lock);
	len = simple_read_from_buffer(buf, count, &start, notes, notes_len);
	if (len > 0) {
		notes_len -= len;
		memmove(notes, notes + len, notes_len);
	}
	mutex_unlock(&notes_lock);
	return len;
}

static const struct kttest_command *command_find(const char *name)
{
	const struct kttest_command *command;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(subjects); i++) {
		for (command = subjects[i]->commands; command->name; command++) {
			if (!strcmp(command->name, name))
				return command;
		}
	}
	return NULL;
}

static int command_run(char *line)
{
	const char *name = strsep(&line, " ");
	const struct kttest_command *command = command_find(name);
	struct kttest_args args;

	if (!command)
		return kttest_refuse("%s is not a command", name);
	return kttest_args_parse(&args, command, line) ?: command->run(&args);
}

static ssize_t kttest_write(struct file *file, const char __user *buf, size_t count, loff_t *pos)
{
	char *line;
	int err;

	if (count >= PAGE_SIZE)
		return -E2BIG;
	line = memdup_user_nul(buf, count);
	if (IS_ERR(line))
		return PTR_ERR(line);
	err = command_run(strim(line));
	kfree(line);
	return err ?: (ssize_t)count;
}

static const struct file_operations kttest_fops = {
	.owner = THIS_MODULE,
	.open = stream_open,
	.read = kttest_read,
	.write = kttest_write,
};

static struct miscdevice kttest_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "kttest",
	.fops = &kttest_fops,
	.mode = 0600,
};

static void subjects_exit(unsigned int count)
{
	while (count--) {
		if (subjects[count]->exit)
			subjects[count]->exit();
	}
}

static int __init kttest_init(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(subjects); i++) {
		err = subjects[i]->init ? subjects[i]->init() : 0;
		if (err)
			goto exit_subjects;
	}
	err = misc_register(&kttest_device);
	if (err)
		goto exit_subjects;
	return 0;

exit_subjects:
	subjects_exit(i);
	return err;
}
module_init(kttest_init);

static void __exit kttest_exit(void)
{
	misc_deregister(&kttest_device);
	subjects_exit(ARRAY_SIZE(subjects));
}
module_exit(kttest_exit);

MODULE_DESCRIPTION("Known calls for ktracer's tests");
MODULE_LICENSE("GPL");
