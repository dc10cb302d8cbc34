/* Whether some of the candidates together hold a job's tasks and GPUs. */
#pragma once

#include "plan/choose.h"

/*
 * Writes the fewest that do to `chosen`, which has room for all, and returns how many: 0 when
 * none do, and -1 when memory runs out. Both lists are strongest first.
 */
long pp_cover(const struct pp_demand *demand, const struct pp_candidate *candidates, size_t count,
              struct pp_candidate *chosen);
