/* Mistakes in the settings, and names in them that the cluster does not have. */
#include "doctor/checks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "config/plugstack.h"
#include "slurm/session.h"

void cli_check_permissions(struct cli_doctor *doctor, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || (status.st_mode & (S_IROTH | S_IWOTH)) == S_IROTH)
        return;
    cli_find(&doctor->findings, CLI_ADVICE, "permissions", "%s is %s", path,
             status.st_mode & S_IWOTH ? "writable by every user, and slurmd loads it as root"
                                      : "not readable by every user, and their srun needs it");
    cli_fix(&doctor->findings, "chmod a+r,o-w %s", path);
}

void cli_check_settings(struct cli_doctor *doctor)
{
    struct cli_findings *findings = &doctor->findings;
    struct pp_settings *settings = &doctor->settings;
    struct pp_error error;
    const char *plugstack = doctor->has_plugstack ? pp_slurm_plugstack_path() : NULL;
    if (pp_settings_load_site(settings, pp_slurm_conf_path(), plugstack, &error) < 0) {
        cli_find(findings, CLI_BROKEN, "settings-mistake", "%s", error.text);
        cli_fix(findings,
                "correct it (`man prefer-power.conf`); until then jobs go through untouched");
    } else {
        cli_find(findings, CLI_SOUND, "settings", "the default profile is %s; %s%s",
                 settings->default_profile.name, settings->path ? "read " : "there is no file",
                 settings->path ? settings->path : "");
    }
    if (settings->path)
        cli_check_permissions(doctor, settings->path);
    if (settings->method == PP_METHOD_OFF) {
        cli_find(findings, CLI_ADVICE, "method-off", "with method=off the flag does nothing");
        cli_fix(findings, "remove that setting when you want it to act");
    }
}

static bool has_partition(const struct pp_snapshot *snapshot, const char *name)
{
    return pp_snapshot_partition(snapshot, name) != NULL;
}

static bool has_feature(const struct pp_snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->node_count; i++)
        if (pp_list_has(snapshot->nodes[i].features, name))
            return true;
    return false;
}

static void check_list(struct cli_doctor *doctor, const char *what, const char *list,
                       bool (*exists)(const struct pp_snapshot *, const char *))
{
    char *copy = list ? strdup(list) : NULL;
    for (char *rest = copy, *name; (name = strsep(&rest, ","));) {
        if (exists(doctor->snapshot, name))
            continue;
        cli_find(&doctor->findings, CLI_ADVICE, "settings-unmatched",
                 "the settings name the %s '%s', which the cluster does not have", what, name);
        cli_fix(&doctor->findings, "correct or remove it; letter case matters");
    }
    free(copy);
}

/* Appends the hosts of the index that are not nodes. */
static size_t find_strangers(const struct pp_snapshot *snapshot, const struct pp_host_index *index,
                             const char **strangers)
{
    bool *known = cli_doctor_allocate(index->count, sizeof *known);
    for (size_t i = 0; i < snapshot->node_count; i++) {
        struct pp_host_index found = pp_host_index_find(index, snapshot->nodes[i].name);
        for (size_t j = 0; j < found.count; j++)
            known[&found.entries[j] - index->entries] = true;
    }
    size_t count = 0;
    for (size_t i = 0; i < index->count; i++)
        if (!known[i])
            strangers[count++] = index->entries[i].host;
    free(known);
    return count;
}

static void check_hosts(struct cli_doctor *doctor)
{
    const struct pp_settings *settings = &doctor->settings;
    const char **strangers = cli_doctor_allocate(PP_SETTINGS_MAX_HOSTS, sizeof *strangers);
    size_t count = find_strangers(doctor->snapshot, &settings->node_index, strangers);
    for (size_t i = 0; i < settings->profile_count; i++)
        count +=
            find_strangers(doctor->snapshot, &settings->profiles[i].score_index, strangers + count);
    if (count > 0) {
        cli_find(&doctor->findings, CLI_ADVICE, "settings-unmatched",
                 "%s names nodes that the cluster does not have", settings->path);
        cli_find_nodes(&doctor->findings, strangers, count);
        cli_fix(&doctor->findings, "correct or remove them, unless they are dynamic nodes");
    }
    free(strangers);
}

void cli_check_settings_names(struct cli_doctor *doctor)
{
    check_list(doctor, "partition", doctor->settings.partitions, has_partition);
    check_list(doctor, "feature", doctor->settings.features, has_feature);
    check_hosts(doctor);
}
