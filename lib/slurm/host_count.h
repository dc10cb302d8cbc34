/* Sizes a host list without expanding it: two ranges in one name can mean billions of hosts. */
#pragma once

#include <stdbool.h>

enum {
    PP_HOSTS_MAX = 200000,
    PP_HOSTS_MAX_STEMS = 1024, /* libslurm's time grows with the square of these */
};

struct pp_host_count {
    double hosts;
    double stems; /* names without their last range: r[1-2]n[1-9] has two */
    bool plain;   /* has hosts, and only sound ranges, commas and the usual characters of names */
};

struct pp_host_count pp_host_count(const char *list);
