/* Picks a job's nodes from those that can take a part of it. */
#pragma once

#include "plan/fit.h"

struct pp_candidate {
    struct pp_ranked ranked; /* first, so that pp_ranked_compare sorts candidates */
    struct pp_fit fit;
};

struct pp_candidates {
    struct pp_candidate *items;
    size_t count;
};

/* The nodes that are free for the job, in the snapshot's order. The caller frees the items. */
int pp_candidates_find(const struct pp_demand *demand, const struct pp_profile *profile,
                       struct pp_candidates *found, struct pp_error *error);
int pp_candidates_sort(struct pp_candidates *candidates, struct pp_error *error);

/*
 * Leaves only the chosen, strongest first, or none when the job does not fit. The slowest is as
 * strong as it can be; then come a faster interconnect, like nodes, and few nodes.
 */
int pp_choose(const struct pp_demand *demand, struct pp_candidates *candidates,
              struct pp_error *error);
