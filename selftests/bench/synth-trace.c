// SPDX-License-Identifier: GPL-2.0-only
/* synth-trace FILE [RECORDS]: saves story_churn() of that many records, or else story_new(). */
#include "lib/file/file.h"
#include "lib/story.h"

int main(int argc, char **argv)
{
	struct kt_source *source;
	u64 count = 0;
	int err;

	if (argc != 2 && (argc != 3 || !kt_parse_u64(argv[2], &count))) {
		kt_warn("usage: synth-trace FILE [RECORDS]");
		return 2;
	}
	source = count ? story_churn(count) : synth_source(story_new());
	err = kt_file_save(source, argv[1]);
	if (err)
		kt_warn("%s", kt_error());
	kt_source_close(source);
	return !!err;
}
