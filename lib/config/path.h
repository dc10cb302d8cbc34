/* Finding and opening configuration files. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/* `name` if it is absolute, or else `name` in the folder of `file`. The caller frees it. */
char *pp_path_beside(const char *file, const char *name);

/* Opens for reading, and never waits, as it would for a pipe. Sets errno on failure. */
FILE *pp_path_open(const char *path, struct pp_error *error);

/* The file in the first folder of a colon list, such as PluginDir, that has it. */
bool pp_path_search(const char *folders, const char *name, char path[PATH_MAX]);
