/* The publisher that slurmd starts. It has no terminal, and nobody waits for it. */
#pragma once

#include <time.h>

/*
 * Publishes once the slurmd that started at `started` has registered, and logs a failure.
 * `node` is slurmd's -N, or NULL. `argv` holds the plugin's arguments. Returns an exit code.
 */
int cli_publish_background(const char *node, time_t started, int argc, char *const *argv);
