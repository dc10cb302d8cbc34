#include "slurm/host_count.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

enum {
    LONGEST_RANGE = 65536, /* libslurm prints an error of its own beyond this */
    MOST_RANGE_DIGITS = 9,
};

static const char *read_bound(const char *text, unsigned long *bound)
{
    size_t digits = strspn(text, "0123456789");
    *bound = strtoul(text, NULL, 10);
    return digits > 0 && digits <= MOST_RANGE_DIGITS ? text + digits : NULL;
}

/* Counts "[1-4,7]". Returns its closing bracket, or NULL when it is malformed. */
static const char *count_ranges(const char *text, double *count)
{
    *count = 0;
    do {
        unsigned long low;
        text = read_bound(text + 1, &low);
        unsigned long high = low;
        if (text && *text == '-')
            text = read_bound(text + 1, &high);
        if (!text || high < low || high - low >= LONGEST_RANGE)
            return NULL;
        *count += (double)(high - low + 1);
    } while (*text == ',');
    return *text == ']' ? text : NULL;
}

/* Adds the name that `text` starts with, and returns its end. */
static const char *count_name(const char *text, struct pp_host_count *total)
{
    double hosts = 0, stems = 0;
    for (; *text && *text != ',' && !isspace((unsigned char)*text); text++) {
        double in_ranges;
        const char *bracket = *text == '[' ? count_ranges(text, &in_ranges) : NULL;
        stems = MAX(hosts, 1);
        hosts = bracket ? stems * in_ranges : stems;
        if (bracket)
            text = bracket;
        else if (!isalnum((unsigned char)*text) && !strchr("-_.", *text))
            total->plain = false;
    }
    total->hosts += hosts;
    total->stems += stems;
    return text;
}

struct pp_host_count pp_host_count(const char *list)
{
    struct pp_host_count total = {.plain = true};
    for (; *(list = count_name(list, &total)); list++)
        if (*list != ',')
            total.plain = false;
    if (total.hosts == 0)
        total.plain = false;
    return total;
}
