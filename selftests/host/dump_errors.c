// SPDX-License-Identifier: GPL-2.0-only
/* ktracedump --errors. */
#include "kselftest_harness.h"
#include "lib/script.h"

#define ERRORS(options) \
	dump_output("ktracedump --errors" options " --format csv t.kt >o && " \
		    "sed '1d; s/\"//g' o | tr '\\n' ' '")

static struct kt_type_set *types;

/* Gives @function, which must be new to the trace, a return type and one parameter. */
static void declare(const char *function, enum kt_value_kind kind, u8 bytes)
{
	script_trace();
	types = types ?: kt_zalloc(1, sizeof(*types));
	*kt_vec_push(&types->prototypes) = (struct kt_prototype){
		synth_function(script.synth, function), types->values.n, .nr_args = 1,
	};
	for (int i = 0; i < 2; i++)
		*kt_vec_push(&types->values) = (struct kt_value_type){
			.kind = kind, .bytes = bytes,
		};
}

static void save_with_types(void)
{
	struct kt_source *source = synth_source(script.synth);

	kt_vec_push(&types->strings);
	kt_types_add(&source->trace, types);
	dump_save(source);
}

TEST(an_error_began_in_the_deepest_call_that_returned_it)
{
	for (int i = 0; i < 2; i++) {
		begin("mount");
		leaf("option", 1, -ENOENT);
		begin("fill");
		leaf("check", 1, (u32)-EINVAL);
		leaf("clean_up", 1, -EBUSY);
		end(-EINVAL);
		end(i ? 0 : -EINVAL);
	}
	script_save();
	EXPECT_STREQ("2,1,EINVAL,check,root;mount;fill;check 2,0,ENOENT,option,root;mount;option "
		     "2,0,EBUSY,clean_up,root;mount;fill;clean_up ", ERRORS(""));
	EXPECT_STREQ("2,0,ENOENT,option,root;mount;option ", ERRORS("=ENOENT"));
	EXPECT_STREQ("2,0,ENOENT,option,root;mount;option ", ERRORS("=-enoent"));
	EXPECT_STREQ("2,2,EINVAL,check,fill;check ", ERRORS("=22 --root fill"));
	EXPECT_HOLDS(dump_output("ktracedump --errors=EIO t.kt"), "among the rows returned EIO");
	EXPECT_REFUSED("ktracedump --errors=EWHAT t.kt", 2, "not 'EWHAT'");
	EXPECT_REFUSED("ktracedump --errors EIO t.kt", 2, "--errors=EIO");
}

TEST(a_call_that_changes_the_error_begins_another)
{
	begin("outer");
	begin("middle");
	leaf("inner", 1, -EIO);
	end(0);
	leaf("second", 1, -ENOMEM);
	end(-EIO);
	script_save();
	EXPECT_STREQ("1,1,EIO,outer,root;outer 1,0,EIO,inner,root;outer;middle;inner "
		     "1,0,ENOMEM,second,root;outer;second ", ERRORS(""));
}

TEST(an_interrupts_error_is_not_the_tasks)
{
	begin("task");
	script.in_irq = true;
	leaf("handler", 1, -EIO);
	script.in_irq = false;
	end(-EIO);
	script_save();
	EXPECT_HOLDS(ERRORS(""), "1,1,EIO,task,root;task ");
}

TEST(only_signed_integers_and_pointers_are_errors)
{
	declare("a_void", KT_VALUE_VOID, 8);
	declare("a_hash", KT_VALUE_UNSIGNED, 4);
	declare("a_mask", KT_VALUE_UNSIGNED, 8);
	declare("a_size", KT_VALUE_SIGNED, 8);
	declare("a_pointer", KT_VALUE_POINTER, 8);
	declare("an_int", KT_VALUE_SIGNED, 4);
	leaf("a_void", 1, -EIO);
	leaf("a_hash", 1, (u32)-EIO);
	leaf("a_mask", 1, -EIO);
	leaf("a_size", 1, (u32)-EIO);
	leaf("a_pointer", 1, -EIO);
	leaf("an_int", 1, 0x1234ffffffffLL);
	/* An unsigned long is an error only if a function with a surer type takes it for one. */
	begin("a_size");
	leaf("a_mask", 1, -ENOMEM);
	end(-ENOMEM);
	save_with_types();
	EXPECT_STREQ("1,1,EIO,a_pointer,root;a_pointer 1,1,EPERM,an_int,root;an_int "
		     "1,1,ENOMEM,a_mask,root;a_size;a_mask ", ERRORS(""));
}

TEST(the_last_failure_is_the_cause_unless_it_was_handed_the_error)
{
	struct kt_event *splice;

	declare("splice", KT_VALUE_POINTER, 8);
	begin("lookup");
	leaf("first_try", 1, -EIO);
	leaf("second_try", 1, -EIO);
	splice = hit("splice");
	splice->arg[0] = -EIO;
	open_as(splice, "splice", KT_EVENTF_WRAPPED);
	end(-EIO);
	end(-EIO);
	save_with_types();
	EXPECT_STREQ("1,1,EIO,second_try,root;lookup;second_try "
		     "1,0,EIO,first_try,root;lookup;first_try ", ERRORS(""));
}

TEST_HARNESS_MAIN
