/* Submits one attempt by running sbatch, so that the plugin places it like any other job. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "batch/submit.h"
#include "batch/ticket.h"
#include "farm/parts.h"
#include "output.h"

static int run_sbatch(struct pp_argv *argv, struct pp_sbatch_answer *answer)
{
    struct pp_error error;
    return pp_sbatch_run(argv, answer, &error) ? cli_fail("%s", error.text) : CLI_OK;
}

static void pass_on(const struct pp_sbatch_answer *answer)
{
    if (!*answer->messages)
        return;
    cli_progress_erase();
    fputs(answer->messages, stderr);
}

static int add_preference(struct cli_farm *farm)
{
    struct pp_sbatch_answer help;
    struct pp_argv argv = {0};
    pp_argv_split(&argv, "sbatch --help", NULL);
    if (run_sbatch(&argv, &help) != CLI_OK)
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
    char name[32];
    snprintf(name, sizeof name, "farm-%s", farm->manifest.id);
    farm->job_name = strdup(farm->options.job_name ? farm->options.job_name : name);
    farm->program = realpath("/proc/self/exe", NULL);
    if (!farm->job_name || !farm->program)
        return cli_fail("cannot find this program's path: %s", strerror(errno));

    pp_sbatch_begin(&farm->sbatch, farm->job_name);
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
    return issued ? CLI_OK : cli_fail("%s", error.text);
}

static int send_job(struct cli_farm *farm, uint32_t index, struct pp_sbatch_answer *answer)
{
    struct pp_argv argv = {0};
    pp_argv_extend(&argv, farm->sbatch.words, farm->sbatch.count);
    pp_sbatch_add_log(&argv, pp_folder_log(&farm->folder, index).text);
    pp_argv_extend(&argv, farm->options.words.words, farm->options.words.count);
    pp_sbatch_add_task(&argv, pp_folder_file(&farm->folder, PP_FOLDER_SCRIPT).text, farm->program,
                       "farm", cli_farm_ticket(farm, index).text);
    return run_sbatch(&argv, answer);
}

static enum cli_submission withdraw(struct cli_farm *farm, uint32_t index, enum cli_submission then)
{
    struct pp_event end = {.kind = PP_EVENT_END, .index = index, .outcome = PP_OUTCOME_WITHDRAWN};
    return cli_farm_record(farm, &end) == CLI_OK ? then : CLI_SUBMIT_FAILED;
}

static enum cli_submission handle_failure(struct cli_farm *farm, uint32_t index,
                                          const struct pp_sbatch_answer *answer)
{
    enum pp_sbatch_failure failure = answer->failure;
    if (failure == PP_SBATCH_REFUSED) {
        pass_on(answer);
        cli_warn("sbatch made no job for input %u", index + 1);
        return withdraw(farm, index, CLI_SUBMIT_FAILED);
    }
    if (!farm->told_limit) {
        pass_on(answer);
        cli_warn("Slurm takes no more jobs for now; the rest follow as it allows");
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
    struct pp_sbatch_answer answer;
    if (issue_ticket(farm, index) != CLI_OK || send_job(farm, index, &answer) != CLI_OK)
        return withdraw(farm, index, CLI_SUBMIT_FAILED);
    struct pp_event job = {.kind = PP_EVENT_JOB, .index = index, .job_id = answer.job_id};
    if (job.job_id == 0)
        return handle_failure(farm, index, &answer);

    if (!farm->told_messages && *answer.messages) {
        pass_on(&answer);
        farm->told_messages = true;
    }
    int status = cli_farm_record(farm, &job);
    cli_farm_add_flight(farm, index);
    return status == CLI_OK ? CLI_SUBMITTED : CLI_SUBMIT_FAILED;
}
