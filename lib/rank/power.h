/* How fast each node is: its record, the catalogs and the site's settings, put together. */
#pragma once

#include <stdbool.h>

#include "cluster/snapshot.h"
#include "settings/settings.h"

/* Shared by like nodes: those that score the same in every profile when idle. */
struct pp_power {
    char label[64]; /* such as "64c-zen4-8xv100": unique, and of [a-z0-9-] only */
    size_t node_count;
    double weight;
    double link_gbps;
    bool below_peers;
    bool unknown_gpu;
};

/* Sets snapshot->powers and each node's `power`. The settings must outlive them. */
int pp_power_assign(struct pp_snapshot *snapshot, const struct pp_settings *settings,
                    struct pp_error *error);
void pp_power_clear(struct pp_snapshot *snapshot);
