/* The variables that srun reads, corrected for the nodes that a job still has. */
#pragma once

#include <stdbool.h>

#include "shrink/allocation.h"

/* Prints shell commands, or JSON, from this process's environment. Returns an exit code. */
int cli_shrink_print_environment(const struct pp_allocation *job, bool json);
