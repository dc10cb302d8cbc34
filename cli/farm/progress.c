/* The progress line, and the phrases that it shares with the summary and the logs. */
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "farm/parts.h"

enum {
    LOG_SECONDS = 10 /* between two lines, where they cannot overwrite each other */
};

struct cli_farm_phrase cli_farm_duration(double seconds)
{
    struct cli_farm_phrase phrase;
    long whole = lround(seconds), minutes = (whole + 30) / 60;
    if (seconds < 10)
        snprintf(phrase.text, sizeof phrase.text, "%.1fs", seconds);
    else if (whole < 60)
        snprintf(phrase.text, sizeof phrase.text, "%lds", whole);
    else if (whole < 3600)
        snprintf(phrase.text, sizeof phrase.text, "%ldm%02lds", whole / 60, whole % 60);
    else
        snprintf(phrase.text, sizeof phrase.text, "%ldh%02ldm", minutes / 60, minutes % 60);
    return phrase;
}

struct cli_farm_phrase cli_farm_reason(const struct pp_task *task)
{
    static const char *const reasons[PP_OUTCOME_COUNT] = {
        [PP_OUTCOME_TIMED_OUT] = "time limit reached",
        [PP_OUTCOME_OUT_OF_MEMORY] = "out of memory",
        [PP_OUTCOME_LOST] = "job or node lost",
        [PP_OUTCOME_NOT_STARTED] = "job failed before the command",
    };
    struct cli_farm_phrase phrase;
    if (task->outcome == PP_OUTCOME_EXITED)
        snprintf(phrase.text, sizeof phrase.text, "exit status %u", task->code);
    else if (task->outcome == PP_OUTCOME_KILLED)
        snprintf(phrase.text, sizeof phrase.text, "signal %u (%s)", task->code,
                 strsignal(task->code));
    else
        snprintf(phrase.text, sizeof phrase.text, "%s",
                 reasons[task->outcome] ? reasons[task->outcome] : pp_outcome_name(task->outcome));
    return phrase;
}

static void describe(const struct cli_farm *farm, char *text, size_t size)
{
    const uint32_t *in_stage = farm->tasks.in_stage;
    uint32_t left = in_stage[PP_TASK_DUE] + in_stage[PP_TASK_SUBMITTED];
    double estimate =
        pp_pace_estimate(pp_clock_now() - farm->first_start, farm->ended, farm->load.running, left);
    char ending[96] = "";
    if (farm->reason)
        snprintf(ending, sizeof ending, " (%s)", farm->reason);
    else if (estimate >= 1)
        snprintf(ending, sizeof ending, "; about %s left", cli_farm_duration(estimate).text);
    snprintf(text, size, "%u/%u succeeded, %u failed, %u running, %u waiting%s",
             in_stage[PP_TASK_SUCCEEDED], farm->tasks.count, in_stage[PP_TASK_FAILED],
             farm->load.running, farm->load.waiting, ending);
}

void cli_farm_show_progress(struct cli_farm *farm)
{
    char text[256];
    describe(farm, text, sizeof text);
    struct winsize terminal;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) == 0) {
        /* A line that wraps cannot be overwritten. */
        fprintf(stderr, "\r%.*s\033[K", terminal.ws_col - 1, text);
        farm->progress_open = true;
        return;
    }
    struct cli_farm_shown now = {pp_clock_now(), farm->ended, farm->load.running, farm->reason};
    const struct cli_farm_shown *last = &farm->shown;
    bool changed =
        now.ended != last->ended || now.running != last->running || now.reason != last->reason;
    /* The first estimate, or why nothing starts, should not have to wait. */
    bool early = last->ended == 0 && (now.ended > 0 || now.reason);
    if (last->time == 0 || (changed && (early || now.time >= last->time + LOG_SECONDS))) {
        fprintf(stderr, "%s\n", text);
        farm->shown = now;
    }
}

void cli_farm_end_progress(struct cli_farm *farm)
{
    if (farm->progress_open)
        fputs("\r\033[K", stderr);
    farm->progress_open = false;
}
