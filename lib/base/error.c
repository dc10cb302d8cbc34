#include "base/error.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void pp_error_set(struct pp_error *error, const char *format, ...)
{
    if (!error)
        return;
    /* A copy, so that the old text may be among the arguments. */
    struct pp_error next;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    for (char *letter = next.text; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    *error = next;
}
