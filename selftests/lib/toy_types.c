// SPDX-License-Identifier: GPL-2.0-only
#include "lib/toy_types.h"

#include <bpf/btf.h>

#define FIELD(member, type) btf__add_field(btf, #member, type, 8 * offsetof(struct toy_thing, member), 0)

static struct btf *make_btf(void)
{
	struct btf *btf = btf__new_empty();
	int character = btf__add_int(btf, "char", 1, 0), uint = btf__add_int(btf, "unsigned int", 4, 0);
	int sshort = btf__add_int(btf, "short", 2, BTF_INT_SIGNED);
	int sint = btf__add_int(btf, "int", 4, BTF_INT_SIGNED);
	int slong = btf__add_int(btf, "long int", 8, BTF_INT_SIGNED);
	int text = btf__add_ptr(btf, btf__add_const(btf, character));
	int label = btf__add_array(btf, sint, character, 4);
	int table = btf__add_array(btf, sint, btf__add_array(btf, sint, sshort, 3), 2);
	int pointer = btf__add_ptr(btf, btf__add_fwd(btf, "thing", BTF_FWD_STRUCT));
	int colour, name, dentry, halves, either, prototype;

	btf__add_typedef(btf, "s32", sint);
	colour = btf__add_enum(btf, "colour", sizeof(enum toy_colour));
	btf__add_enum_value(btf, "RED", TOY_RED);
	btf__add_enum_value(btf, "GREEN", TOY_GREEN);
	name = btf__add_struct(btf, "qstr", sizeof(char *));
	btf__add_field(btf, "name", text, 0, 0);
	dentry = btf__add_struct(btf, "dentry", sizeof(struct toy_dentry));
	btf__add_field(btf, "d_name", name, 0, 0);
	dentry = btf__add_ptr(btf, dentry);
	halves = btf__add_struct(btf, NULL, sizeof(u64));
	btf__add_field(btf, "half", uint, 0, 0);
	btf__add_field(btf, "upper", uint, 32, 0);
	either = btf__add_union(btf, NULL, sizeof(u64));
	btf__add_field(btf, "word", slong, 0, 0);
	btf__add_field(btf, NULL, halves, 0, 0);

	btf__add_struct(btf, "thing", sizeof(struct toy_thing));
	FIELD(number, sshort);
	btf__add_field(btf, "low", uint, 16, 3);
	btf__add_field(btf, "middle", sint, 19, 9);
	FIELD(colour, colour);
	btf__add_field(btf, NULL, either, 8 * offsetof(struct toy_thing, word), 0);
	FIELD(label, label);
	FIELD(table, table);
	FIELD(next, pointer);
	FIELD(dentry, dentry);

	prototype = btf__add_func_proto(btf, slong);
	btf__add_func_param(btf, "thing", pointer);
	btf__add_func_param(btf, "buf", text);
	btf__add_func_param(btf, "count", uint);
	btf__add_func_param(btf, "name", text);
	btf__add_func(btf, "vfs_read", BTF_FUNC_GLOBAL, prototype);
	btf__add_func(btf, "show", BTF_FUNC_STATIC, prototype);
	return btf;
}

struct kt_probe_target toy_probe_target(struct toy_kernel *toy)
{
	static struct btf *btf;

	btf = btf ?: make_btf();
	return (struct kt_probe_target){
		.symtab = &toy->symtab,
		.function = kt_symtab_find(&toy->symtab, TOY_TEXT + 0x100, KT_TIME_NOW),
		.btf = btf,
	};
}
