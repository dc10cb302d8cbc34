/* Runs a step in a child process, because libslurm answers some faults by exiting or waiting. */
#pragma once

enum {
    CLI_TRIAL_SECONDS = 15,
    CLI_TRIAL_CUT_OFF = -1,
    CLI_TRIAL_NO_PROGRAM = 127,
};

struct cli_trial {
    int status;         /* the exit code, or CLI_TRIAL_CUT_OFF after a time-out or a crash */
    char output[32768]; /* stdout and stderr together; after a time-out or a crash, that fact */
};

/* `step` returns the exit code. */
void cli_trial_call(struct cli_trial *trial, int (*step)(const void *), const void *argument);

/* Looks for argv[0] in PATH. */
void cli_trial_run(struct cli_trial *trial, const char *const *argv);

/* Cuts the output after the first line that has `word`, or else the last line, and returns that. */
const char *cli_trial_line(struct cli_trial *trial, const char *word);
