/* The files that a command line names, and the checks that keep its outputs from doing harm. */
#ifndef LIB_CLI_FILES_H
#define LIB_CLI_FILES_H

#include "lib/cli/options.h"

/* Once the options that name files have been parsed: settles what standard output is for. */
void note_main_output(unsigned traits, struct settings *settings);

/* The inputs, and then those that options name. The caller frees the array. */
const char **all_inputs(const struct settings *settings, int *count);

/* The descriptor that takes the main result, or -1 if that goes to a named file or, as text beside
 * the messages, into a log. */
int result_descriptor(const struct settings *settings);

#endif
