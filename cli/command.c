#include "command.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "output.h"

enum {
    FIRST_OPTION = 256
};

static int count_options(const struct cli_command *command)
{
    int count = 0;
    while (count < CLI_MAX_OPTIONS && command->options[count].name)
        count++;
    return count;
}

static void print_help(const struct cli_command *command)
{
    printf("Usage: prefer-power %s [OPTIONS]%s%s\n\n%s.\n\nOptions:\n", command->name,
           command->operands ? " " : "", command->operands ? command->operands : "",
           command->summary);
    for (int i = 0; i < count_options(command); i++) {
        const struct cli_option *option = &command->options[i];
        char form[64];
        snprintf(form, sizeof form, "--%s %s", option->name, option->value ? option->value : "");
        printf("  %-22s %s\n", form, option->help);
    }
    printf("  %-22s %s\n\nExamples:\n%s", "--help", "Show this help", command->examples);
}

static int refuse_long_option(const struct cli_command *command, const char *argument)
{
    char word[64];
    const char *names[CLI_MAX_OPTIONS];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(argument + 2, "="), argument + 2);
    for (int i = 0; i < count_options(command); i++)
        names[i] = command->options[i].name;
    const char *nearest = pp_text_nearest(word, names, (size_t)count_options(command));
    if (nearest)
        return cli_usage("unknown option '%s'; did you mean '--%s'?", argument, nearest);
    return cli_usage("unknown option '%s'; see 'prefer-power %s --help'", argument, command->name);
}

int cli_run(const struct cli_command *command, int argc, char **argv)
{
    struct option table[CLI_MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < count_options(command); i++)
        table[i + 1] = (struct option){command->options[i].name,
                                       command->options[i].value ? required_argument : no_argument,
                                       NULL, FIRST_OPTION + i};

    struct cli_arguments arguments = {.command = command};
    for (int found; (found = getopt_long(argc, argv, ":h", table, NULL)) != -1;) {
        if (found == 'h') {
            print_help(command);
            return CLI_OK;
        }
        if (found == ':')
            return cli_usage("%s needs a value", argv[optind - 1]);
        if (found < FIRST_OPTION && optopt == 'h')
            return cli_usage("--help takes no value");
        if (found < FIRST_OPTION && optopt >= FIRST_OPTION)
            return cli_usage("--%s takes no value", command->options[optopt - FIRST_OPTION].name);
        if (found < FIRST_OPTION && optopt > 0)
            return cli_usage("unknown option '-%c'; see 'prefer-power %s --help'", optopt,
                             command->name);
        if (found < FIRST_OPTION)
            return refuse_long_option(command, argv[optind - 1]);
        if (optarg && arguments.values[found - FIRST_OPTION])
            return cli_usage("--%s is given twice", command->options[found - FIRST_OPTION].name);
        arguments.values[found - FIRST_OPTION] = optarg ? optarg : "";
    }
    arguments.operands = argv + optind;
    arguments.operand_count = argc - optind;
    if (arguments.operand_count > 0 && !command->operands)
        return cli_usage("unexpected argument '%s'; see 'prefer-power %s --help'", argv[optind],
                         command->name);
    return command->run(&arguments);
}

const char *cli_value(const struct cli_arguments *arguments, const char *name)
{
    for (int i = 0; i < count_options(arguments->command); i++)
        if (strcmp(arguments->command->options[i].name, name) == 0)
            return arguments->values[i];
    return NULL;
}

bool cli_flag(const struct cli_arguments *arguments, const char *name)
{
    return cli_value(arguments, name) != NULL;
}

int cli_parse_number(const char *what, const char *text, unsigned least, unsigned most,
                     unsigned *number)
{
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || value < least || value > most)
        return cli_usage("%s takes a whole number from %u to %u, not '%s'", what, least, most,
                         text);
    *number = (unsigned)value;
    return CLI_OK;
}

int cli_number(const struct cli_arguments *arguments, const char *name, unsigned least,
               unsigned most, unsigned *number)
{
    const char *text = cli_value(arguments, name);
    char what[64];
    snprintf(what, sizeof what, "--%s", name);
    return text ? cli_parse_number(what, text, least, most, number) : CLI_OK;
}
