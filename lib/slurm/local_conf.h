/* Finds slurm.conf as libslurm would, but never by asking a controller. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* False when this machine has none, or $SLURM_CONF names nothing that libslurm could read. */
bool pp_slurm_find_conf(char path[PATH_MAX]);
