/* A report's three forms. Each returns an exit code. */
#pragma once

#include "report/report.h"

struct cli_report {
    const struct pp_snapshot *snapshot;
    struct pp_report_query query;
    struct pp_history history;
    struct pp_report figures;
};

int cli_report_table(const struct cli_report *report);
int cli_report_json(const struct cli_report *report);
int cli_report_csv(const struct cli_report *report);

/* A login name, or the number when there is none. It lasts until the next call. */
const char *cli_report_user(uint32_t uid);
