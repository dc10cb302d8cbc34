/* Every difference between the Slurm series that this code builds for. */
#pragma once

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#define PP_SLURM_SINCE(major, minor) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

#if PP_SLURM_SINCE(23, 11)
typedef hostlist_t *pp_hostlist;
#else
typedef hostlist_t pp_hostlist;
#endif
