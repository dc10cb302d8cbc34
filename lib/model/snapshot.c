#include "model/snapshot.h"

#include <string.h>

#include "base/macros.h"
#include "base/text.h"

const struct pp_partition *pp_snapshot_partition(const struct pp_snapshot *snapshot,
                                                 const char *name)
{
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct pp_partition *partition = &snapshot->partitions[i];
        if (pp_text_empty(name) ? partition->is_default : strcmp(partition->name, name) == 0)
            return partition;
    }
    return NULL;
}

bool pp_snapshot_in_partitions(const struct pp_snapshot *snapshot, const char *partitions,
                               size_t node)
{
    for (size_t i = 0; partitions && i < snapshot->partition_count; i++) {
        const struct pp_partition *partition = &snapshot->partitions[i];
        if (partition->members[node] && pp_list_has(partitions, partition->name))
            return true;
    }
    return !partitions;
}

const struct pp_node *pp_snapshot_node(const struct pp_snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->node_count; i++)
        if (strcmp(snapshot->nodes[i].name, name) == 0)
            return &snapshot->nodes[i];
    return NULL;
}

uint32_t pp_cpus_per_core(const struct pp_kind *kind)
{
    return MAX(kind->cpus / MAX(kind->cores, 1U), 1U);
}

bool pp_node_idle(const struct pp_node *node)
{
    return node->state == PP_NODE_UP && node->used_cpus == 0;
}

uint32_t pp_node_free_cores(const struct pp_node *node)
{
    const struct pp_kind *kind = node->kind;
    if (node->used_cpus >= kind->cpus)
        return 0;
    return (uint32_t)((uint64_t)(kind->cpus - node->used_cpus) * kind->cores / kind->cpus);
}

uint64_t pp_node_free_gres(const struct pp_node *node, const char *name, const char *type)
{
    uint64_t total = pp_gres_count(&node->kind->gres, name, type);
    uint64_t used = pp_gres_count(node->used_gres, name, type);
    return total - MIN(used, total);
}

bool pp_node_consumes_gres(const struct pp_node *node, const char *name)
{
    const struct pp_gres_list *list = &node->kind->gres;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].no_consume && strcmp(list->items[i].name, name) == 0)
            return false;
    return true;
}

bool pp_node_running(const struct pp_node *node)
{
    return node->state != PP_NODE_DOWN && node->state != PP_NODE_NOT_RESPONDING &&
           node->state != PP_NODE_POWERED_DOWN && node->state != PP_NODE_REBOOTING;
}

const char *pp_node_state_name(const struct pp_node *node)
{
    static const char *const names[] = {
        [PP_NODE_DOWN] = "down",
        [PP_NODE_DRAINED] = "drained",
        [PP_NODE_NOT_RESPONDING] = "not-responding",
        [PP_NODE_COMPLETING] = "completing",
        [PP_NODE_MAINTENANCE] = "maintenance",
        [PP_NODE_PLANNED] = "planned",
        [PP_NODE_BLOCKED] = "blocked",
        [PP_NODE_POWERED_DOWN] = "powered-down",
        [PP_NODE_REBOOTING] = "rebooting",
    };
    if (node->state != PP_NODE_UP)
        return names[node->state];
    if (node->used_cpus == 0)
        return node->reserved ? "reserved" : "idle";
    return node->used_cpus < node->kind->cpus ? "mixed" : "allocated";
}
