/* Host lists such as n[1-4,7], through Slurm's own calls. They work without pp_slurm_open. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct pp_hosts {
    char **names; /* sorted for pp_hosts_has, without repeats */
    size_t count;
};

/* NULL and "" give no hosts. A list that would take libslurm long is refused at once. */
int pp_hosts_expand(const char *list, struct pp_hosts *hosts, struct pp_error *error);
bool pp_hosts_has(const struct pp_hosts *hosts, const char *name);
void pp_hosts_clear(struct pp_hosts *hosts);

/* The names as one sorted host list, which the caller frees. NULL when memory runs out. */
char *pp_hosts_fold(const char *const *names, size_t count);
