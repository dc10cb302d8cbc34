/* Whether batch jobs can have a ladder, and whether Slurm's scheduler is set up to serve them. */
#include "doctor/checks.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/macros.h"
#include "base/text.h"
#include "plan/ladder.h"

static bool is_served(const struct cli_doctor *doctor, const struct pp_partition *partition)
{
    const char *listed = doctor->settings.partitions;
    return !listed || pp_list_has(listed, partition->name);
}

static void report_no_ladder(struct cli_doctor *doctor, const char *partition, const char *reason)
{
    bool pins = doctor->settings.method != PP_METHOD_LADDER;
    cli_find(&doctor->findings, CLI_ADVICE, "no-ladder",
             "partition %s has no ladder, so %s go through untouched: %s", partition,
             pins ? "jobs that must wait" : "with method=ladder all its jobs", reason);
    if (strstr(reason, "pp_ feature"))
        cli_fix(&doctor->findings, "put the node lines of `prefer-power config` into slurm.conf, "
                                   "or list your own hardware features in features=");
    else
        cli_fix(&doctor->findings, "%s",
                pins ? "none is needed: jobs that can start at once still get the strongest nodes"
                     : "set method=auto, to pin jobs that can start at once");
}

static void check_ladder(struct cli_doctor *doctor, const struct pp_partition *partition)
{
    struct pp_request request = {.batch = true, .partitions = partition->name};
    struct pp_demand demand;
    struct pp_ladder ladder;
    struct pp_error reason;
    if (pp_demand_init(&demand, doctor->snapshot, &request, &reason) == 0) {
        struct pp_profile profile =
            pp_profile_resolve(doctor->settings.default_profile, &demand.share);
        if (pp_ladder_build(&demand, &profile, &doctor->settings, &ladder, &reason) == 0) {
            cli_find(&doctor->findings, CLI_SOUND, "ladder", "partition %s has %zu rungs: %s",
                     partition->name, ladder.rungs, ladder.prefer);
            doctor->has_ladder = true;
            return;
        }
    }
    report_no_ladder(doctor, partition->name, reason.text);
}

static bool nodes_are_alike(const struct pp_snapshot *snapshot,
                            const struct pp_partition *partition)
{
    const struct pp_power *seen = NULL;
    for (size_t i = 0; i < snapshot->node_count; i++) {
        if (!partition->members[i])
            continue;
        if (seen && seen != snapshot->nodes[i].power)
            return false;
        seen = snapshot->nodes[i].power;
    }
    return true;
}

void cli_check_ladders(struct cli_doctor *doctor)
{
    const struct pp_snapshot *snapshot = doctor->snapshot;
    if (doctor->settings.method == PP_METHOD_OFF)
        return;
    if (doctor->settings.method == PP_METHOD_NODELIST) {
        cli_find(&doctor->findings, CLI_SOUND, "ladder", "none is used, with method=nodelist");
        return;
    }
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct pp_partition *partition = &snapshot->partitions[i];
        if (!is_served(doctor, partition))
            continue;
        if (nodes_are_alike(snapshot, partition))
            cli_find(&doctor->findings, CLI_SOUND, "ladder",
                     "partition %s needs none: its nodes are alike", partition->name);
        else
            check_ladder(doctor, partition);
    }
}

struct limit {
    const char *key;
    unsigned long usual; /* Slurm's default; ULONG_MAX when that is no limit */
    bool per_user;
};

static unsigned long read_limit(const char *parameters, const struct limit *limit)
{
    size_t length = strlen(limit->key);
    for (const char *at = parameters; at; at = strchr(at, ',')) {
        at += *at == ',';
        if (strncasecmp(at, limit->key, length) == 0 && at[length] == '=') {
            unsigned long value = strtoul(at + length + 1, NULL, 10);
            return value > 0 ? value : limit->usual;
        }
    }
    return limit->usual;
}

/* Returns whether there was anything to say. */
static bool check_limit(struct cli_doctor *doctor, const struct limit *limit)
{
    unsigned long value = read_limit(doctor->snapshot->site.scheduler_parameters, limit);
    size_t queue = doctor->waiting_jobs + doctor->waiting_ladders;
    bool exceeded = !limit->per_user && doctor->waiting_ladders > 0 && queue > value;
    if (!exceeded && !(doctor->has_ladder && value < limit->usual))
        return false;
    cli_find(&doctor->findings, CLI_ADVICE, "backfill-limit",
             "%s is %lu, and a waiting job with a ladder counts twice against it (now %zu of %zu "
             "waiting jobs have one)",
             limit->key, value, doctor->waiting_ladders, doctor->waiting_jobs);
    cli_fix(&doctor->findings,
            "for the scheduler to look as far down the queue as it does without "
            "ladders, set SchedulerParameters=%s=%lu",
            limit->key, 2 * value);
    return true;
}

void cli_check_backfill(struct cli_doctor *doctor)
{
    static const struct limit limits[] = {
        {"bf_max_job_test", 500, false},
        {"bf_max_job_user", ULONG_MAX, true},
        {"default_queue_depth", 100, false},
    };
    if (!doctor->snapshot->site.backfill) {
        cli_find(&doctor->findings, CLI_ADVICE, "backfill-off",
                 "backfill is off, so a job that waits holds up all behind it, beside idle nodes");
        cli_fix(&doctor->findings, "set SchedulerType=sched/backfill in slurm.conf");
        return;
    }
    bool advised = false;
    for (size_t i = 0; i < PP_COUNT(limits); i++)
        advised |= check_limit(doctor, &limits[i]);
    if (!advised)
        cli_find(&doctor->findings, CLI_SOUND, "backfill",
                 "is on, and ladders do not press on its limits");
}
