/* Decides what to do with a job. A pure function of the request, the snapshot and the settings. */
#pragma once

#include "plan/fit.h"
#include "plan/ladder.h"

enum pp_outcome {
    PP_OUTCOME_UNTOUCHED,
    PP_OUTCOME_NODELIST,
    PP_OUTCOME_POOL,
    PP_OUTCOME_LADDER,
};

struct pp_plan {
    enum pp_outcome outcome;
    struct pp_error reason;    /* why it is untouched */
    struct pp_error no_ladder; /* why it has no ladder, where one was wanted */
    struct pp_profile profile; /* never `auto` */
    struct pp_demand demand;   /* its partition is NULL when the request could not be judged */
    bool lacks_room;           /* untouched only because the free nodes do not hold it */

    /* The nodelist, or the nodes of the pool that its tasks need. Strongest first. */
    struct pp_take *takes;
    size_t take_count;
    struct pp_score slowest;

    const struct pp_node **excluded; /* from the pool */
    size_t excluded_count;

    struct pp_ladder ladder;
    bool ladder_by_choice; /* whichever nodes are free, the job would get this ladder */
};

/* Why the job is left alone whatever the cluster's state, or NULL. */
const char *pp_plan_refusal(const struct pp_request *request, const struct pp_settings *settings);

/* Fails only when memory runs out. The plan borrows from the arguments. Clear it either way. */
int pp_plan_make(const struct pp_snapshot *snapshot, const struct pp_request *request,
                 const struct pp_settings *settings, struct pp_profile profile,
                 struct pp_plan *plan, struct pp_error *error);
void pp_plan_clear(struct pp_plan *plan);

/* The value of --nodelist, --exclude or --prefer. The caller frees it. NULL when memory runs out.
 */
char *pp_plan_value(const struct pp_plan *plan);
