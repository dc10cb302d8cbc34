/* What the fuzz targets share. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, it stays in a release build. */
#define REQUIRE(condition) require(condition, __FILE__, __LINE__, #condition)

static inline void require(bool holds, const char *file, int line, const char *text)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, text);
    abort();
}

/* The input up to its first zero byte, in memory of just that size. The caller frees it. */
static inline char *text_of(const uint8_t *data, size_t size)
{
    char *text = strndup(size > 0 ? (const char *)data : "", size);
    REQUIRE(text);
    return text;
}

static inline void make_upper(char *text)
{
    for (; *text; text++)
        *text = (char)toupper((unsigned char)*text);
}

/* Whatever the input, a failure is one line that cannot steer a terminal. */
static inline void require_message(const struct pp_error *error)
{
    REQUIRE(error->text[0]);
    for (const char *letter = error->text; *letter; letter++)
        REQUIRE(!iscntrl((unsigned char)*letter));
}
