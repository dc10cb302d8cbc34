#include "hardware/weigh.h"

#include "base/macros.h"
#include "rank/weight.h"

struct pp_figure pp_hardware_weigh(const struct pp_hardware *hardware,
                                   const struct pp_settings *settings)
{
    double units = 0;
    enum pp_origin origin = PP_ORIGIN_READ;
    for (size_t i = 0; i < hardware->gpu_kind_count; i++) {
        const struct pp_gpu_kind *kind = &hardware->gpu_kinds[i];
        struct pp_device device = pp_device_named(settings, kind->model ? kind->model->name : NULL);
        units += kind->count * device.weight_units;
        origin = MAX(origin, device.known ? PP_ORIGIN_LOOKED_UP : PP_ORIGIN_ASSUMED);
    }
    return (struct pp_figure){pp_weight(settings, hardware->cores, units), origin};
}
