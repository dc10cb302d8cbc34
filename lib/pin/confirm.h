/* Gives Slurm the last word on a plan. */
#pragma once

#include "slurm/describe.h"

struct pp_confirmation {
    const struct job_descriptor *description;
    bool asked_plain;
    struct pp_verdict plain; /* on the job as the user wrote it */
};

struct pp_objection {
    struct pp_error reason; /* empty when there is none */
    char partition[128];    /* where the job really goes, if not where it was planned */
    bool about_nodes;       /* so that other nodes may do */
};

/* One will-run call, and a second for the plain job unless the first leaves no doubt. */
int pp_confirm(struct pp_confirmation *confirmation, const struct pp_plan *plan,
               const struct pp_edit *edit, struct pp_objection *objection, struct pp_error *error);
