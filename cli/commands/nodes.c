/* prefer-power nodes: the nodes in the order in which a job would get them. */
#include <stdlib.h>
#include <string.h>

#include "cluster.h"
#include "nodes/print.h"
#include "output.h"

static int fail_partition(const struct pp_snapshot *snapshot, const char *name)
{
    char names[384] = "";
    for (size_t i = 0, length = 0; i < snapshot->partition_count && length < sizeof names; i++)
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                                   snapshot->partitions[i].name);
    return cli_usage("unknown partition '%s'; the partitions are: %s", name, names);
}

/* Marks the nodes of a comma list of partitions. */
static int mark_members(const struct pp_snapshot *snapshot, const char *list, bool *wanted)
{
    char *copy = strdup(list), *rest = copy;
    int status = copy ? CLI_OK : cli_fail("out of memory");
    for (char *name; status == CLI_OK && (name = strsep(&rest, ","));) {
        const struct pp_partition *partition = *name ? pp_snapshot_partition(snapshot, name) : NULL;
        if (!partition)
            status = fail_partition(snapshot, name);
        for (size_t i = 0; partition && i < snapshot->node_count; i++)
            wanted[i] |= partition->members[i];
    }
    free(copy);
    return status;
}

/* The caller frees ranking->nodes either way. */
static int rank(struct cli_ranking *ranking, const struct pp_snapshot *snapshot,
                const char *partitions)
{
    bool *wanted = calloc(snapshot->node_count + 1, sizeof *wanted);
    ranking->nodes = calloc(snapshot->node_count + 1, sizeof *ranking->nodes);
    int status = wanted && ranking->nodes ? CLI_OK : cli_fail("out of memory");
    if (status == CLI_OK && partitions)
        status = mark_members(snapshot, partitions, wanted);
    for (size_t i = 0; status == CLI_OK && i < snapshot->node_count; i++) {
        const struct pp_node *node = &snapshot->nodes[i];
        if (!partitions || wanted[i])
            ranking->nodes[ranking->count++] =
                (struct pp_ranked){node, pp_score_node(&ranking->profile, node, &ranking->share)};
    }
    if (status == CLI_OK)
        qsort(ranking->nodes, ranking->count, sizeof *ranking->nodes, pp_ranked_compare);
    free(wanted);
    return status;
}

static int list_nodes(const struct cli_arguments *arguments, const struct cli_cluster *cluster)
{
    bool whole = cli_flag(arguments, "exclusive");
    struct cli_ranking ranking = {.share = {.whole_node = whole, .names_size = whole}};
    if (cli_profile(arguments, &cluster->settings, &ranking.profile) != CLI_OK)
        return CLI_USAGE;
    ranking.profile = pp_profile_resolve(ranking.profile, &ranking.share);
    int status = rank(&ranking, cluster->snapshot, cli_value(arguments, "partition"));
    if (status == CLI_OK)
        status = cli_flag(arguments, "json") ? cli_nodes_print_json(&ranking)
                                             : cli_nodes_print_table(&ranking);
    free(ranking.nodes);
    return status;
}

static int run(const struct cli_arguments *arguments)
{
    struct cli_cluster cluster;
    int status = cli_cluster_load(&cluster);
    if (status == CLI_OK)
        status = list_nodes(arguments, &cluster);
    cli_cluster_clear(&cluster);
    return status;
}

const struct cli_command cli_command_nodes = {
    .name = "nodes",
    .summary = "List the nodes, strongest first",
    .options =
        {
            {"profile", "NAME", "Rank by this profile (default: weight)"},
            {"partition", "NAMES", "List only the nodes of these partitions"},
            {"exclusive", NULL, "Rank whole nodes, and not one core or one GPU of each"},
            {"json", NULL, "Print one object for each node"},
        },
    .examples = "  prefer-power nodes\n"
                "  prefer-power nodes --profile gpu-ai --partition gpu\n"
                "  prefer-power nodes --profile cpu --exclusive --json\n",
    .run = run,
};
