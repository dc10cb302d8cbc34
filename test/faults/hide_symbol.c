/* Preloaded, this makes a real Slurm look like one that does not export slurm_option_set. */
#include <dlfcn.h>
#include <string.h>

void *dlsym(void *restrict handle, const char *restrict name)
{
    void *(*real)(void *, const char *);
    void *address = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    memcpy(&real, &address, sizeof address);
    return strcmp(name, "slurm_option_set") == 0 ? NULL : real(handle, name);
}
