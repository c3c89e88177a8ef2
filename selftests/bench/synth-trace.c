// SPDX-License-Identifier: GPL-2.0-only
/* synth-trace FILE [RECORDS|crowd]: saves story_churn(), story_crowd(), or else story_new(). */
#include "lib/file/file.h"
#include "lib/story.h"

int main(int argc, char **argv)
{
	bool crowd = argc == 3 && !strcmp(argv[2], "crowd");
	struct kt_source *source;
	u64 count = 0;
	int err;

	if (argc != 2 && !crowd && (argc != 3 || !kt_parse_u64(argv[2], &count))) {
		kt_warn("usage: synth-trace FILE [RECORDS|crowd]");
		return 2;
	}
	source = count ? story_churn(count) : synth_source(crowd ? story_crowd() : story_new());
	err = kt_file_save(source, argv[1]);
	if (err)
		kt_warn("%s", kt_error());
	kt_source_close(source);
	return !!err;
}
