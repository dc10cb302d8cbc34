/* Takes a snapshot from the controller. */
#pragma once

#include "model/request.h"
#include "model/settings.h"
#include "model/snapshot.h"

/* Two RPCs: nodes and partitions. Every node has its power. The settings must outlive it. */
struct pp_snapshot *pp_snapshot_load(const struct pp_settings *settings, struct pp_error *error);

/* The same for one node and no partitions, in one small RPC. Fails when there is no such node. */
struct pp_snapshot *pp_snapshot_load_node(const char *name, const struct pp_settings *settings,
                                          struct pp_error *error);

/* One RPC: the nodes' states and what is in use on them, with no power and no partitions. */
struct pp_snapshot *pp_snapshot_load_use(struct pp_error *error);

/* A loaded node's Extra field, or NULL. */
const char *pp_snapshot_extra(const struct pp_snapshot *snapshot, const struct pp_node *node);

/* Whether the partition is sure to let this user's job start. A default account or QOS is unknown.
 */
bool pp_partition_admits(const struct pp_snapshot *snapshot, const struct pp_partition *partition,
                         const struct pp_request *request);

/* Whether the partitions, and with them slurm.conf, are as they were at that time. A tiny RPC. */
int pp_slurm_unchanged_since(time_t partitions_read, bool *unchanged, struct pp_error *error);

/* One more RPC each. */
int pp_snapshot_load_reservations(struct pp_snapshot *snapshot, struct pp_error *error);
int pp_snapshot_load_switches(struct pp_snapshot *snapshot, struct pp_error *error);

/* Sets `hidden`, without an RPC. pack_all_node leaves out future and some sleeping cloud nodes. */
int pp_snapshot_find_hidden(struct pp_snapshot *snapshot, struct pp_error *error);

void pp_snapshot_destroy(struct pp_snapshot *snapshot);
