/* A plan in words, on one screen however large the cluster. */
#pragma once

#include "plan/plan.h"

/* One line: the outcome, with the nodes, the ladder or the reason. */
void pp_explain_outcome(const struct pp_plan *plan, FILE *out);

/* The request as it was read, the profile, the outcome, and the stronger nodes passed over. */
void pp_explain(const struct pp_request *request, const struct pp_plan *plan, FILE *out);
