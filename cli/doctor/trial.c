#include "doctor/trial.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

static const double poll_seconds = 0.005;

static _Noreturn void be_child(int output, int (*step)(const void *), const void *argument)
{
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    int status = step(argument);
    fflush(NULL);
    _exit(status);
}

/* Returns false, with the child gone, when it took too long. */
static bool await(pid_t child, int *status)
{
    double deadline = pp_clock_now() + CLI_TRIAL_SECONDS;
    do {
        pp_clock_pause(poll_seconds);
        if (waitpid(child, status, WNOHANG) == child)
            return true;
    } while (pp_clock_now() < deadline);
    kill(child, SIGKILL);
    waitpid(child, status, 0);
    return false;
}

void cli_trial_call(struct cli_trial *trial, int (*step)(const void *), const void *argument)
{
    *trial = (struct cli_trial){.status = CLI_TRIAL_CUT_OFF};
    /* Where the caller ignores it, a child's exit code is thrown away. */
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    int output = memfd_create("trial", MFD_CLOEXEC);
    pid_t child = output < 0 ? -1 : fork();
    if (child == 0)
        be_child(output, step, argument);
    int status;
    if (child < 0)
        snprintf(trial->output, sizeof trial->output, "cannot fork: %s", strerror(errno));
    else if (!await(child, &status))
        snprintf(trial->output, sizeof trial->output, "no answer in %d s", CLI_TRIAL_SECONDS);
    else if (WIFSIGNALED(status))
        snprintf(trial->output, sizeof trial->output, "crashed: %s", strsignal(WTERMSIG(status)));
    else if (pread(output, trial->output, sizeof trial->output - 1, 0) >= 0)
        trial->status = WEXITSTATUS(status);
    if (output >= 0)
        close(output);
}

static int execute(const void *argv)
{
    char *const *words = argv;
    execvp(words[0], words);
    return CLI_TRIAL_NO_PROGRAM;
}

void cli_trial_run(struct cli_trial *trial, const char *const *argv)
{
    cli_trial_call(trial, execute, argv);
}

const char *cli_trial_line(struct cli_trial *trial, const char *word)
{
    const char *chosen = "";
    char *position;
    for (const char *line = strtok_r(trial->output, "\n", &position); line;
         line = strtok_r(NULL, "\n", &position)) {
        chosen = line;
        if (word && strstr(line, word))
            break;
    }
    return chosen;
}
