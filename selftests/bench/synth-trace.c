// SPDX-License-Identifier: GPL-2.0-only
/* synth-trace FILE [RECORDS|crowd|mounts]: saves story_churn(), the named story, or story_new(). */
#include "lib/file/file.h"
#include "lib/story.h"

static struct kt_source *make_story(const char *which)
{
	u64 count;

	if (!which)
		return synth_source(story_new());
	if (!strcmp(which, "crowd"))
		return synth_source(story_crowd());
	if (!strcmp(which, "mounts"))
		return synth_source(story_mounts());
	return kt_parse_u64(which, &count) && count ? story_churn(count) : NULL;
}

int main(int argc, char **argv)
{
	struct kt_source *source = argc == 2 || argc == 3 ? make_story(argv[2]) : NULL;
	int err;

	if (!source) {
		kt_warn("usage: synth-trace FILE [RECORDS|crowd|mounts]");
		return 2;
	}
	err = kt_file_save(source, argv[1]);
	if (err)
		kt_warn("%s", kt_error());
	kt_source_close(source);
	return !!err;
}
