// SPDX-License-Identifier: GPL-2.0-only
/* Typed arguments, from made-up BTF through a trace file to the report. */
#include <bpf/btf.h>

#include "kselftest_harness.h"
#include "lib/dump.h"

#define JUNK	0xdeadbeef00000000ULL	/* in the half of a register that a small type leaves */

struct param {
	const char *name;
	int type;
};

FIXTURE(typed) {
	struct synth *synth;
	struct btf *btf;
	int sint, ulong, pointer, pair;
};

FIXTURE_SETUP(typed)
{
	self->synth = synth_new(1);
	self->btf = btf__new_empty();
	self->sint = btf__add_int(self->btf, "int", 4, BTF_INT_SIGNED);
	self->ulong = btf__add_int(self->btf, "unsigned long", 8, 0);
	self->pointer = btf__add_ptr(self->btf, 0);
	self->pair = btf__add_struct(self->btf, "pair", 16);
}

FIXTURE_TEARDOWN(typed)
{
	btf__free(self->btf);
}

static void add_function(struct btf *btf, const char *name, int returns,
			 const struct param *params, size_t count)
{
	int proto = btf__add_func_proto(btf, returns);

	for (size_t i = 0; i < count; i++)
		btf__add_func_param(btf, params[i].name, params[i].type);
	btf__add_func(btf, name, BTF_FUNC_STATIC, proto);
}

#define DECLARE(name, returns, ...) do { \
	const struct param params_[] = { __VA_ARGS__ }; \
	add_function(self->btf, name, returns, params_, ARRAY_SIZE(params_)); \
} while (0)

#define CALL(name, ...) ({ \
	struct kt_event *rec_ = synth_call(self->synth, 0, 1000, name, NULL); \
	memcpy(rec_->arg, (u64[KT_NR_ARGS]) { __VA_ARGS__ }, sizeof(rec_->arg)); \
	rec_; \
})

static struct kt_source *with_types(FIXTURE_DATA(typed) * self)
{
	struct kt_source *source = synth_source(self->synth);
	struct kt_trace *trace = &source->trace;

	kt_types_add(trace, kt_type_set_from_btf(self->btf, trace->symtab.images.at[0], NULL));
	return source;
}

TEST_F(typed, each_kind_reads_as_in_the_source)
{
	int truth = btf__add_int(self->btf, "_Bool", 1, BTF_INT_BOOL);
	int size = btf__add_const(self->btf, btf__add_typedef(self->btf, "size_t", self->ulong));
	int uid = btf__add_struct(self->btf, "kuid_t", 4);
	int mode = btf__add_enum(self->btf, "mode", 4);
	u64 callback = synth_function(self->synth, "callback");

	btf__add_enum_value(self->btf, "MODE_BAD", -1);
	btf__add_enum_value(self->btf, "MODE_FAST", 2);
	DECLARE("f", 0, { "fd", self->sint }, { "count", size }, { "sync", truth }, { "mode", mode },
		{ "fn", self->pointer }, { "uid", uid }, { "seventh", self->sint });
	CALL("f", JUNK | 3, 4096, 0x101, JUNK | 2, callback, JUNK | 0x10);
	CALL("f", 0xffffff9c, ~0ULL, 0x100, 0xffffffff, 0, 0);
	CALL("f", 0, 0, 0, -7, callback + 8, 0);
	CALL("f", 0, 0, 0, 0, 0xffff888000001000, 0);
	dump_save(with_types(self));

	EXPECT_STREQ("7,fd=3,count=4096,sync=true,mode=MODE_FAST,fn=callback,uid=0x10 "
		     "7,fd=-100,count=0xffffffffffffffff,sync=false,mode=MODE_BAD,fn=NULL,uid=0x0 "
		     "7,fd=0,count=0,sync=false,mode=-7,fn=callback+0x8,uid=0x0 "
		     "7,fd=0,count=0,sync=false,mode=0,fn=0xffff888000001000,uid=0x0 ",
		     DUMP_ROWS("-J Nargs,SymArg"));
	EXPECT_STREQ("1 ", DUMP_ROWS("-J ZSeq -f SymArg0::^fd=-"));
	EXPECT_STREQ("fd=3\n", dump_output("ktracedump -o - t.kt | ktracedump --format jsonl - |"
					   "jq -rs '.[0].SymArg0'"));
}

