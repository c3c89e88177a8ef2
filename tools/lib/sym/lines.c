// SPDX-License-Identifier: GPL-2.0-only
#include "lib/sym/lines.h"

#include <elfutils/libdwfl.h>

#include "lib/base/map.h"

struct placed {
	size_t index;
	u64 address, bytes;
};

struct kt_lines {
	char *path;
	KT_VEC(struct placed) sections;
	bool opened;
	Dwfl *dwfl;
	Dwfl_Module *module;		/* NULL if the file could not be read */
	struct kt_map addresses;
	KT_VEC(const char *) answers;	/* for each of @addresses */
	struct kt_dict texts;
};

struct kt_lines *kt_lines_new(const char *path)
{
	struct kt_lines *lines = kt_zalloc(1, sizeof(*lines));

	lines->path = kt_strdup(path);
	return lines;
}

void kt_lines_free(struct kt_lines *lines)
{
	if (!lines)
		return;
	kt_dict_free(&lines->texts);
	free(lines->answers.at);
	kt_map_free(&lines->addresses);
	dwfl_end(lines->dwfl);
	free(lines->sections.at);
	free(lines->path);
	free(lines);
}

void kt_lines_place(struct kt_lines *lines, size_t index, u64 address, u64 bytes)
{
	*kt_vec_push(&lines->sections) = (struct placed){ index, address, bytes };
}

/* Only the file whose build id was checked is read, and nothing is fetched. */
static int no_other_file(Dwfl_Module *module __maybe_unused, void **data __maybe_unused,
			 const char *name __maybe_unused, Dwarf_Addr base __maybe_unused,
			 const char *file __maybe_unused, const char *link __maybe_unused,
			 GElf_Word crc __maybe_unused, char **found __maybe_unused)
{
	return -1;
}

/* libdwfl lays out a module's sections, and applies the relocations of its debug information. */
static void open_file(struct kt_lines *lines)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = no_other_file,
		.section_address = dwfl_offline_section_address,
	};
	Dwarf_Addr bias;

	lines->opened = true;
	lines->dwfl = dwfl_begin(&callbacks);
	lines->module = dwfl_report_offline(lines->dwfl, "", lines->path, -1);
	if (lines->module && !dwfl_report_end(lines->dwfl, NULL, NULL) &&
	    dwfl_module_getdwarf(lines->module, &bias))
		return;
	kt_warn("cannot read source lines from %s: %s", lines->path, dwfl_errmsg(-1));
	lines->module = NULL;
}

static Dwfl_Line *find_line(struct kt_lines *lines, u64 address)
{
	kt_vec_each(section, &lines->sections) {
		u64 offset = address - section->address;
		GElf_Shdr header;
		GElf_Addr bias;
		Elf *elf;

		if (offset >= section->bytes)
			continue;
		elf = dwfl_module_getelf(lines->module, &bias);
		if (gelf_getshdr(elf_getscn(elf, section->index), &header))
			return dwfl_module_getsrc(lines->module, bias + header.sh_addr + offset);
	}
	return NULL;
}

/* Drops the folder that the kernel was built in, which is of no use to a reader. */
static const char *shorten(const char *file, const char *build_folder)
{
	size_t bytes = build_folder ? strlen(build_folder) : 0;

	if (bytes && !strncmp(file, build_folder, bytes) && file[bytes] == '/')
		file += bytes + 1;
	while (!strncmp(file, "./", 2))
		file += 2;
	return file;
}

static const char *describe(struct kt_lines *lines, u64 address)
{
	Dwfl_Line *line = lines->module ? find_line(lines, address) : NULL;
	const char *file;
	int number = 0;
	char *text;
	u32 id;

	file = line ? dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) : NULL;
	if (!file || !number)
		return NULL;
	text = kt_format("%s:%d", shorten(file, dwfl_line_comp_dir(line)), number);
	id = kt_dict_add(&lines->texts, text, strlen(text));
	free(text);
	return lines->texts.keys.at[id].data;
}

const char *kt_lines_find(struct kt_lines *lines, u64 address)
{
	u32 id = kt_map_add(&lines->addresses, address, 0);

	if (!lines->opened)
		open_file(lines);
	if (id == lines->answers.n)
		*kt_vec_push(&lines->answers) = describe(lines, address);
	return lines->answers.at[id];
}
