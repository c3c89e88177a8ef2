// SPDX-License-Identifier: GPL-2.0-only
/*
 * objdump -d --no-show-raw-insn ELF | wrap-rule ELF KALLSYMS gcc|clang
 *
 * Prints a line for each function that has an ftrace hook, with tabs between: its address, its
 * name, the wrap rule's verdict, and any instruction that reaches into its caller's frame.
 * The verdict comes from BTF, and the instruction from the code and its unwind tables alone.
 */
#include <bpf/btf.h>
#include <stdio.h>

#include "frames.h"
#include "lib/list/wrap_rule.h"

#define MAX_KALLSYMS_BYTES	(512 << 20)
#define MAX_HOOK_OFFSET		4

struct checker {
	struct kt_symtab symtab;
	const struct kt_image *image;
	struct frames *frames;
	enum kt_arch arch;
	u8 *verdicts;
	bool *hooked;		/* by symbol */
	char **evidence;	/* the same */
	char *frame_register;	/* see follow_frame_register(); from malloc(), or NULL */
	KT_VEC(struct jump { size_t from; size_t to; }) jumps;
};

/* Finds an operand such as "0x18(%rsp,%rax,8)". */
static struct frame x86_operand(const char *text)
{
	const char *sp = strstr(text, "(%rsp"), *at = sp ?: strstr(text, "(%rbp");

	if (!at)
		return (struct frame){};
	while (!strchr(" ,*:", at[-1]))
		at--;
	return (struct frame){ sp ? BASE_STACK_POINTER : BASE_FRAME_POINTER, strtoll(at, NULL, 16) };
}

/*
 * Finds a load from "[sp, #24]", or an address such as that of "add x0, sp, #0x18". Unwind
 * tables may lag behind a prologue, so its stores and its frame pointer are passed over.
 */
static struct frame arm64_operand(const char *text)
{
	bool load = !strncmp(text, "ld", 2);
	const char *sp = strstr(text, load ? "[sp" : ", sp, #");
	const char *at = sp ?: strstr(text, load ? "[x29" : ", x29, #");

	if (!at || (!load && (strncmp(text, "add\tx", 5) || !strncmp(text, "add\tx29", 7))))
		return (struct frame){};
	at += strcspn(at, "#]");
	return (struct frame){
		sp ? BASE_STACK_POINTER : BASE_FRAME_POINTER, *at == '#' ? strtoll(at + 1, NULL, 0) : 0,
	};
}

static const struct kt_symbol *function_at(struct checker *checker, u64 address)
{
	const struct kt_symbol *sym = kt_symtab_find(&checker->symtab, address, KT_TIME_NOW);

	return sym && sym->image == checker->image ? sym : NULL;
}

static void note_jump(struct checker *checker, u64 address, const char *text)
{
	const struct kt_symbol *from = function_at(checker, address), *symbols = checker->image->symbols;
	const struct kt_symbol *to = function_at(checker, strtoull(text + strcspn(text, " \t"), NULL, 16));

	if (from && to && from != to)
		*kt_vec_push(&checker->jumps) = (struct jump){ from - symbols, to - symbols };
}

static void note_hook(struct checker *checker, u64 address)
{
	const struct kt_symbol *sym = function_at(checker, address);

	if (sym && address - sym->address <= MAX_HOOK_OFFSET)
		checker->hooked[sym - checker->image->symbols] = true;
}

static void note_evidence(struct checker *checker, u64 address, const char *text)
{
	const struct kt_symbol *sym = function_at(checker, address);

	if (sym && !checker->evidence[sym - checker->image->symbols])
		checker->evidence[sym - checker->image->symbols] = kt_format("%llx %s", address, text);
}

/*
 * Before GCC aligns the stack on x86-64, it points %r10 or %r13 at the caller's frame. It saves
 * that register, and copies the return address from below it. Any other use, until the register
 * is overwritten or the code jumps away, is for the sake of arguments.
 */
static void follow_frame_register(struct checker *checker, u64 address, const char *text)
{
	const char *use = strstr(text, checker->frame_register);
	bool pushes = !strncmp(text, "push", 4);

	if (use ? pushes && (use[-1] == ' ' || strstr(text, " -0x8(")) : strncmp(text, "jmp", 3))
		return;
	/* It is overwritten if it is the last operand, even in "xor %r10d,%r10d". */
	if (use && (pushes || strchr(use, ')') ||
		    (strchr(use, ',') && !strstr(use + 1, checker->frame_register))))
		note_evidence(checker, address, text);
	free(checker->frame_register);
	checker->frame_register = NULL;
}

