// SPDX-License-Identifier: GPL-2.0-only
#include "spec.h"

#include <ctype.h>

#define EVERY_PIC	(-1)
#define MODE_FLAGS	(KT_EVENT_NO_USER | KT_EVENT_NO_KERNEL)

/* A token of the form name[N][=value]. */
struct attribute {
	char name[32];
	long pic;
	const char *value;	/* NULL without "=" */
};

/* Without a value, only these names are attributes; any other word is an event. */
static const struct known_attribute {
	const char *name;
	const char *field;	/* as Linux calls it; NULL for a mode */
} known_attributes[] = {
	{ "sys", NULL },
	{ "nouser", NULL },
	{ "anythr", "any" },
	{ "cmask", "cmask" },
	{ "edge", "edge" },
	{ "emask", "umask" },
	{ "inv", "inv" },
	{ "pc", "pc" },
	{ "umask", "umask" },
};

static const struct known_attribute *find_known(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_attributes); i++)
		if (!strcmp(known_attributes[i].name, name))
			return &known_attributes[i];
	return NULL;
}

/* Whether @token has an attribute's form, as picN=event does too. */
static bool split_attribute(const char *token, struct attribute *attr)
{
	size_t end = strcspn(token, "=/:"), len = end;

	if (token[end] && token[end] != '=')
		return false;
	while (len && isdigit((unsigned char)token[len - 1]))
		len--;
	if (!len || len >= sizeof(attr->name))
		return false;
	memcpy(attr->name, token, len);
	attr->name[len] = '\0';
	attr->pic = len < end ? strtol(token + len, NULL, 10) : EVERY_PIC;
	attr->value = token[end] ? token + end + 1 : NULL;
	return attr->value || find_known(attr->name);
}

static struct pic *find_pic(struct spec *spec, long number)
{
	for (u32 i = 0; i < spec->nr_pics; i++)
		if (spec->pics[i].number == number)
			return &spec->pics[i];
	return NULL;
}

static int add_pic(struct spec *spec, long number, const char *name)
{
	struct pic pic = { .number = (u32)number };
	u32 at;
	int err;

	if (number >= MAX_PICS)
		return kt_fail(EINVAL, "too many counters: they are numbered from pic0 to pic%d",
			       MAX_PICS - 1);
	if (find_pic(spec, number))
		return kt_fail(EINVAL, "pic%ld is given two events", number);
	if (!*name)
		return kt_fail(EINVAL, "pic%ld= needs an event", number);
	err = kt_perf_event_parse(name, &pic.event);
	if (err)
		return err;
	if (isdigit((unsigned char)*name) && !pic.event.term[0].codes[0].config)
		return kt_fail(EINVAL, "raw event %s must be from 1 to 2^64 - 1", name);
	for (u32 i = 0; i < pic.event.nr_terms && !pic.event.names_modes; i++)
		pic.event.term[i].flags |= KT_EVENT_NO_KERNEL;

	for (at = spec->nr_pics++; at && spec->pics[at - 1].number > number; at--)
		spec->pics[at] = spec->pics[at - 1];
	spec->pics[at] = pic;
	return 0;
}

static int take_event(struct spec *spec, const char *token)
{
	struct attribute attr;

	if (!*token)
		return kt_fail(EINVAL, "an event is missing before a comma");
	if (!split_attribute(token, &attr))
		return add_pic(spec, spec->nr_pics ? spec->pics[spec->nr_pics - 1].number + 1 : 0,
			       token);
	if (strcmp(attr.name, "pic"))
		return 0;
	if (attr.pic == EVERY_PIC)
		return kt_fail(EINVAL, "'%s' lacks a counter number, as in pic0=", token);
	return add_pic(spec, attr.pic, attr.value);
}

static int parse_value(const struct attribute *attr, u64 *value)
{
	char *end;

	*value = 1;
	if (!attr->value)
		return 0;
	errno = 0;
	*value = strtoull(attr->value, &end, 0);
	if (!isdigit((unsigned char)*attr->value) || *end || errno)
		return kt_fail(EINVAL, "%s needs a decimal, octal or hexadecimal value, not '%s'",
			       attr->name, attr->value);
	return 0;
}

static int set_attribute(struct kt_perf_event *event, const char *name, u64 value)
{
	const struct known_attribute *known = find_known(name);

	if (!strcmp(name, "sys"))
		event->flags &= ~KT_EVENT_NO_KERNEL;
	else if (!strcmp(name, "nouser"))
		event->flags |= KT_EVENT_NO_USER;
	else
		return kt_perf_event_set_field(event, known ? known->field : name, value);
	return 0;
}

static int take_attribute(struct spec *spec, const char *token)
{
	struct attribute attr;
	u64 value;
	int err;

	if (!split_attribute(token, &attr) || !strcmp(attr.name, "pic"))
		return 0;
	if (attr.pic != EVERY_PIC && !find_pic(spec, attr.pic))
		return kt_fail(EINVAL, "'%s' is for pic%ld, which has no event", token, attr.pic);
	err = parse_value(&attr, &value);
	for (struct pic *pic = spec->pics; pic < spec->pics + spec->nr_pics; pic++)
		if (attr.pic == EVERY_PIC || attr.pic == pic->number)
			for (u32 i = 0; i < pic->event.nr_terms && !err; i++)
				err = set_attribute(&pic->event.term[i], attr.name, value);
	return err;
}

/* The grammar allows a comma at the end. */
static int each_token(struct spec *spec, int (*take)(struct spec *spec, const char *token))
{
	int err = 0;

	for (const char *rest = spec->text; *rest && !err;) {
		size_t len = kt_perf_name_length(rest);
		char *token = kt_format("%.*s", (int)len, rest);

		err = take(spec, token);
		free(token);
		rest += len + !!rest[len];
	}
	return err;
}

int spec_parse(const char *text, struct spec *spec)
{
	int err;

	spec->text = text;
	spec->nr_pics = 0;
	/* This takes two passes, since an attribute may stand before its event. */
	err = each_token(spec, take_event);
	if (err)
		return err;
	if (!spec->nr_pics)
		return kt_fail(EINVAL, "it names no event");
	err = each_token(spec, take_attribute);
	if (err)
		return err;
	for (struct pic *pic = spec->pics; pic < spec->pics + spec->nr_pics; pic++)
		if ((pic->event.term[0].flags & MODE_FLAGS) == MODE_FLAGS)
			return kt_fail(EINVAL, "nouser leaves pic%u nothing to count: add sys%u",
				       pic->number, pic->number);
	return 0;
}
