/* Submits one attempt by running sbatch, so that the plugin places it like any other job. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/macros.h"
#include "base/text.h"
#include "farm/parts.h"
#include "farm/ticket.h"
#include "output.h"

struct answer {
    int status; /* as waitpid gives it */
    char output[32 * 1024];
    char messages[4 * 1024];
};

static void read_back(int descriptor, char *text, size_t size)
{
    ssize_t length = pread(descriptor, text, size - 1, 0);
    text[MAX(length, 0)] = '\0';
    close(descriptor);
}

/* Returns 0, or an errno when sbatch did not start. */
static int spawn_and_wait(char *const *argv, int output, int messages, int *status)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, messages, STDERR_FILENO);
    /* In its own process group, Ctrl-C cannot stop it between a pin and the pin's release. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    pid_t child;
    int cause = posix_spawnp(&child, argv[0], &files, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    *status = -1;
    if (cause == 0)
        TEMP_FAILURE_RETRY(waitpid(child, status, 0));
    return cause;
}

static int run_sbatch(struct cli_farm *farm, char *const *argv, struct answer *answer)
{
    /* Files, not pipes: nothing that sbatch leaves running can then hold the farm up. */
    int output = memfd_create("output", MFD_CLOEXEC);
    int messages = memfd_create("messages", MFD_CLOEXEC);
    int cause = output < 0 || messages < 0
                    ? EMFILE
                    : spawn_and_wait(argv, output, messages, &answer->status);
    read_back(output, answer->output, sizeof answer->output);
    read_back(messages, answer->messages, sizeof answer->messages);
    return cause ? cli_farm_fail(farm, "cannot run sbatch: %s", strerror(cause)) : CLI_OK;
}

static void pass_on(struct cli_farm *farm, const struct answer *answer)
{
    if (!*answer->messages)
        return;
    cli_farm_end_progress(farm);
    fputs(answer->messages, stderr);
}

static int add_preference(struct cli_farm *farm)
{
    struct answer help;
    if (run_sbatch(farm, (char *[]){"sbatch", "--help", NULL}, &help) != CLI_OK)
        return CLI_FAILED;
    if (!strstr(help.output, "--prefer-power"))
        cli_warn("sbatch has no --prefer-power here, so Slurm alone chooses the nodes");
    else if (farm->options.preference)
        pp_argv_add(&farm->sbatch, "%s", farm->options.preference);
    else if (pp_text_empty(getenv("PREFER_POWER"))) /* which the flag would override */
        pp_argv_add(&farm->sbatch, "--prefer-power");
    return CLI_OK;
}

int cli_farm_prepare_sbatch(struct cli_farm *farm)
{
    static const char *const refused_options[] = {
        "SBATCH_ARRAY_INX", "SBATCH_CLUSTERS", "SLURM_CLUSTERS", "SBATCH_ERROR", "SBATCH_WAIT",
    };
    for (size_t i = 0; i < PP_COUNT(refused_options); i++)
        unsetenv(refused_options[i]);

    char name[32];
    snprintf(name, sizeof name, "farm-%s", farm->manifest.id);
    farm->job_name = strdup(farm->options.job_name ? farm->options.job_name : name);
    farm->program = realpath("/proc/self/exe", NULL);
    if (!farm->job_name || !farm->program)
        return cli_fail("cannot find this program's path: %s", strerror(errno));

    /* The farm retries by itself: a requeued job would wait two minutes, and keep its pin. */
    pp_argv_split(&farm->sbatch, "sbatch --parsable --no-requeue --open-mode=append", NULL);
    pp_argv_add(&farm->sbatch, "--job-name=%s", farm->job_name);
    int status = add_preference(farm);
    return farm->sbatch.failed ? cli_fail("out of memory") : status;
}

static int issue_ticket(struct cli_farm *farm, uint32_t index)
{
    struct pp_error error;
    struct pp_argv command = {0};
    const char *input = pp_input_store_get(&farm->store, index, &error);
    if (input)
        pp_argv_fill(&command, &farm->manifest.command, input);
    bool issued =
        input && pp_ticket_issue(cli_farm_ticket(farm, index).text, &command, &error) == 0;
    pp_argv_clear(&command);
    return issued ? CLI_OK : cli_farm_fail(farm, "%s", error.text);
}

