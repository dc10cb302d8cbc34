/* Slurm's reasons for a waiting job, in plain words. */
#pragma once

#include <stdbool.h>

struct cli_reason {
    const char *prefix; /* of the reason as squeue words it */
    bool about_nodes;   /* otherwise the job would wait on an empty cluster too */
    const char *meaning;
    const char *fix; /* JOBID, at most once, stands for the job */
};

/* Never NULL. */
const struct cli_reason *cli_reason_find(const char *reason);
