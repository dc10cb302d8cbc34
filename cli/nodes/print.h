/* The two forms of `prefer-power nodes`. Each takes nodes in ranked order and returns an exit code.
 */
#pragma once

#include "rank/score.h"

struct cli_ranking {
    struct pp_profile profile;
    struct pp_share share;
    struct pp_ranked *nodes;
    size_t count;
};

int cli_nodes_print_table(const struct cli_ranking *ranking);
int cli_nodes_print_json(const struct cli_ranking *ranking);
