/* What `probe` prints. Each returns an exit code. */
#pragma once

#include "hardware/measure.h"
#include "hardware/probe.h"

struct cli_probe {
    struct pp_hardware hardware;
    struct pp_figure weight;
    const struct pp_measurement *measurement; /* NULL when none was asked for */
};

int cli_probe_print_table(const struct cli_probe *probe);
int cli_probe_print_json(const struct cli_probe *probe);
