/* set_extra NODE BYTES: gives a node a JSON Extra that is longer than a command line can be. */
#include <stdlib.h>

#include "slurm/compat.h"

int main(int argc, char **argv)
{
    update_node_msg_t update;
    slurm_init(NULL);
    slurm_init_update_node_msg(&update);
    if (argc != 3 || asprintf(&update.extra, "{\"pp_v\":1,\"pp_weight\":1,\"note\":\"%0*d\"}",
                              (int)strtol(argv[2], NULL, 10), 0) < 0)
        return EXIT_FAILURE;
    update.node_names = argv[1];
    int result = slurm_update_node(&update);
    free(update.extra);
    return result == SLURM_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
