#include "metrics/text.h"

#include "rank/power.h"

struct writer {
    FILE *out;
    const char *name;
};

static void begin(struct writer *writer, const char *name, const char *help)
{
    writer->name = name;
    fprintf(writer->out, "# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
}

/* No label needs escaping: a kind's is of [a-z0-9-], and the others are fixed words. */
static void sample_with(const struct writer *writer, const struct pp_power *power, const char *key,
                        const char *word, double value)
{
    fprintf(writer->out, "%s{kind=\"%s\"", writer->name, power->label);
    if (key)
        fprintf(writer->out, ",%s=\"%s\"", key, word);
    fprintf(writer->out, "} %.12g\n", value);
}

static void sample(const struct writer *writer, const struct pp_power *power, double value)
{
    sample_with(writer, power, NULL, NULL, value);
}

static void write_power(struct writer *writer, const struct cli_metrics *metrics)
{
    const struct pp_power *powers = metrics->snapshot->powers;
    size_t count = metrics->snapshot->power_count;
    begin(writer, "prefer_power_nodes", "Nodes of this kind.");
    for (size_t i = 0; i < count; i++)
        sample(writer, &powers[i], (double)powers[i].node_count);

    begin(writer, "prefer_power_node_weight", "Weight of one node of this kind.");
    for (size_t i = 0; i < count; i++)
        sample(writer, &powers[i], powers[i].weight);

    begin(writer, "prefer_power_weight", "Weight of this kind that is free, used or unavailable.");
    for (size_t i = 0; i < count; i++) {
        sample_with(writer, &powers[i], "state", "free", metrics->kinds[i].free);
        sample_with(writer, &powers[i], "state", "used", metrics->kinds[i].used);
        sample_with(writer, &powers[i], "state", "unavailable", metrics->kinds[i].unavailable);
    }

    begin(writer, "prefer_power_link_bytes_per_second", "Link rate of one node, where known.");
    for (size_t i = 0; i < count; i++)
        if (powers[i].link_gbps > 0)
            sample(writer, &powers[i], powers[i].link_gbps * 1e9 / 8);
}

static void write_faults(struct writer *writer, const struct cli_metrics *metrics)
{
    const struct pp_power *powers = metrics->snapshot->powers;
    size_t count = metrics->snapshot->power_count;
    begin(writer, "prefer_power_nodes_without_record", "Running nodes with no valid record.");
    for (size_t i = 0; i < count; i++)
        sample(writer, &powers[i], (double)metrics->kinds[i].without_record);

    begin(writer, "prefer_power_nodes_below_peers", "Nodes that are slower than like nodes.");
    for (size_t i = 0; i < count; i++)
        sample_with(writer, &powers[i], powers[i].below_peers ? "shortfall" : NULL,
                    pp_power_shortfall(&powers[i]),
                    powers[i].below_peers ? (double)powers[i].node_count : 0);

    begin(writer, "prefer_power_stuck_pins", "Pending jobs whose pin is overdue for release.");
    fprintf(writer->out, "%s %zu\n", writer->name, metrics->stuck_pins);
}

void cli_metrics_write(FILE *out, const struct cli_metrics *metrics)
{
    struct writer writer = {.out = out};
    write_power(&writer, metrics);
    write_faults(&writer, metrics);
    begin(&writer, "prefer_power_snapshot_timestamp_seconds", "When these figures were read.");
    fprintf(out, "%s %lld\n", writer.name, (long long)metrics->snapshot->now);
}
