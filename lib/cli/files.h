/* The files that a command line names, and the checks that keep its outputs from doing harm. */
#ifndef LIB_CLI_FILES_H
#define LIB_CLI_FILES_H

#include "lib/cli/options.h"

/* Once the options that name files have been parsed: settles what standard output is for. */
void note_main_output(unsigned traits, struct settings *settings);

#endif
