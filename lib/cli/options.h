/* The command line. A tool lists its own options in a table, which also gives --help. */
#ifndef LIB_CLI_OPTIONS_H
#define LIB_CLI_OPTIONS_H

#include "lib/base/indices.h"
#include "lib/stream/settings.h"

struct cli_option;

/* Stores the value in option->target, or ends the tool with a usage error. */
typedef void option_parser(const struct cli_option *option, const char *text);

struct cli_option {
    const char *name;  /* NULL ends a table */
    const char *value; /* its name in --help, or the choices as "a|b"; NULL for a flag */
    option_parser *parse;
    void *target;
    const char *help;
};

option_parser parse_flag;        /* bool */
option_parser parse_path;        /* const char *, not empty */
option_parser parse_choice;      /* int or enum: the index in `value` */
option_parser parse_number;      /* double, finite */
option_parser parse_nonnegative; /* double */
option_parser parse_positive;    /* double */
option_parser parse_index;       /* int, from 0 */
option_parser parse_count;       /* int, from 1 */
option_parser parse_lattice;     /* int[4] */
option_parser parse_seed;        /* struct seed: a number, or "random" */

option_parser parse_indices; /* struct indices */

struct seed {
    bool given;
    uint64_t value;
};

_Noreturn void bad_value(const struct cli_option *option, const char *text, const char *wanted);

/* Which of the shared options a tool takes. */
enum trait {
    TAKES_INPUTS = 1,
    READS_FIELDS = 2,
    WRITES_FIELDS = 4,
    WRITES_EACH_INPUT = 8, /* --out-dir */
    COMPUTES = 16,         /* --device, --threads */
    SPLITS = 32,           /* its lattice, over MPI ranks */
    FILTER = TAKES_INPUTS | READS_FIELDS | WRITES_FIELDS | WRITES_EACH_INPUT | COMPUTES,
};

struct tool {
    const char *name, *synopsis, *summary, *example;
    unsigned traits;
    const struct cli_option *options;
};

/* The first thing that a tool calls. Does not return for --help, --version or wrong usage. */
struct settings parse_command_line(const struct tool *tool, int argc, char **argv);

/* The status for main to return. After a failure it reports that and ends the tool. */
int exit_status(bool succeeded);

#endif
