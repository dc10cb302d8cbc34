#include "slurm/local_conf.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "slurm/compat.h"

static bool try_file(char path[PATH_MAX], const char *prefix, const char *name)
{
    struct stat status;
    snprintf(path, PATH_MAX, "%s%s", prefix, name);
    return access(path, R_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size > 0;
}

/* libslurm does not export its built-in path, which is PREFIX/etc unless a package changed it. */
static bool try_beside_libslurm(char path[PATH_MAX])
{
    Dl_info library;
    char file[PATH_MAX];
    return dladdr((void *)slurm_init, &library) && realpath(library.dli_fname, file) &&
           try_file(path, dirname(dirname(file)), "/etc/slurm.conf");
}

bool pp_slurm_find_conf(char path[PATH_MAX])
{
    const char *named = getenv("SLURM_CONF");
    if (named)
        return try_file(path, "", named);
    return try_beside_libslurm(path) || try_file(path, "/etc/slurm", "/slurm.conf") ||
           try_file(path, "/run/slurm/conf", "/slurm.conf");
}
