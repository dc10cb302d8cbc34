/* For an array: the strongest nodes that its tasks need, with the others excluded. */
#pragma once

#include "plan/choose.h"
#include "plan/plan.h"

/* Sets the plan's takes. It takes nothing when the tasks do not all fit. */
int pp_pool_take(struct pp_plan *plan, struct pp_candidates *candidates, struct pp_error *error);

/* Sets the excluded nodes of a plan that takes some. */
int pp_pool_exclude(struct pp_plan *plan, struct pp_error *error);
