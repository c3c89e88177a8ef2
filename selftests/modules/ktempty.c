// SPDX-License-Identifier: GPL-2.0-only
/* An ftrace callback that does nothing: the least that any tracer built on ftrace can cost. */
#include <linux/ftrace.h>
#include <linux/module.h>

static char *filter = "";
module_param(filter, charp, 0);
MODULE_PARM_DESC(filter, "A glob of the functions to hook");

static void notrace ktempty_hit(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
				struct ftrace_regs *fregs)
{
}

static struct ftrace_ops ktempty_ops = { .func = ktempty_hit };

static int __init ktempty_init(void)
{
	int err;

	if (!*filter)
		return -EINVAL;
	err = ftrace_set_filter(&ktempty_ops, filter, strlen(filter), 1) ?:
	      register_ftrace_function(&ktempty_ops);
	if (err)
		ftrace_free_filter(&ktempty_ops);
	return err;
}

static void __exit ktempty_exit(void)
{
	unregister_ftrace_function(&ktempty_ops);
	ftrace_free_filter(&ktempty_ops);
}

module_init(ktempty_init);
module_exit(ktempty_exit);
MODULE_DESCRIPTION("An empty ftrace callback, for benchmarks");
MODULE_LICENSE("GPL");
