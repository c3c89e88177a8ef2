// SPDX-License-Identifier: GPL-2.0-only
/*
 * bpf-loop filter|fentry ROUNDS: spends its time in a BPF program of several pages, and says
 * when that is loaded. It is a socket filter, or a trampoline calls it from getpgid().
 */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LENGTH	4000

static struct bpf_insn code[LENGTH];

static int run_filter(long rounds)
{
	int fd = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, "long_filter", "GPL", code, LENGTH, NULL);
	char packet[64] = {};
	struct bpf_test_run_opts test = {
		.sz = sizeof(test), .data_in = packet, .data_size_in = sizeof(packet), .repeat = 100,
	};

	if (fd < 0)
		return fd;
	puts("loaded");
	while (rounds-- > 0)
		if (bpf_prog_test_run_opts(fd, &test))
			return -1;
	return close(fd);
}

/* The hook lasts until the process ends. */
static int run_fentry(long rounds)
{
	struct bpf_prog_load_opts options = {
		.sz = sizeof(options), .expected_attach_type = BPF_TRACE_FENTRY,
	};
	struct btf *btf = btf__load_vmlinux_btf();
	int fd;

	if (!btf)
		return -1;
	options.attach_btf_id = btf__find_by_name_kind(btf, "find_task_by_vpid", BTF_KIND_FUNC);
	btf__free(btf);
	fd = bpf_prog_load(BPF_PROG_TYPE_TRACING, "long_fentry", "GPL", code, LENGTH, &options);
	if (fd < 0 || bpf_raw_tracepoint_open(NULL, fd) < 0)
		return -1;
	puts("loaded");
	for (pid_t self = getpid(); rounds > 0; rounds--)
		getpgid(self);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	for (int i = 0; i < LENGTH - 2; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1000 + i };
	code[LENGTH - 2] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV | BPF_K };
	code[LENGTH - 1] = (struct bpf_insn){ .code = BPF_JMP | BPF_EXIT };

	setlinebuf(stdout);
	if ((strcmp(argv[1], "filter") ? run_fentry : run_filter)(strtol(argv[2], NULL, 10)) < 0) {
		perror("bpf-loop");
		return 1;
	}
	return 0;
}
