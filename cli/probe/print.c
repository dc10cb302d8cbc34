#include "probe/print.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "output.h"

static const char *gpu_name(const struct pp_gpu_kind *kind)
{
    return kind->model ? kind->model->name : "unknown";
}

static enum pp_origin gpu_origin(const struct pp_gpu_kind *kind)
{
    return kind->model ? PP_ORIGIN_LOOKED_UP : PP_ORIGIN_ASSUMED;
}

static double memory_gib(const struct pp_hardware *hardware)
{
    return (double)hardware->memory_bytes / (1 << 30);
}

__attribute__((format(printf, 4, 5))) static void add_row(struct libscols_table *table,
                                                          const char *name, enum pp_origin origin,
                                                          const char *format, ...)
{
    char value[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);

    struct libscols_line *line = scols_table_new_line(table, NULL);
    cli_table_set(line, 0, "%s", name);
    cli_table_set(line, 1, "%s", pp_origin_name(origin));
    cli_table_set(line, 2, "%s", value);
}

static void add_cpu_rows(struct libscols_table *table, const struct pp_hardware *hardware)
{
    if (*hardware->brand)
        add_row(table, "CPU", PP_ORIGIN_READ, "%s", hardware->brand);
    add_row(table, "Packages", PP_ORIGIN_READ, "%u", hardware->packages);
    add_row(table, "Threads", PP_ORIGIN_READ, "%u", hardware->threads);
    add_row(table, "Cores", PP_ORIGIN_READ, "%u", hardware->cores);
    for (size_t i = 0; i < hardware->core_kind_count; i++) {
        const struct pp_core_kind *kind = &hardware->core_kinds[i];
        add_row(table, "  Kind", kind->flop_per_cycle.origin, "%u x %s, %g FLOP per cycle",
                kind->cores, kind->microarchitecture, kind->flop_per_cycle.value);
        add_row(table, "  Base clock", kind->base_ghz.origin, "%.2f GHz", kind->base_ghz.value);
    }
    add_row(table, "Peak FP64", hardware->cpu_gflops.origin, "%.1f GFLOP/s",
            hardware->cpu_gflops.value);
}

static void add_device_rows(struct libscols_table *table, const struct pp_hardware *hardware)
{
    add_row(table, "GPUs", PP_ORIGIN_READ, "%u", hardware->gpus);
    for (size_t i = 0; i < hardware->gpu_kind_count; i++) {
        const struct pp_gpu_kind *kind = &hardware->gpu_kinds[i];
        add_row(table, "  Kind", gpu_origin(kind), "%u x %s (%04x:%04x)", kind->count,
                gpu_name(kind), kind->pci_vendor, kind->pci_device);
    }
    if (hardware->link_gbps.value > 0)
        add_row(table, "Link", hardware->link_gbps.origin, "%g Gb/s", hardware->link_gbps.value);
    else
        add_row(table, "Link", PP_ORIGIN_READ, "none");
}

int cli_probe_print_table(const struct cli_probe *probe)
{
    const struct pp_hardware *hardware = &probe->hardware;
    struct libscols_table *table =
        cli_table_create((const char *const[]){"FIGURE", "ORIGIN", "VALUE", NULL});
    add_cpu_rows(table, hardware);
    add_row(table, "NUMA nodes", PP_ORIGIN_READ, "%u", hardware->numa_nodes);
    add_row(table, "Memory", PP_ORIGIN_READ, "%.1f GiB", memory_gib(hardware));
    add_row(table, "Peak bandwidth", hardware->bandwidth_gbs.origin, "%.0f GB/s",
            hardware->bandwidth_gbs.value);
    add_device_rows(table, hardware);
    add_row(table, "Weight", probe->weight.origin, "%g", probe->weight.value);

    const struct pp_measurement *measured = probe->measurement;
    if (measured) {
        add_row(table, "FMA kernel", PP_ORIGIN_MEASURED, "%.1f GFLOP/s, %u x %s",
                measured->core_gflops * measured->cores, measured->cores, measured->instructions);
        add_row(table, "Triad", PP_ORIGIN_MEASURED, "%.1f GB/s", measured->bandwidth_gbs);
    }
    return cli_table_print(table);
}

