#include "config/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

char *pp_path_beside(const char *file, const char *name)
{
    const char *slash = strrchr(file, '/');
    int folder = slash && *name != '/' ? (int)(slash - file) + 1 : 0;
    char *path;
    return asprintf(&path, "%.*s%s", folder, file, name) < 0 ? NULL : path;
}

FILE *pp_path_open(const char *path, struct pp_error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (stream)
        return stream;
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    pp_error_set(error, "cannot read %s: %s", path, strerror(cause));
    errno = cause;
    return NULL;
}

bool pp_path_search(const char *folders, const char *name, char path[PATH_MAX])
{
    for (size_t length; folders && *folders; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folders, name);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}
