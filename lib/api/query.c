/* A query keeps its options as text, and is read into a request for each plan. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/api.h"
#include "api/values.h"
#include "base/macros.h"
#include "base/text.h"
#include "plan/constraint.h"
#include "slurm/guest.h"

enum {
    LONGEST_VALUE = 65536,
    MOST_PER_NODE = UINT16_MAX - 2, /* Slurm keeps these counts in 16 bits, and reserves two */
};

#define OPTIONS(X)                                                                                 \
    X(ARRAY, "array")                                                                              \
    X(CONSTRAINT, "constraint")                                                                    \
    X(CPUS_PER_GPU, "cpus-per-gpu")                                                                \
    X(CPUS_PER_TASK, "cpus-per-task")                                                              \
    X(EXCLUDE, "exclude")                                                                          \
    X(EXCLUSIVE, "exclusive")                                                                      \
    X(GPUS, "gpus")                                                                                \
    X(GPUS_PER_NODE, "gpus-per-node")                                                              \
    X(GPUS_PER_TASK, "gpus-per-task")                                                              \
    X(GRES, "gres")                                                                                \
    X(HOLD, "hold")                                                                                \
    X(MEM, "mem")                                                                                  \
    X(MEM_PER_CPU, "mem-per-cpu")                                                                  \
    X(MEM_PER_GPU, "mem-per-gpu")                                                                  \
    X(MINCPUS, "mincpus")                                                                          \
    X(NODES, "nodes")                                                                              \
    X(NTASKS, "ntasks")                                                                            \
    X(NTASKS_PER_CORE, "ntasks-per-core")                                                          \
    X(NTASKS_PER_NODE, "ntasks-per-node")                                                          \
    X(PARTITION, "partition")                                                                      \
    X(PREFER, "prefer")                                                                            \
    X(RESERVATION, "reservation")                                                                  \
    X(THREADS_PER_CORE, "threads-per-core")                                                        \
    X(TIME, "time")                                                                                \
    X(TMP, "tmp")

#define AS_ID(id, name) id,
#define AS_NAME(id, name) name,
enum option {
    OPTIONS(AS_ID)
};
static const char *const names[] = {OPTIONS(AS_NAME)};

struct pp_query {
    char *values[PP_COUNT(names)]; /* NULL when not given, and "" when given without a value */
};

static int read_sharing(const char *text, enum pp_sharing *sharing, struct pp_error *error)
{
    if (!*text)
        *sharing = PP_SHARING_EXCLUSIVE;
    else if (strcasecmp(text, "user") == 0)
        *sharing = PP_SHARING_OWN_JOBS;
    else if (strcasecmp(text, "mcs") == 0)
        *sharing = PP_SHARING_MCS;
    else
        return pp_fail(error, "'%.64s' is neither user nor mcs", text);
    return 0;
}

static int read_features(const char *text, const char **features, struct pp_error *error)
{
    struct pp_constraint parsed;
    *features = text;
    return pp_constraint_parse(text, &parsed, error);
}

static int read_wide_count(const char *text, uint64_t *count, struct pp_error *error)
{
    uint32_t narrow = 0;
    int result = pp_sbatch_count(text, MOST_PER_NODE, &narrow, error);
    *count = narrow;
    return result;
}

static int read_disk(const char *text, uint32_t *mb, struct pp_error *error)
{
    uint64_t wide = 0;
    int result = pp_sbatch_size(text, &wide, error);
    *mb = (uint32_t)MIN(wide, (uint64_t)UINT32_MAX);
    return result;
}

