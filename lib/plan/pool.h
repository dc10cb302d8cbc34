/* For an array: the strongest nodes that its tasks need, with the others excluded. */
#pragma once

#include "plan/choose.h"
#include "plan/plan.h"

/* Sets the plan's takes and excluded nodes. It takes nothing when the tasks do not all fit. */
int pp_pool_fill(struct pp_plan *plan, struct pp_candidates *candidates, struct pp_error *error);
