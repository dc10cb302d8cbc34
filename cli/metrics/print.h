/* The metrics in Prometheus's text format, or as JSON. */
#pragma once

#include <stdio.h>

#include "metrics/tally.h"

struct cli_metrics {
    const struct pp_snapshot *snapshot;
    struct pp_kind_tally *kinds;
    size_t stuck_pins;
};

void cli_metrics_write(FILE *out, const struct cli_metrics *metrics);

/* An array with the name, labels and value of each sample. */
struct json_object *cli_metrics_json(const struct cli_metrics *metrics);
