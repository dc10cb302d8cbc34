#include "batch/sbatch.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "config/values.h"

static const struct pp_sbatch_option job_name = {"--job-name", "--j", 'J', NULL};
static const struct pp_sbatch_option preference = {"--prefer-power", "--prefer-", '\0', NULL};
static const struct pp_sbatch_option refused[] = {
    {"--array", "--ar", 'a', "each job must be a plain one"},
    {"--clusters", "--clusters", 'M', "the jobs run on the local cluster"},
    {"--cluster", "--cluster", '\0', "the jobs run on the local cluster"},
    {"--error", "--er", 'e', "each job gets a log of its own"},
    {"--output", "--ou", 'o', "each job gets a log of its own"},
    {"--quiet", "--qu", 'Q', "the job id is needed"},
    {"--test-only", "--te", '\0', "the job id is needed"},
    {"--wait", "--wait", 'W', "this command does the waiting"},
    {"--wrap", "--wr", '\0', "the command goes after --"},
    {":", ":", '\0', "each job must be a plain one"},
};

/* Where a word of short options has its letter, after any that take no value, as in -vW. */
static const char *letter_of(const char *word)
{
    return word[0] == '-' ? word + 1 + strspn(word + 1, "HOsv") : "";
}

static bool names(const char *word, const struct pp_sbatch_option *option)
{
    size_t length = strcspn(word, "=");
    return (option->letter && *letter_of(word) == option->letter) ||
           (length >= strlen(option->shortest) && strncmp(word, option->name, length) == 0);
}

static const char *value_of(char *const *words)
{
    if (words[0][1] != '-')
        return letter_of(*words)[1] ? letter_of(*words) + 1 : words[1];
    const char *equals = strchr(words[0], '=');
    return equals ? equals + 1 : words[1];
}

size_t pp_sbatch_option_match(char *const *words, const struct pp_sbatch_option *option,
                              const char **value)
{
    if (!names(*words, option))
        return 0;
    if (value)
        *value = value_of(words);
    return words[1] && value_of(words) == words[1] ? 2 : 1;
}

static int take_word(struct pp_sbatch_options *options, char *const *words, struct pp_error *error)
{
    for (size_t i = 0; i < PP_COUNT(refused); i++)
        if (names(*words, &refused[i]))
            return pp_fail(error, "'%s' cannot be used, since %s", *words, refused[i].reason);
    if (names(*words, &preference))
        return pp_value_text(*words, &options->preference, error);
    pp_argv_add(&options->words, "%s", *words);
    if (names(*words, &job_name) && value_of(words))
        return pp_value_text(value_of(words), &options->job_name, error);
    return 0;
}

int pp_sbatch_options_parse(struct pp_sbatch_options *options, const char *text,
                            struct pp_error *error)
{
    *options = (struct pp_sbatch_options){0};
    struct pp_argv all = {0};
    int result = pp_argv_split(&all, text, error);
    if (result == 0 && all.count > 0 && all.words[0][0] != '-')
        result = pp_fail(error, "'%s' is not an option", all.words[0]);
    for (size_t i = 0; result == 0 && i < all.count; i++)
        result = take_word(options, all.words + i, error);
    pp_argv_clear(&all);
    return options->words.failed ? pp_fail_memory(error) : result;
}

void pp_sbatch_options_clear(struct pp_sbatch_options *options)
{
    pp_argv_clear(&options->words);
    free(options->preference);
    free(options->job_name);
    *options = (struct pp_sbatch_options){0};
}

char *pp_sbatch_literal_path(const char *path)
{
    /* A backslash turns off the % patterns, and Slurm then removes it. */
    char *literal = calloc(2 * strlen(path) + 1, 1);
    for (char *end = literal; literal && *path; *end++ = *path++)
        if (*path == '%')
            *end++ = '\\';
    return literal;
}

enum pp_sbatch_failure pp_sbatch_classify(const char *messages)
{
    /* sbatch exits with 1 for every failure, and never translates its messages. */
    static const struct {
        const char *text;
        enum pp_sbatch_failure failure;
    } known[] = {
        {"Unable to contact slurm controller", PP_SBATCH_UNSURE},
        {"Socket timed out", PP_SBATCH_UNSURE},
        {"Zero Bytes were transmitted", PP_SBATCH_UNSURE},
        {"Unexpected missing socket", PP_SBATCH_UNSURE},
        {"Connection reset", PP_SBATCH_UNSURE},
        {"Communication", PP_SBATCH_UNSURE},
        {"MaxSubmitJob", PP_SBATCH_LIMITED},
        {"GrpSubmitJob", PP_SBATCH_LIMITED},
        {"jobs per hour limit", PP_SBATCH_LIMITED},
        {"Rate limit exceeded", PP_SBATCH_LIMITED},
        {"sleeping and retrying", PP_SBATCH_LIMITED},
        {"temporarily", PP_SBATCH_LIMITED},
        {"standby mode", PP_SBATCH_LIMITED},
    };
    for (size_t i = 0; i < PP_COUNT(known); i++)
        if (strstr(messages, known[i].text))
            return known[i].failure;
    return PP_SBATCH_REFUSED;
}
