/* Reads the tables of reference data, which are kept outside the repository. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "unit.h"

#define REFERENCE(name) PP_SOURCE_DIR "/../shared/data/" name

struct reference {
    FILE *file;
    char line[2048];
    char *cells[32];
    size_t rows; /* read so far, after the header */
};

/* Skips the test when the file is missing. */
static inline void reference_require(const char *path)
{
    if (access(path, R_OK) != 0) {
        print_message("%s is missing\n", path);
        skip();
    }
}

static inline void reference_open(struct reference *table, const char *path)
{
    reference_require(path);
    *table = (struct reference){.file = fopen(path, "r")};
    assert_true(table->file && fgets(table->line, sizeof table->line, table->file));
}

/* Closes the table after its last row. */
static inline bool reference_next(struct reference *table)
{
    if (!table->file)
        return false;
    if (!fgets(table->line, sizeof table->line, table->file)) {
        fclose(table->file);
        return false;
    }
    char *rest = table->line;
    for (size_t i = 0; i < sizeof table->cells / sizeof *table->cells; i++)
        table->cells[i] = rest ? strsep(&rest, "\t\n") : "";
    table->rows++;
    return true;
}

static inline double reference_number(const struct reference *table, size_t column)
{
    return strtod(table->cells[column], NULL);
}

#define assert_near(what, actual, expected, tolerance)                                             \
    do {                                                                                           \
        double actual_ = (actual), expected_ = (expected);                                         \
        if (!(actual_ >= expected_ * (1 - (tolerance)) &&                                          \
              actual_ <= expected_ * (1 + (tolerance))))                                           \
            fail_msg("%s: %g, not %g", (what), actual_, expected_);                                \
    } while (0)
