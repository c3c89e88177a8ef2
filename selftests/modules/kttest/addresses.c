// SPDX-License-Identifier: GPL-2.0-only
/* An address in each kind of memory, for the tests of what may be read. */
#include <linux/io.h>
#include <linux/jiffies.h>
#include <linux/kernel_stat.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/vmalloc.h>

#include "kttest.h"

/* QEMU's interrupt controllers. They are mapped, and never touched. */
#define DEVICE_PHYS	(IS_ENABLED(CONFIG_X86) ? 0xfec00000 : 0x08000000)

static DEFINE_PER_CPU(u64, per_cpu_word);
static u64 init_word __initdata;
static unsigned long init_address;
static void __iomem *device;
static void *virtual;

static __traced int addresses_run(const struct kttest_args *args)
{
	return kttest_note("kernel_data=%#lx module_data=%#lx kernel_text=%#lx module_text=%#lx direct_map=%#lx vmalloc=%#lx device=%#lx percpu=%#lx percpu_symbol=%#lx stack=%#lx module_init=%#lx\n",
			   (unsigned long)&jiffies_64, (unsigned long)&init_address,
			   (unsigned long)schedule, (unsigned long)addresses_run,
			   (unsigned long)current, (unsigned long)virtual,
			   (__force unsigned long)device,
			   (unsigned long)raw_cpu_ptr(&per_cpu_word),
			   (__force unsigned long)&kstat, (unsigned long)args, init_address);
}

/* Called from the module's own init function, while init_word is still there. */
static int __ref addresses_init(void)
{
	init_address = (unsigned long)&init_word;
	virtual = vzalloc(PAGE_SIZE);
	if (!virtual)
		return -ENOMEM;
	device = ioremap(DEVICE_PHYS, PAGE_SIZE);
	if (device)
		return 0;
	vfree(virtual);
	return -ENOMEM;
}

static void addresses_exit(void)
{
	iounmap(device);
	vfree(virtual);
}

static const struct kttest_command addresses_commands[] = {
	{ "addresses", addresses_run },
	{}
};

const struct kttest_subject kttest_addresses = {
	.commands = addresses_commands,
	.init = addresses_init,
	.exit = addresses_exit,
};
