#include "plan/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"
#include "plan/choose.h"
#include "plan/pool.h"
#include "plan/steps.h"

static bool all_listed(const char *names, const char *list)
{
    while (!pp_text_empty(names)) {
        size_t length = strcspn(names, ",");
        if (!pp_list_has_span(list, names, length))
            return false;
        names += length + (names[length] == ',');
    }
    return true;
}

static const char not_listed[] = "the site has not enabled prefer-power in this partition";

const char *pp_plan_refusal(const struct pp_request *request, const struct pp_settings *settings)
{
    if (settings->method == PP_METHOD_OFF)
        return "the site has set method=off";
    if (request->no_touch)
        return request->no_touch;
    if (settings->partitions && !all_listed(request->partitions, settings->partitions))
        return not_listed;
    return NULL;
}

static const char *harm_of_several_nodes(const struct pp_demand *demand)
{
    const struct pp_request *request = demand->request;
    if (request->shapes_nodes)
        return "the job says how its nodes must lie";
    if (demand->prefer.has_brackets)
        return "the job's --prefer has alternatives of its own";
    if (request->array_width &&
        (demand->snapshot->site.topology || demand->constraint.has_brackets))
        return "the array's tasks each need nodes that belong together";
    return NULL;
}

/* Whether its pin is a list of the nodes to keep off. */
static bool excludes(const struct pp_request *request)
{
    return request->array_width || request->maybe_heterogeneous;
}

/* Why a pin could leave the job worse off than it is, or NULL. */
static const char *harm_of_pin(const struct pp_demand *demand, const struct pp_settings *settings)
{
    const struct pp_request *request = demand->request;
    if (settings->method == PP_METHOD_LADDER)
        return "the site has set method=ladder";
    if (request->no_pin)
        return request->no_pin;
    if (request->waits)
        return "the job is held, dependent or deferred, so it is not known what will be free";
    if (request->immediate)
        return "with --immediate, the job would fail if its nodes were taken first";
    if (request->max_nodes > MAX(request->min_nodes, 1U))
        return "with a range of nodes, a list could give the job fewer";
    if (pp_demand_oversubscribes(demand))
        return "with OverSubscribe, the job could share a node beside idle ones";
    if (!demand->partition->up)
        return "the partition is not up";
    if (excludes(request) && demand->snapshot->site.submit_rules)
        return "a job_submit plugin may have its own use for --exclude";
    if (excludes(request) && request->excluded.count)
        return request->array_width
                   ? "the array has its own --exclude"
                   : "the job has its own --exclude, and its script came through a slow pipe";
    if (pp_request_several_partitions(request) && (excludes(request) || !settings->confirm))
        return "with several partitions, choosing nodes could change the partition";
    bool several = demand->min_nodes > 1 || (demand->max_nodes > 1 && request->shapes_nodes);
    return several ? harm_of_several_nodes(demand) : NULL;
}

/* Slurm decides how to spread the tasks, so each node is claimed for the most that it may get. */
static int take_chosen(struct pp_plan *plan, const struct pp_candidates *chosen,
                       struct pp_error *error)
{
    const struct pp_demand *demand = &plan->demand;
    plan->takes = calloc(chosen->count + 1, sizeof *plan->takes);
    if (!plan->takes)
        return pp_fail_memory(error);
    for (size_t i = 0; i < chosen->count; i++) {
        const struct pp_candidate *next = &chosen->items[i];
        uint32_t others = (uint32_t)chosen->count - 1;
        uint32_t tasks = demand->tasks ? MIN(next->fit.tasks, demand->tasks - others) : 1;
        uint64_t gpus = demand->job_gpus ? MIN(next->fit.gpus, demand->job_gpus - others) : 0;
        plan->takes[plan->take_count++] =
            pp_fit_take(demand, next->ranked.node, tasks, (uint32_t)gpus);
        plan->slowest = next->ranked.score;
    }
    return 0;
}

