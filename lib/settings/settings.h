/* What administrators set: plugstack arguments, over the INI file, over the defaults. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "rank/profile.h"

enum pp_method {
    PP_METHOD_AUTO,
    PP_METHOD_NODELIST,
    PP_METHOD_LADDER,
    PP_METHOD_OFF,
};

struct pp_settings {
    struct pp_profile default_profile;
    bool always;
    unsigned min_cpus;
    char *partitions; /* comma list without spaces; NULL: all */
    enum pp_method method;
    char *features; /* comma list without spaces, or NULL */
    unsigned grace_seconds;
    bool confirm;
    char *path; /* the INI file that was read, or NULL */
};

/*
 * Reads the plugin's arguments and the INI file that they name, by default the one beside
 * `slurm_conf`. After a mistake it returns -1 and names the first, but still applies all the rest.
 * Clear the settings either way.
 */
int pp_settings_load(struct pp_settings *settings, int argc, char *const *argv,
                     const char *slurm_conf, struct pp_error *error);

/* The same for programs outside Slurm, which first find the plugin's line in plugstack.conf. */
int pp_settings_load_site(struct pp_settings *settings, const char *slurm_conf,
                          const char *plugstack_conf, struct pp_error *error);

void pp_settings_clear(struct pp_settings *settings);

/* Finds a built-in or named profile. A failure lists the valid names. */
int pp_settings_profile(const struct pp_settings *settings, const char *name,
                        struct pp_profile *profile, struct pp_error *error);
