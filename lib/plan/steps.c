#include "plan/steps.h"

static bool one_per_core(const struct pp_demand *demand)
{
    return demand->tasks_per_core == 1 || demand->request->threads_per_core == 1;
}

bool pp_steps_overfill(const struct pp_plan *plan)
{
    const struct pp_demand *demand = &plan->demand;
    if (demand->request->array_width || !one_per_core(demand))
        return false;
    bool undercounted = false, unlike = false;
    for (size_t i = 0; i < plan->take_count; i++) {
        const struct pp_kind *kind = plan->takes[i].node->kind, *first = plan->takes[0].node->kind;
        undercounted |= kind->threads_per_core > 1 && kind->cpus == kind->cores;
        unlike |= kind->cpus != first->cpus || kind->threads_per_core != first->threads_per_core;
    }
    return undercounted && unlike;
}

bool pp_steps_may_hang(const struct pp_demand *demand)
{
    const struct pp_snapshot *snapshot = demand->snapshot;
    const struct pp_request *request = demand->request;
    bool several_tasks = demand->tasks ? demand->tasks > demand->min_nodes
                                       : demand->share.whole_node || request->tasks_per_node > 1;
    if (!snapshot->site.steps_need_whole_cores || request->batch || !several_tasks ||
        one_per_core(demand))
        return false;
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const struct pp_node *node = &snapshot->nodes[i];
        uint32_t per_core = pp_cpus_per_core(node->kind);
        if (demand->cpus_per_task > per_core && demand->cpus_per_task % per_core != 0 &&
            pp_fit_ever(demand, node).misfit == PP_FITS)
            return true;
    }
    return false;
}
