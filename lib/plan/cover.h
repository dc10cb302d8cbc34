/* Whether some of the candidates together hold a job's tasks and GPUs. */
#pragma once

#include "plan/choose.h"

/* How many from the front do, or 0. Others may still do where the front does not. */
size_t pp_cover_front(const struct pp_demand *demand, const struct pp_candidate *candidates,
                      size_t count);

/*
 * Writes the fewest that do to `chosen`, which has room for all, and returns how many: 0 when
 * none do, and -1 when memory runs out. Both lists are strongest first.
 */
long pp_cover(const struct pp_demand *demand, const struct pp_candidate *candidates, size_t count,
              struct pp_candidate *chosen);
