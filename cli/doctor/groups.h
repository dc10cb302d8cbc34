/* One finding for each set of nodes of which the same is said. */
#pragma once

#include "doctor/findings.h"

struct cli_node_check {
    const char *id;
    /* Writes the message and returns true for a node that it is about. */
    bool (*describe)(const void *context, const struct pp_node *node, struct pp_error *message);
    const char *fix; /* NULL when it only informs */
};

/* Returns how many nodes it found. */
size_t cli_find_groups(struct cli_findings *findings, const struct pp_snapshot *snapshot,
                       const struct cli_node_check *check, const void *context);
