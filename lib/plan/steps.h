/* Nodes that Slurm grants to a job, and on which it then cannot start the job's step. */
#pragma once

#include "plan/plan.h"

/*
 * For a step of one thread per core, Slurm divides a node's CPUs by its threads, also where they
 * already count cores. The missing tasks overfill an unlike node, which can fail the step.
 */
bool pp_steps_overfill(const struct pp_plan *plan);

/* Whether a node could get the job by CPUs, and then leave its step waiting for cores for ever. */
bool pp_steps_may_hang(const struct pp_demand *demand);