static int send_job(struct cli_farm *farm, uint32_t index, struct answer *answer)
{
    struct pp_argv argv = {0};
    char *log = pp_sbatch_literal_path(pp_folder_log(&farm->folder, index).text);
    for (size_t i = 0; i < farm->sbatch.count; i++)
        pp_argv_add(&argv, "%s", farm->sbatch.words[i]);
    pp_argv_add(&argv, "--output=%s", log ? log : "");
    for (size_t i = 0; i < farm->options.words.count; i++)
        pp_argv_add(&argv, "%s", farm->options.words.words[i]);
    pp_argv_add(&argv, "--");
    pp_argv_add(&argv, "%s", pp_folder_file(&farm->folder, PP_FOLDER_SCRIPT).text);
    pp_argv_add(&argv, "%s", farm->program);
    pp_argv_add(&argv, "farm");
    pp_argv_add(&argv, "--task=%s", cli_farm_ticket(farm, index).text);
    int status = argv.failed || !log ? cli_farm_fail(farm, "out of memory")
                                     : run_sbatch(farm, argv.words, answer);
    free(log);
    pp_argv_clear(&argv);
    return status;
}

/* A site's wrapper around sbatch may print lines of its own. */
static uint32_t find_job_id(char *output)
{
    unsigned long id = 0;
    for (const char *line; !id && (line = strsep(&output, "\n"));)
        if (strspn(line, "0123456789") == strcspn(line, ";"))
            id = strtoul(line, NULL, 10);
    return (uint32_t)id;
}

static enum cli_submission withdraw(struct cli_farm *farm, uint32_t index, enum cli_submission then)
{
    struct pp_event end = {.kind = PP_EVENT_END, .index = index, .outcome = PP_OUTCOME_WITHDRAWN};
    return cli_farm_record(farm, &end) == CLI_OK ? then : CLI_SUBMIT_FAILED;
}

static enum cli_submission handle_failure(struct cli_farm *farm, uint32_t index,
                                          const struct answer *answer)
{
    enum pp_sbatch_failure failure =
        WIFEXITED(answer->status) ? pp_sbatch_classify(answer->messages) : PP_SBATCH_UNSURE;
    if (failure == PP_SBATCH_REFUSED) {
        pass_on(farm, answer);
        cli_farm_warn(farm, "sbatch made no job for input %u", index + 1);
        return withdraw(farm, index, CLI_SUBMIT_FAILED);
    }
    if (!farm->told_limit) {
        pass_on(farm, answer);
        cli_farm_warn(farm, "Slurm takes no more jobs for now; the rest follow as it allows");
        farm->told_limit = true;
    }
    if (failure == PP_SBATCH_LIMITED)
        return withdraw(farm, index, CLI_SUBMIT_LATER);
    cli_farm_add_flight(farm, index);
    return CLI_SUBMIT_LATER;
}

enum cli_submission cli_farm_submit(struct cli_farm *farm, uint32_t index)
{
    /* On disk first, so that after a crash the next run knows to look for a job. */
    if (cli_farm_record(farm, &(struct pp_event){.kind = PP_EVENT_SUBMIT, .index = index}) !=
        CLI_OK)
        return CLI_SUBMIT_FAILED;
    struct answer answer;
    if (issue_ticket(farm, index) != CLI_OK || send_job(farm, index, &answer) != CLI_OK)
        return withdraw(farm, index, CLI_SUBMIT_FAILED);
    struct pp_event job = {
        .kind = PP_EVENT_JOB, .index = index, .job_id = find_job_id(answer.output)};
    if (job.job_id == 0)
        return handle_failure(farm, index, &answer);

    if (!farm->told_messages && *answer.messages) {
        pass_on(farm, &answer);
        farm->told_messages = true;
    }
    int status = cli_farm_record(farm, &job);
    cli_farm_add_flight(farm, index);
    return status == CLI_OK ? CLI_SUBMITTED : CLI_SUBMIT_FAILED;
}