TEST_F(typed, registers_that_may_not_hold_a_parameter_stay_raw)
{
	int big = btf__add_struct(self->btf, "big", 24);

	DECLARE("one", 0, { "a", self->sint });
	DECLARE("split", 0, { "a", self->sint }, { "b", self->pair });
	DECLARE("hidden", big, { "a", self->sint });
	DECLARE("variadic", self->pair, { "a", self->sint }, { NULL, 0 });
	CALL("one", 1, 2, 3);
	CALL("split", 1, 2, 3);
	CALL("hidden", 1, 2, 3);
	CALL("variadic", 1, 2, 3);
	CALL("one", 1, 2, 3)->type = KT_EVENT_PROBE;
	dump_save(with_types(self));

	EXPECT_STREQ("1,a=1,, 2,a=1,0x2,0x3 1,0x1,0x2,0x3 1,a=1,0x2,0x3 ,,, ",
		     DUMP_ROWS("-J Nargs,SymArg0,SymArg1,SymArg2"));
}

TEST_F(typed, doubtful_names_stay_raw)
{
	static const char * const names[] = { "parted", "cloned", "twice", "twin" };
	struct kt_source *source;
	struct kt_image *image;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		DECLARE(names[i], 0, { "a", self->sint });
		CALL(names[i], 1);
	}
	DECLARE("twice", 0, { "b", self->ulong });
	CALL("parted.part.0", 1);
	CALL("cloned.isra.0", 1);
	CALL("other_twin", 1);
	CALL("undeclared", 1);

	source = synth_source(self->synth);
	image = source->trace.symtab.images.at[0];
	for (size_t i = 0; i < image->nr_symbols; i++)
		if (!strcmp(image->symbols[i].name, "other_twin"))
			image->symbols[i].name = "twin";
	kt_types_add(&source->trace, kt_type_set_from_btf(self->btf, image, NULL));
	dump_save(source);
	EXPECT_STREQ("1,a=1 ,0x1 ,0x1 ,0x1 ,0x1 ,0x1 ,0x1 ,0x1 ", DUMP_ROWS("-J Nargs,SymArg0"));
}

#define RETURN(name, value_) ({ CALL(name, value_)->type = KT_EVENT_RETURN; })

TEST_F(typed, results_follow_the_return_type)
{
	int truth = btf__add_int(self->btf, "_Bool", 1, BTF_INT_BOOL);
	int state = btf__add_enum(self->btf, "state", 4);

	btf__add_enum_value(self->btf, "BUSY", 1);
	add_function(self->btf, "nothing", 0, NULL, 0);
	add_function(self->btf, "number", self->sint, NULL, 0);
	add_function(self->btf, "size", self->ulong, NULL, 0);
	add_function(self->btf, "test", truth, NULL, 0);
	add_function(self->btf, "lookup", self->pointer, NULL, 0);
	add_function(self->btf, "poll", state, NULL, 0);
	RETURN("nothing", 5);
	RETURN("number", JUNK | 5);
	RETURN("number", JUNK | 0xfffffffe);
	RETURN("number", 0xffff0000);
	RETURN("size", 0xfffffffe);
	RETURN("test", JUNK);
	RETURN("lookup", 0);
	RETURN("lookup", -ENOMEM);
	RETURN("lookup", synth_function(self->synth, "nothing"));
	RETURN("poll", 1);
	dump_save(with_types(self));
	EXPECT_STREQ("void 5 -ENOENT -65536 4294967294 false NULL -ENOMEM nothing BUSY ",
		     DUMP_ROWS("-J Ret"));
}

TEST_F(typed, unsound_types_are_left_out_with_a_warning)
{
	struct kt_source *source;

	DECLARE("f", 0, { "a", self->sint });
	CALL("f", 1);
	source = with_types(self);
	source->trace.types.sets.at[0]->prototypes.at[0].first_value = ~0U;
	dump_save(source);
	EXPECT_REFUSED("ktracedump --format csv -j0 -J SymArg0 t.kt >o", 1, "malformed");
	EXPECT_STREQ("SymArg0\n0x1\n", dump_output("cat o"));
}

TEST_HARNESS_MAIN