static int apply(enum option option, const char *text, struct pp_request *request,
                 struct pp_error *error)
{
    if (!*text && option != EXCLUSIVE && option != HOLD)
        return pp_fail(error, "it needs a value");
    switch (option) {
    case ARRAY:
        return pp_sbatch_array(text, &request->array_width, error);
    case CONSTRAINT:
        return read_features(text, &request->constraint, error);
    case CPUS_PER_GPU:
        return read_wide_count(text, &request->cpus_per_gpu, error);
    case CPUS_PER_TASK:
        return pp_sbatch_count(text, MOST_PER_NODE, &request->cpus_per_task, error);
    case EXCLUDE:
        return pp_sbatch_hosts(text, &request->excluded, error);
    case EXCLUSIVE:
        return read_sharing(text, &request->sharing, error);
    case GPUS:
        return pp_sbatch_gpus(text, &request->gres_per_job, error);
    case GPUS_PER_NODE:
        return pp_sbatch_gpus(text, &request->gres_per_node, error);
    case GPUS_PER_TASK:
        return pp_sbatch_gpus(text, &request->gres_per_task, error);
    case GRES:
        return pp_sbatch_gres(text, &request->gres_per_node, error);
    case HOLD:
        request->waits = true;
        return *text ? pp_fail(error, "it takes no value") : 0;
    case MEM:
    case MEM_PER_CPU:
        request->has_memory = true;
        request->memory.per_cpu = option == MEM_PER_CPU;
        return pp_sbatch_size(text, &request->memory.mb, error);
    case MEM_PER_GPU:
        return pp_sbatch_size(text, &request->memory_per_gpu_mb, error);
    case MINCPUS:
        return pp_sbatch_count(text, MOST_PER_NODE, &request->min_cpus_per_node, error);
    case NODES:
        return pp_sbatch_range(text, &request->min_nodes, &request->max_nodes, error);
    case NTASKS:
        return pp_sbatch_count(text, INT32_MAX, &request->tasks, error);
    case NTASKS_PER_CORE:
        return pp_sbatch_count(text, MOST_PER_NODE, &request->tasks_per_core, error);
    case NTASKS_PER_NODE:
        return pp_sbatch_count(text, MOST_PER_NODE, &request->tasks_per_node, error);
    case PARTITION:
        request->partitions = text;
        break;
    case PREFER:
        return read_features(text, &request->prefer, error);
    case RESERVATION:
        request->reservation = text;
        break;
    case THREADS_PER_CORE:
        return pp_sbatch_count(text, MOST_PER_NODE, &request->threads_per_core, error);
    case TIME:
        return pp_slurm_read_minutes(text, &request->minutes, error);
    case TMP:
        return read_disk(text, &request->tmp_disk_mb, error);
    }
    return 0;
}

static int find_option(const char *name, struct pp_error *error)
{
    if (strncmp(name, "--", 2) == 0)
        name += 2;
    for (size_t i = 0; i < PP_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return (int)i;
    pp_error_set(error, "unknown option '%.40s'", name);
    const char *nearest = pp_text_nearest(name, names, PP_COUNT(names));
    if (nearest)
        pp_error_set(error, "%s (did you mean %s?)", error->text, nearest);
    for (size_t i = 0; i < PP_COUNT(names); i++)
        pp_error_set(error, "%s%s %s", error->text, i == 0 ? "; valid:" : ",", names[i]);
    return -1;
}

static int check_value(enum option option, const char *text, struct pp_error *error)
{
    struct pp_request trial = {0};
    int result = strnlen(text, LONGEST_VALUE + 1) > LONGEST_VALUE
                     ? pp_fail(error, "the value is over %d bytes long", LONGEST_VALUE)
                     : apply(option, text, &trial, error);
    pp_request_clear(&trial);
    return result ? pp_fail(error, "--%s: %s", names[option], error->text) : 0;
}

pp_query *pp_query_create(void)
{
    return pp_api_allocate(sizeof(pp_query));
}

int pp_query_set(pp_query *query, const char *option, const char *value)
{
    struct pp_error *error = pp_api_error();
    const char *text = value ? value : "";
    int index = find_option(option ? option : "", error);
    if (index < 0 || check_value((enum option)index, text, error))
        return -1;
    char *copy = strdup(text);
    if (!copy)
        return pp_fail_memory(error);
    free(query->values[index]);
    query->values[index] = copy;
    return 0;
}

int pp_query_read(const pp_query *query, struct pp_request *request, struct pp_error *error)
{
    char *const *values = query->values;
    *request = (struct pp_request){.user = getuid(), .batch = true};
    if ((values[MEM] != NULL) + (values[MEM_PER_CPU] != NULL) + (values[MEM_PER_GPU] != NULL) > 1)
        return pp_fail(error, "--mem, --mem-per-cpu and --mem-per-gpu exclude each other");
    for (size_t i = 0; i < PP_COUNT(names); i++)
        if (values[i] && apply((enum option)i, values[i], request, error))
            return -1;
    return pp_query_derive(request, error);
}

void pp_query_destroy(pp_query *query)
{
    for (size_t i = 0; query && i < PP_COUNT(names); i++)
        free(query->values[i]);
    free(query);
}
