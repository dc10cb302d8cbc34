/* Preloaded, this keeps the bytes that a process has allocated in the file $HEAP_FILE.PID. */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *report(void *stem)
{
    char path[256];
    snprintf(path, sizeof path, "%s.%d", (const char *)stem, getpid());
    for (;;) {
        sleep(1);
        struct mallinfo2 heap = mallinfo2();
        FILE *file = fopen(path, "ae");
        if (!file)
            return NULL;
        fprintf(file, "%zu\n", heap.uordblks + heap.hblkhd);
        fclose(file);
    }
}

/* The thread must not take the signals that slurmctld waits for. */
__attribute__((constructor)) static void start(void)
{
    char *stem = getenv("HEAP_FILE");
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (stem)
        pthread_create(&thread, NULL, report, stem);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
