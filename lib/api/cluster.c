#include <pthread.h>
#include <stdlib.h>

#include "api/api.h"
#include "config/plugstack.h"
#include "slurm/guest.h"
#include "slurm/load.h"
#include "slurm/session.h"

static int load(pp_cluster *cluster, struct pp_error *error)
{
    if (pp_slurm_open_as_guest(error) ||
        pp_settings_load_site(&cluster->settings, pp_slurm_conf_path(), pp_slurm_plugstack_path(),
                              error))
        return -1;
    /* No will-run call follows a plan here, so the planner must not count on one. */
    cluster->settings.confirm = false;

    if (pp_slurm_check_nodes_visible(error))
        return -1;
    cluster->snapshot = pp_snapshot_load(&cluster->settings, error);
    if (!cluster->snapshot || pp_snapshot_load_reservations(cluster->snapshot, error) ||
        pp_snapshot_find_hidden(cluster->snapshot, error))
        return -1;
    struct pp_site *site = &cluster->snapshot->site;
    site->switch_tree = site->switch_tree && pp_slurm_guest_reads_switches();
    return site->switch_tree ? pp_snapshot_load_switches(cluster->snapshot, error) : 0;
}

pp_cluster *pp_cluster_load(void)
{
    /* The session's paths are in static buffers. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pp_cluster *cluster = pp_api_allocate(sizeof *cluster);
    if (!cluster)
        return NULL;
    pthread_mutex_lock(&lock);
    int result = load(cluster, pp_api_error());
    pthread_mutex_unlock(&lock);
    if (result == 0)
        return cluster;
    pp_cluster_destroy(cluster);
    return NULL;
}

void pp_cluster_destroy(pp_cluster *cluster)
{
    if (!cluster)
        return;
    pp_snapshot_destroy(cluster->snapshot);
    pp_settings_clear(&cluster->settings);
    free(cluster);
}
