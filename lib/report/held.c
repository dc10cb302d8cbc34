#include "report/held.h"

#include <math.h>

#include "rank/power.h"

double pp_weight_held(const struct pp_node *node, double cpu_part, double gpu_part)
{
    double weight = node->power->weight, of_cores = weight;
    if (node->power->gpu_count > 0)
        of_cores = fmin(weight, node->power->settings->weight.core * node->power->cores);
    return of_cores * fmin(cpu_part, 1) + (weight - of_cores) * fmin(gpu_part, 1);
}
