// SPDX-License-Identifier: GPL-2.0-only
/* The key=value arguments of a command. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "kttest.h"

static bool key_listed(const char *list, const char *key)
{
	while (list && *list) {
		size_t len = strcspn(list, " ");

		if (len == strlen(key) && !strncmp(list, key, len))
			return true;
		list = skip_spaces(list + len);
	}
	return false;
}

static int number_parse(const char *text, u64 *number)
{
	return *text == '-' ? kstrtos64(text, 0, (s64 *)number) : kstrtou64(text, 0, number);
}

/* @args points into @text afterwards. */
int kttest_args_parse(struct kttest_args *args, const struct kttest_command *command, char *text)
{
	struct kttest_arg *arg;
	char *word;

	args->count = 0;
	while ((word = strsep(&text, " "))) {
		if (!*word)
			continue;
		if (args->count == KTTEST_MAX_ARGS)
			return kttest_refuse("more than %d arguments", KTTEST_MAX_ARGS);

		arg = &args->at[args->count++];
		arg->key = strsep(&word, "=");
		arg->word = word;
		if (!word)
			return kttest_refuse("%s lacks a value", arg->key);
		if (key_listed(command->words, arg->key))
			continue;
		if (!key_listed(command->numbers, arg->key))
			return kttest_refuse("%s takes no %s", command->name, arg->key);
		if (number_parse(word, &arg->number))
			return kttest_refuse("%s=%s is not a number", arg->key, word);
	}
	return 0;
}

static const struct kttest_arg *arg_find(const struct kttest_args *args, const char *key)
{
	unsigned int i;

	for (i = 0; i < args->count; i++) {
		if (!strcmp(args->at[i].key, key))
			return &args->at[i];
	}
	return NULL;
}

u64 kttest_number(const struct kttest_args *args, const char *key, u64 fallback)
{
	const struct kttest_arg *arg = arg_find(args, key);

	return arg ? arg->number : fallback;
}

const char *kttest_word(const struct kttest_args *args, const char *key, const char *fallback)
{
	const struct kttest_arg *arg = arg_find(args, key);

	return arg ? arg->word : fallback;
}
