// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the tracepoints of a plan connected. A point names one by its iterator function,
 * because that is in kallsyms on every kernel, and has a prototype.
 */
#include <linux/hashtable.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "sources/events.h"

struct connection {
	struct hlist_node link;
	struct tracepoint *tracepoint;
	unsigned long ip;
	bool wanted;			/* during a detach */
};

/* A loaded module that has tracepoints. */
struct provider {
	struct list_head link;
	struct module *mod;
};

struct search {
	unsigned long iterator;
	struct tracepoint *found;
};

/* A module's tracepoints must be let go before the tracer hears that it is leaving. */
static DEFINE_MUTEX(lock);
static DEFINE_HASHTABLE(connections, 8);
static LIST_HEAD(providers);

static void match(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if ((unsigned long)tracepoint->iterator == search->iterator)
		search->found = tracepoint;
}

static struct tracepoint *find_tracepoint(const struct kt_site *site)
{
	struct search search = { .iterator = site->point.address };
	const struct provider *provider;

	cond_resched();
	for_each_kernel_tracepoint(match, &search);
	list_for_each_entry(provider, &providers, link)
		for (u32 i = 0; i < provider->mod->num_tracepoints; i++)
			match(tracepoint_ptr_deref(&provider->mod->tracepoints_ptrs[i]), &search);
	return search.found;
}

static struct connection *find_connection(const struct kt_site *site)
{
	struct connection *connection;

	hash_for_each_possible(connections, connection, link, site->ip)
		if (connection->ip == site->ip)
			return connection;
	return NULL;
}

void kt_events_check(struct kt_site *sites, u32 count)
{
	mutex_lock(&lock);
	for (; count--; sites++) {
		struct tracepoint *tracepoint;

		if (!kt_site_listed(sites) || !kt_site_is_event(sites) || find_connection(sites))
			continue;
		tracepoint = find_tracepoint(sites);
		if (!tracepoint)
			sites->point.state = KT_POINT_NO_TRACEPOINT;
		else if (!kt_event_can_connect(tracepoint))
			sites->point.state = KT_POINT_NO_STUB;
	}
	mutex_unlock(&lock);
}

/* A tracepoint that is not found is calibration's, or that of a module on its way out. */
static int connect(const struct kt_site *site)
{
	struct tracepoint *tracepoint = find_tracepoint(site);
	struct connection *connection;
	int err;

	if (!tracepoint)
		return 0;
	connection = kmalloc(sizeof(*connection), GFP_KERNEL);
	if (!connection)
		return -ENOMEM;
	*connection = (struct connection){ .tracepoint = tracepoint, .ip = site->ip };
	err = kt_event_connect(tracepoint, site->ip);
	if (err)
		kfree(connection);
	else
		hash_add(connections, &connection->link, connection->ip);
	return err;
}

/* The handler may still be running, but it needs nothing of this. */
static void disconnect(struct connection *connection)
{
	kt_event_disconnect(connection->tracepoint, connection->ip);
	hash_del(&connection->link);
	kfree(connection);
}

static int events_attach(const struct kt_plan *plan)
{
	const struct kt_site *site;
	int err = 0;

	mutex_lock(&lock);
	kt_for_each_site(site, plan)
		if (!err && kt_site_is_event(site) && !find_connection(site))
			err = connect(site);
	mutex_unlock(&lock);
	return err;
}

static void disconnect_unwanted(const struct kt_plan *plan)
{
	struct connection *connection;
	const struct kt_site *site;
	struct hlist_node *next;
	bool any = false;
	int i;

	kt_for_each_site(site, plan) {
		connection = kt_site_is_event(site) ? find_connection(site) : NULL;
		if (connection)
			connection->wanted = true;
	}
	hash_for_each_safe(connections, i, next, connection, link) {
		any |= !connection->wanted;
		if (connection->wanted)
			connection->wanted = false;
		else
			disconnect(connection);
	}
	/* A task may be asleep in another tracer's probe, with our handler still to come. */
	if (any)
		tracepoint_synchronize_unregister();
}

static void events_detach(const struct kt_plan *plan)
{
	mutex_lock(&lock);
	if (!hash_empty(connections))
		disconnect_unwanted(plan);
	mutex_unlock(&lock);
}

const struct kt_source kt_event_source = {
	.attach	= events_attach,
	.detach	= events_detach,
};

/* If this fails, the module loads all the same, but its tracepoints cannot be traced. */
static void add_provider(struct module *mod)
{
	struct provider *provider = kmalloc(sizeof(*provider), GFP_KERNEL);

	if (!provider)
		return;
	provider->mod = mod;
	list_add(&provider->link, &providers);
}

static void remove_provider(struct module *mod)
{
	struct connection *connection;
	struct provider *provider;
	struct hlist_node *next;
	int i;

	hash_for_each_safe(connections, i, next, connection, link)
		if (within_module(connection->ip, mod))
			disconnect(connection);
	list_for_each_entry(provider, &providers, link) {
		if (provider->mod == mod) {
			list_del(&provider->link);
			kfree(provider);
			break;
		}
	}
}

/* Registering this tells it of the modules that are there, and unregistering that they go. */
static int provider_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct tp_module *changed = data;

	mutex_lock(&lock);
	if (state == MODULE_STATE_COMING)
		add_provider(changed->mod);
	else if (state == MODULE_STATE_GOING)
		remove_provider(changed->mod);
	mutex_unlock(&lock);
	return NOTIFY_OK;
}

static struct notifier_block provider_notifier = { .notifier_call = provider_changed };

int kt_events_init(void)
{
	return register_tracepoint_module_notifier(&provider_notifier);
}

void kt_events_exit(void)
{
	unregister_tracepoint_module_notifier(&provider_notifier);
}
