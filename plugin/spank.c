/* The SPANK hooks. They only dispatch. */
#include <slurm/spank.h>

SPANK_PLUGIN(prefer_power, 1)
