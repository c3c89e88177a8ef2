// SPDX-License-Identifier: GPL-2.0-only
/* Stands in for a ktracer.ko of the next ABI version. Load it in place of the real one. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "../../include/ktracer.h"

static long ktabi_ioctl(struct file *file, unsigned int request, unsigned long arg)
{
	struct kt_info __user *info = (void __user *)arg;

	if (request != KT_IOC_INFO)
		return -ENOTTY;
	return put_user(KT_ABI_VERSION + 1, &info->abi_version);
}

static const struct file_operations ktabi_fops = {
	.owner		= THIS_MODULE,
	.unlocked_ioctl	= ktabi_ioctl,
};

static struct miscdevice ktabi_device = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= "ktracer",
	.fops	= &ktabi_fops,
	.mode	= 0600,
};

module_misc_device(ktabi_device);
MODULE_DESCRIPTION("A /dev/ktracer of another ABI version, for tests");
MODULE_LICENSE("GPL");
