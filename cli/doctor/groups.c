#include "doctor/groups.h"

#include <stdlib.h>
#include <string.h>

struct remark {
    const char *node;
    struct pp_error message;
};

static int compare_remarks(const void *a, const void *b)
{
    return strcmp(((const struct remark *)a)->message.text,
                  ((const struct remark *)b)->message.text);
}

size_t cli_find_groups(struct cli_findings *findings, const struct pp_snapshot *snapshot,
                       const struct cli_node_check *check, const void *context)
{
    struct remark *remarks = cli_doctor_allocate(snapshot->node_count, sizeof *remarks);
    const char **names = cli_doctor_allocate(snapshot->node_count, sizeof *names);
    size_t count = 0;
    for (size_t i = 0; i < snapshot->node_count; i++)
        if (check->describe(context, &snapshot->nodes[i], &remarks[count].message))
            remarks[count++].node = snapshot->nodes[i].name;
    qsort(remarks, count, sizeof *remarks, compare_remarks);
    for (size_t i = 0, alike = 0; i < count; i++) {
        names[alike++] = remarks[i].node;
        if (i + 1 < count && compare_remarks(&remarks[i], &remarks[i + 1]) == 0)
            continue;
        cli_find(findings, check->fix ? CLI_ADVICE : CLI_SOUND, check->id, "%s",
                 remarks[i].message.text);
        cli_find_nodes(findings, names, alike);
        cli_fix(findings, "%s", check->fix ? check->fix : "");
        alike = 0;
    }
    free(names);
    free(remarks);
    return count;
}
