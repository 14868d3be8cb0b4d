/* The options that choose devices, threads and ranks. */
#ifndef LIB_CLI_RESOURCES_H
#define LIB_CLI_RESOURCES_H

#include "lib/cli/options.h"

enum { RESOURCE_OPTIONS = 3 };

/* Lists those that a tool with these traits takes, and says how many. */
int resource_options(struct resources *resources, unsigned traits,
                     struct cli_option options[RESOURCE_OPTIONS]);

/* Before the options are read, for each that is, and after the last. */
void resources_start(struct resources *resources);
void resources_note_option(const struct cli_option *option, const char *text);
void resources_settle(struct resources *resources);

/* Once the command is known to be a job. Of ranks that share it, only rank 0 returns. */
void resources_share(struct settings *settings, unsigned traits);

#endif
