#include "nodes/print.h"

#include "output.h"
#include "rank/power.h"

static void add(struct json_object *object, const char *key, struct json_object *value)
{
    json_object_object_add_ex(object, key, value, JSON_C_OBJECT_KEY_IS_CONSTANT);
}

static struct json_object *describe_gpus(const struct pp_gpus *gpus)
{
    struct json_object *list = json_object_new_array_ext((int)gpus->count + 1);
    for (size_t i = 0; i < gpus->count && !gpus->groups[i].shards; i++) {
        const struct pp_gpu_group *group = &gpus->groups[i];
        struct json_object *object = json_object_new_object();
        add(object, "type", cli_json_text_or_null(group->gres.type));
        add(object, "count", json_object_new_uint64(group->gres.count));
        add(object, "model",
            cli_json_text_or_null(group->device.model ? group->device.model->name : NULL));
        add(object, "known", json_object_new_boolean(group->device.known));
        json_object_array_add(list, object);
    }
    return list;
}

static struct json_object *describe_figure(const struct pp_core_rating *figure)
{
    static const char *const bases[] = {
        [PP_BASIS_ASSUMED] = "assumed",
        [PP_BASIS_ESTIMATED] = "estimated",
        [PP_BASIS_MEASURED] = "measured",
    };
    struct json_object *object = json_object_new_object();
    add(object, "value", cli_json_number(figure->value));
    add(object, "basis", json_object_new_string(bases[figure->basis]));
    return object;
}

static struct json_object *describe_node(const struct pp_ranked *ranked)
{
    static const char *const records[] = {
        [PP_RECORD_VALID] = "valid",     [PP_RECORD_MISSING] = "missing",
        [PP_RECORD_FOREIGN] = "foreign", [PP_RECORD_CORRUPT] = "corrupt",
        [PP_RECORD_FUTURE] = "future",
    };
    const struct pp_node *node = ranked->node;
    const struct pp_power *power = node->power;
    struct json_object *object = json_object_new_object();
    add(object, "name", json_object_new_string(node->name));
    add(object, "weight", cli_json_number(power->weight));
    add(object, "score", cli_json_number(ranked->score.value));
    add(object, "state", json_object_new_string(pp_node_state_name(node)));
    add(object, "cores", json_object_new_uint64(power->cores));
    add(object, "cpu", cli_json_text_or_null(power->cpu));
    add(object, "core_gflops", describe_figure(&power->core[PP_CORE_GFLOPS]));
    add(object, "core_bandwidth_gbs", describe_figure(&power->core[PP_CORE_BANDWIDTH]));
    add(object, "gpus", json_object_new_uint64(power->gpu_count));
    add(object, "gpu_types", describe_gpus(&power->gpus));
    add(object, "link_gbps", cli_json_number(power->link_gbps));
    add(object, "below_peers", cli_json_text_or_null(pp_power_shortfall(power)));
    add(object, "record", json_object_new_string(records[node->kind->record_state]));
    return object;
}

int cli_nodes_print_json(const struct cli_ranking *ranking)
{
    struct json_object *list = json_object_new_array();
    for (size_t i = 0; list && i < ranking->count; i++)
        json_object_array_add(list, describe_node(&ranking->nodes[i]));
    return cli_json_print(list);
}