static void read_instruction(struct checker *checker, u64 address, const char *text)
{
	bool arm64 = checker->arch == KT_ARCH_ARM64;
	struct frame operand = arm64 ? arm64_operand(text) : x86_operand(text), frame;
	const char *target = strrchr(text, ',');

	if (arm64 ? text[0] == 'b' && (text[1] == '\t' || text[1] == '.') : text[0] == 'j')
		note_jump(checker, address, text);
	if (!strncmp(text, "nop", 3) || !strncmp(text, "call", 4))
		note_hook(checker, address);
	if (checker->frame_register)
		follow_frame_register(checker, address, text);
	if (!operand.base || operand.offset < 0)
		return;
	frame = frames_at(checker->frames, address);
	if (frame.base != operand.base || operand.offset < frame.offset)
		return;
	if (!strncmp(text, "lea", 3) && operand.offset == frame.offset && frame.offset <= 16 &&
	    operand.base == BASE_STACK_POINTER && (!strcmp(target, ",%r10") || !strcmp(target, ",%r13")))
		checker->frame_register = kt_strdup(target + 1);
	else
		note_evidence(checker, address, text);
}

/*
 * A function's arguments can also be read by its cold part, or by one that it ends by jumping
 * to. A variadic function looks above its frame whether or not it was given anything there.
 */
static void follow_jumps(struct checker *checker)
{
	for (bool changed = true; changed;) {
		changed = false;
		kt_vec_each(jump, &checker->jumps) {
			if (checker->evidence[jump->from] || !checker->evidence[jump->to] ||
			    checker->verdicts[jump->to] == KT_VERDICT_VARIADIC)
				continue;
			checker->evidence[jump->from] = checker->evidence[jump->to];
			changed = true;
		}
	}
}

static int judge(struct checker *checker, const char *elf, const char *symbols, bool clang)
{
	struct kt_wrap_rule rule = { .symtab = &checker->symtab, .arch = checker->arch };
	struct btf *btf = btf__parse_elf(elf, NULL);
	size_t bytes;
	char *text;
	int err;

	if (!btf)
		return kt_fail(ENODATA, "%s has no BTF", elf);
	err = kt_read_file(symbols, MAX_KALLSYMS_BYTES, &text, &bytes) ?:
	      kt_symtab_add_kallsyms(&checker->symtab, text, bytes);
	if (err)
		return err;
	if (clang)
		kt_wrap_rule_set_clang(&rule, text);
	checker->image = kt_symtab_image(&checker->symtab, KT_CORE_NAME);
	checker->verdicts = kt_wrap_rule_judge(&rule, checker->image, btf);
	checker->hooked = kt_zalloc(checker->image->nr_symbols, sizeof(bool));
	checker->evidence = kt_zalloc(checker->image->nr_symbols, sizeof(char *));
	return 0;
}

int main(int argc, char **argv)
{
	static struct checker checker;
	char line[1024], *text;

	kt_set_error("give an ELF file, its symbols, and gcc or clang");
	if (argc != 4 || frames_open(argv[1], &checker.frames, &checker.arch) ||
	    judge(&checker, argv[1], argv[2], !strcmp(argv[3], "clang"))) {
		kt_warn("%s", kt_error());
		return EXIT_FAILURE;
	}
	while (fgets(line, sizeof(line), stdin)) {
		u64 address = strtoull(line, &text, 16);

		*strchrnul(text, '\n') = '\0';
		if (text[0] == ':' && text[1] == '\t')
			read_instruction(&checker, address, text + 2);
	}
	follow_jumps(&checker);
	for (size_t i = 0; i < checker.image->nr_symbols; i++) {
		const struct kt_symbol *sym = &checker.image->symbols[i];
		size_t first = (function_at(&checker, sym->address) ?: sym) - checker.image->symbols;

		if (checker.hooked[first])
			printf("%llx\t%s\t%s\t%s\n", sym->address, sym->name,
			       kt_wrap_verdict_text(checker.verdicts[i]), checker.evidence[first] ?: "");
	}
	return 0;
}
