#include "json_text.h"

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct json_object *cli_json_text(const char *text)
{
    iconv_t filter = iconv_open("UTF-8//IGNORE", "UTF-8");
    if ((intptr_t)filter == -1)
        return NULL;
    size_t unread = strlen(text), room = unread;
    char *valid = calloc(room + 1, 1), *out = valid, *in = (char *)text;
    if (valid)
        iconv(filter, &in, &unread, &out, &room);
    iconv_close(filter);
    struct json_object *string = valid ? json_object_new_string(valid) : NULL;
    free(valid);
    return string;
}