static void judge_pin(struct pp_plan *plan)
{
    const struct pp_demand *demand = &plan->demand;
    bool array = demand->request->array_width > 0;
    bool spans = demand->snapshot->site.topology && demand->max_nodes > 1;
    plan->lacks_room = plan->take_count == 0;
    if (plan->lacks_room && pp_request_several_partitions(demand->request))
        pp_error_set(&plan->reason, "of the job's several partitions, the first has no room now");
    else if (plan->lacks_room && array)
        pp_error_set(&plan->reason, "the array is larger than the free nodes can hold now");
    else if (plan->lacks_room && spans && !demand->snapshot->site.switch_tree)
        pp_error_set(&plan->reason, "the job needs several nodes, and their switches are unknown");
    else if (plan->lacks_room)
        pp_error_set(&plan->reason, "no free nodes%s can hold the job now",
                     spans ? " on one switch" : "");
    else if (pp_steps_overfill(plan))
        pp_error_set(&plan->reason, "Slurm would lay out tasks unevenly on the best nodes");
    else if (excludes(demand->request) && plan->excluded_count == 0)
        pp_error_set(&plan->reason, "the %s leaves no weaker node to exclude",
                     array ? "array" : "job");
    else
        plan->outcome = excludes(demand->request) ? PP_OUTCOME_POOL : PP_OUTCOME_NODELIST;
}

static int pin(struct pp_plan *plan, const struct pp_settings *settings, struct pp_error *error)
{
    struct pp_demand *demand = &plan->demand;
    const char *harm = harm_of_pin(demand, settings);
    if (harm) {
        pp_error_set(&plan->reason, "%s", harm);
        return 0;
    }
    if (harm_of_several_nodes(demand))
        demand->max_nodes = 1;

    struct pp_candidates candidates;
    int result = pp_candidates_find(demand, &plan->profile, &candidates, error);
    if (result == 0 && demand->request->array_width)
        result = pp_pool_take(plan, &candidates, error);
    else if (result == 0)
        result = pp_choose(demand, &candidates, error) ? -1 : take_chosen(plan, &candidates, error);
    free(candidates.items);
    if (result == 0 && excludes(demand->request) && plan->take_count > 0)
        result = pp_pool_exclude(plan, error);
    if (result == 0)
        judge_pin(plan);
    return result;
}

static bool find_ladder(struct pp_plan *plan, const struct pp_settings *settings)
{
    return settings->method != PP_METHOD_NODELIST &&
           pp_ladder_build(&plan->demand, &plan->profile, settings, &plan->ladder,
                           &plan->no_ladder) == 0;
}

int pp_plan_make(const struct pp_snapshot *snapshot, const struct pp_request *request,
                 const struct pp_settings *settings, struct pp_profile profile,
                 struct pp_plan *plan, struct pp_error *error)
{
    struct pp_share share = pp_request_share(request);
    *plan = (struct pp_plan){.profile = pp_profile_resolve(profile, &share)};
    const char *refusal = pp_plan_refusal(request, settings);
    if (!refusal && pp_demand_init(&plan->demand, snapshot, request, &plan->reason)) {
        plan->demand.partition = NULL;
        return 0;
    }
    if (!refusal && settings->partitions &&
        !pp_list_has(settings->partitions, plan->demand.partition->name))
        refusal = not_listed;
    if (!refusal && pp_steps_may_hang(&plan->demand))
        refusal = "on some nodes its tasks would split a core, where this Slurm can hang the step";
    if (refusal) {
        pp_error_set(&plan->reason, "%s", refusal);
        return 0;
    }

    /* A ladder cannot see free cores, nor sort nodes whose features cut across their strength. */
    bool forced = settings->method == PP_METHOD_LADDER;
    bool first = forced || (request->batch && plan->profile.kind != PP_PROFILE_CORES);
    bool has_ladder = first && find_ladder(plan, settings);
    plan->ladder_by_choice = has_ladder && (forced || plan->ladder.in_order);
    if (!plan->ladder_by_choice && pin(plan, settings, error))
        return -1;
    if (plan->outcome == PP_OUTCOME_UNTOUCHED &&
        (has_ladder || (!first && find_ladder(plan, settings))))
        plan->outcome = PP_OUTCOME_LADDER;
    return 0;
}

void pp_plan_clear(struct pp_plan *plan)
{
    free(plan->takes);
    free(plan->excluded);
    *plan = (struct pp_plan){0};
}

char *pp_plan_value(const struct pp_plan *plan)
{
    if (plan->outcome == PP_OUTCOME_LADDER)
        return strdup(plan->ladder.prefer);
    bool pool = plan->outcome == PP_OUTCOME_POOL;
    size_t count = pool ? plan->excluded_count : plan->take_count;
    const char **names = calloc(count + 1, sizeof *names);
    if (!names)
        return NULL;
    for (size_t i = 0; i < count; i++)
        names[i] = (pool ? plan->excluded[i] : plan->takes[i].node)->name;
    char *list = pp_hosts_fold(names, count);
    free(names);
    return list;
}
