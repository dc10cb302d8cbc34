#include <stdlib.h>

#include "api/api.h"
#include "base/version.h"

const char *pp_version(void)
{
    return PP_VERSION;
}

struct pp_error *pp_api_error(void)
{
    static _Thread_local struct pp_error error;
    return &error;
}

const char *pp_last_error(void)
{
    return pp_api_error()->text;
}

void *pp_api_allocate(size_t size)
{
    void *object = calloc(1, size);
    if (!object)
        (void)pp_fail_memory(pp_api_error());
    return object;
}

void pp_api_unknown_key(unsigned key)
{
    pp_error_set(pp_api_error(), "libpreferpower " PP_VERSION " has no key %u here", key);
}
