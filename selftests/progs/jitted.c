// SPDX-License-Identifier: GPL-2.0-only
/*
 * jitted ROUNDS: a stand-in for a JIT compiler. It spends its time in a loop that it has put in
 * anonymous memory, and calls that "compiled loop" in /tmp/perf-PID.map.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STEPS	60000

/* Makes a frame, as compilers that write such maps do, and counts its argument down to zero. */
#ifdef __x86_64__
static const unsigned char loop[] = {
	0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3,
};
#else
static const unsigned int loop[] = {
	0xa9bf7bfd, 0x910003fd, 0xf1000400, 0x54ffffe1, 0xa8c17bfd, 0xd65f03c0,
};
#endif

int main(int argc, char **argv)
{
	char *code = mmap(NULL, sizeof(loop), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = argc == 2 ? fopen(path, "we") : NULL;
	if (code == MAP_FAILED || !map)
		return 1;
	memcpy(code, loop, sizeof(loop));
	__builtin___clear_cache(code, code + sizeof(loop));
	fprintf(map, "%lx %zx compiled loop\n", (unsigned long)code, sizeof(loop));
	fclose(map);

	for (long rounds = strtol(argv[1], NULL, 10); rounds > 0; rounds--)
		((void (*)(long))code)(STEPS);
	return 0;
}