static void put_text(struct json_object *object, const char *key, const char *text)
{
    json_object_object_add(object, key, cli_json_text(text));
}

static void put_number(struct json_object *object, const char *key, double value)
{
    json_object_object_add(object, key, cli_json_number(round(value * 100) / 100));
}

/* An object whose "origins" member says where each of its figures is from. */
static struct json_object *new_figures(void)
{
    struct json_object *object = json_object_new_object();
    json_object_object_add(object, "origins", json_object_new_object());
    return object;
}

static void put_origin(struct json_object *object, const char *key, enum pp_origin origin)
{
    put_text(json_object_object_get(object, "origins"), key, pp_origin_name(origin));
}

static void put_figure(struct json_object *object, const char *key, struct pp_figure figure)
{
    put_number(object, key, figure.value);
    put_origin(object, key, figure.origin);
}

static void put_read(struct json_object *object, const char *key, double value)
{
    put_figure(object, key, (struct pp_figure){value, PP_ORIGIN_READ});
}

static struct json_object *core_kinds_json(const struct pp_hardware *hardware)
{
    struct json_object *list = json_object_new_array();
    for (size_t i = 0; i < hardware->core_kind_count; i++) {
        const struct pp_core_kind *kind = &hardware->core_kinds[i];
        struct json_object *object = new_figures();
        put_text(object, "microarchitecture", kind->microarchitecture);
        put_read(object, "cores", kind->cores);
        put_figure(object, "base_ghz", kind->base_ghz);
        put_figure(object, "flop_per_cycle", kind->flop_per_cycle);
        json_object_array_add(list, object);
    }
    return list;
}

static struct json_object *gpu_kinds_json(const struct pp_hardware *hardware)
{
    struct json_object *list = json_object_new_array();
    for (size_t i = 0; i < hardware->gpu_kind_count; i++) {
        const struct pp_gpu_kind *kind = &hardware->gpu_kinds[i];
        char pci_id[sizeof "0000:0000"];
        snprintf(pci_id, sizeof pci_id, "%04x:%04x", kind->pci_vendor, kind->pci_device);
        struct json_object *object = new_figures();
        put_text(object, "model", gpu_name(kind));
        put_origin(object, "model", gpu_origin(kind));
        put_text(object, "pci_id", pci_id);
        put_read(object, "count", kind->count);
        json_object_array_add(list, object);
    }
    return list;
}

static struct json_object *measurement_json(const struct pp_measurement *measured)
{
    struct json_object *object = new_figures();
    put_text(object, "instructions", measured->instructions);
    put_read(object, "cores", measured->cores);
    put_figure(object, "cpu_gflops",
               (struct pp_figure){measured->core_gflops * measured->cores, PP_ORIGIN_MEASURED});
    put_figure(object, "bandwidth_gbs",
               (struct pp_figure){measured->bandwidth_gbs, PP_ORIGIN_MEASURED});
    return object;
}

int cli_probe_print_json(const struct cli_probe *probe)
{
    const struct pp_hardware *hardware = &probe->hardware;
    struct json_object *object = new_figures();
    put_text(object, "cpu", hardware->brand);
    put_read(object, "packages", hardware->packages);
    put_read(object, "threads", hardware->threads);
    put_read(object, "cores", hardware->cores);
    json_object_object_add(object, "core_kinds", core_kinds_json(hardware));
    put_figure(object, "cpu_gflops", hardware->cpu_gflops);
    put_read(object, "numa_nodes", hardware->numa_nodes);
    put_read(object, "memory_gib", memory_gib(hardware));
    put_figure(object, "bandwidth_gbs", hardware->bandwidth_gbs);
    put_read(object, "gpus", hardware->gpus);
    json_object_object_add(object, "gpu_kinds", gpu_kinds_json(hardware));
    put_figure(object, "link_gbps", hardware->link_gbps);
    put_figure(object, "weight", probe->weight);
    if (probe->measurement)
        json_object_object_add(object, "measured", measurement_json(probe->measurement));
    return cli_json_print(object);
}
