/* The options that choose devices, threads and ranks. */
#ifndef LIB_CLI_RESOURCES_H
#define LIB_CLI_RESOURCES_H

#include "lib/cli/options.h"

enum { RESOURCE_OPTIONS = 3 };

/* Lists those that a tool with these traits takes, and says how many. */
int resource_options(struct resources *resources, unsigned traits,
                     struct cli_option options[RESOURCE_OPTIONS]);

/* Before and after the options are read. */
void resources_start(struct resources *resources, unsigned traits, int argc, char **argv);
void resources_settle(struct resources *resources);

#endif
