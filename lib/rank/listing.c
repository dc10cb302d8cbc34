#include "rank/listing.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"

static int check_name(const struct pp_snapshot *snapshot, const char *name, size_t length,
                      struct pp_error *error)
{
    for (size_t i = 0; i < snapshot->partition_count; i++)
        if (pp_list_has_span(snapshot->partitions[i].name, name, length))
            return 0;
    pp_error_set(error, "unknown partition '%.*s'; the partitions are:", (int)MIN(length, 64U),
                 name);
    for (size_t i = 0; error && i < snapshot->partition_count; i++)
        pp_error_set(error, "%s%s %s", error->text, i ? "," : "", snapshot->partitions[i].name);
    return -1;
}

int pp_listing_check(const struct pp_snapshot *snapshot, const char *partitions,
                     struct pp_error *error)
{
    while (partitions) {
        size_t length = strcspn(partitions, ",");
        if (check_name(snapshot, partitions, length, error))
            return -1;
        partitions = partitions[length] ? partitions + length + 1 : NULL;
    }
    return 0;
}

static bool is_listed(const struct pp_snapshot *snapshot, const char *partitions, size_t node)
{
    for (size_t i = 0; partitions && i < snapshot->partition_count; i++) {
        const struct pp_partition *partition = &snapshot->partitions[i];
        if (partition->members[node] && pp_list_has(partitions, partition->name))
            return true;
    }
    return !partitions;
}

struct pp_ranked *pp_listing_make(const struct pp_snapshot *snapshot, const char *partitions,
                                  const struct pp_profile *profile, const struct pp_share *share,
                                  size_t *count)
{
    *count = 0;
    struct pp_ranked *nodes = calloc(snapshot->node_count + 1, sizeof *nodes);
    if (!nodes)
        return NULL;
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const struct pp_node *node = &snapshot->nodes[i];
        if (is_listed(snapshot, partitions, i))
            nodes[(*count)++] = (struct pp_ranked){node, pp_score_node(profile, node, share)};
    }
    qsort(nodes, *count, sizeof *nodes, pp_ranked_compare);
    return nodes;
}
