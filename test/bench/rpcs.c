/* bench_rpcs NODE: the milliseconds of each RPC that a pin needs, with no code of ours around it.
 */
#include <stdio.h>
#include <unistd.h>

#include "clock.h"
#include "slurm/compat.h"

static int fail(const char *call)
{
    slurm_perror(call);
    return 1;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: bench_rpcs NODE\n", stderr);
        return 2;
    }
    slurm_init(NULL);
    job_desc_msg_t job;
    slurm_init_job_desc_msg(&job);
    job.user_id = getuid();
    job.group_id = getgid();
    job.req_nodes = argv[1];

    /* A first call loads the authentication plugin, which sbatch pays for anyway. */
    if (slurm_ping(0) != SLURM_SUCCESS)
        return fail("ping");
    partition_info_msg_t *partitions;
    node_info_msg_t *nodes;
    will_run_response_msg_t *verdict;
    double start = clock_ms(CLOCK_MONOTONIC);
    if (slurm_load_partitions(0, &partitions, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS)
        return fail("partitions");
    double has_partitions = clock_ms(CLOCK_MONOTONIC);
    if (slurm_load_node(0, &nodes, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL) != SLURM_SUCCESS)
        return fail("nodes");
    double has_nodes = clock_ms(CLOCK_MONOTONIC);
    if (slurm_job_will_run2(&job, &verdict) != SLURM_SUCCESS)
        return fail("will-run");
    printf("{\"partitions\": %.3f, \"nodes\": %.3f, \"will-run\": %.3f}\n", has_partitions - start,
           has_nodes - has_partitions, clock_ms(CLOCK_MONOTONIC) - has_nodes);
    return 0;
}
