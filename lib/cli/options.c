#include "lib/cli/options.h"

#include "kernels/backend.h"

#include "lib/base/temporary.h"
#include "lib/base/version.h"
#include "lib/cli/resources.h"
#include "lib/mpi/ranks.h"

#include <fcntl.h>
#include <getopt.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OPTIONS = 48, FIRST_CODE = 256 };

struct table {
    struct cli_option options[MOST_OPTIONS];
    char letters[MOST_OPTIONS];
    int count;
};

static void add(struct table *table, char letter, struct cli_option option)
{
    table->letters[table->count] = letter;
    table->options[table->count++] = option;
}

static void parse_colors(const struct cli_option *option, const char *text)
{
    parse_count(option, text);
    if (*(int *)option->target < 2 || *(int *)option->target > COLOR_LIMIT)
        usage_error("--colors takes 2 to %d, not '%s'", COLOR_LIMIT, text);
}

static void add_reading(struct table *table, struct read_options *read)
{
    const struct cli_option options[] = {
        {"lattice", "XxYxZxT", parse_lattice, read->dims,
         "extents of inputs that do not state them"},
        {"colors", "N", parse_colors, &read->colors, "their colours (default: 3)"},
        {"input-format", INPUT_FORMAT_NAMES, parse_choice, &read->format,
         "format of inputs whose content cannot tell"},
        {"ignore-checksum", NULL, parse_flag, &read->ignores_checksum,
         "rescue an input whose stored checksum is wrong"}};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        add(table, 0, options[i]);
}

static void add_shared(struct table *table, unsigned traits, struct settings *settings)
{
    if (traits & READS_FIELDS)
        add_reading(table, &settings->read);
    if (traits & WRITES_FIELDS) {
        add(table, 'o',
            (struct cli_option){"output", "FILE", parse_path, &settings->output,
                                "write to FILE, whole or not at all"});
        if (traits & WRITES_EACH_INPUT)
            add(table, 0,
                (struct cli_option){"out-dir", "DIR", parse_path, &settings->out_dir,
                                    "write one file in DIR for each input"});
        add(table, 0,
            (struct cli_option){"to", PRECISION_NAMES, parse_choice, &settings->to,
                                "precision of the output"});
        add(table, 0,
            (struct cli_option){"lfn", "NAME", parse_path, &settings->lfn,
                                "logical file name of ILDG output"});
    }
    struct cli_option resources[RESOURCE_OPTIONS];
    const int count = resource_options(&settings->resources, traits, resources);
    for (int i = 0; i < count; i++)
        add(table, 0, resources[i]);
}

static _Noreturn void finish_printing(void)
{
    exit(exit_status(fflush(stdout) == 0 || fail_system("standard output", "write")));
}

static _Noreturn void print_help(const struct tool *tool, const struct table *table)
{
    enum { COLUMN = 30 };
    printf("Usage: %s %s\n%s\n\n", tool->name, tool->synopsis, tool->summary);
    for (int i = 0; i < table->count; i++) {
        const struct cli_option *option = &table->options[i];
        int width = table->letters[i] ? printf("  -%c, ", table->letters[i]) : printf("      ");
        width += printf("--%s %s", option->name, option->value ? option->value : "");
        printf("%s%*s%s\n", width >= COLUMN ? "\n" : "", width >= COLUMN ? COLUMN : COLUMN - width,
               "", option->help);
    }
    printf("\nExample:\n  %s\n\nSee man %s.\n", tool->example, tool->name);
    finish_printing();
}

static _Noreturn void print_version(const struct settings *settings)
{
    printf("%s (qcd-tools) %s\nSIMD: %s\nCUDA: %s\nCRC-32: %s\nLIME: %s\nMPI: %s\n", tool_name,
           QCD_TOOLS_VERSION, settings->resources.cpu->name, gpu_build, checksum_library,
           lime_library, ranks_library);
    finish_printing();
}

static void read_options(const struct table *table, int argc, char **argv)
{
    struct option longs[MOST_OPTIONS + 1] = {{0}};
    char shorts[2 * MOST_OPTIONS + 2] = ":", *end = shorts + 1;
    for (int i = 0; i < table->count; i++) {
        const bool has_value = table->options[i].value != NULL;
        longs[i] = (struct option){table->options[i].name, has_value, NULL, FIRST_CODE + i};
        if (table->letters[i])
            end += sprintf(end, has_value ? "%c:" : "%c", table->letters[i]);
    }
    for (int code; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;) {
        if (code == ':')
            usage_error("%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_CODE)
            usage_error("unknown option -%c; see --help", optopt);
        if (code == '?')
            usage_error("unknown or ambiguous option %s; see --help", argv[optind - 1]);
        const char *letter = code < FIRST_CODE ? memchr(table->letters, code, MOST_OPTIONS) : NULL;
        const struct cli_option *option =
            &table->options[letter ? letter - table->letters : code - FIRST_CODE];
        option->parse(option, optarg);
        resources_note_option(option, optarg);
    }
}

/* A closed standard stream would otherwise become the first file that is opened. */
static void plug_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static void choose_inputs(struct settings *settings, unsigned traits, int count, char **names)
{
    static char *standard_input[] = {"-"};
    if (!(traits & TAKES_INPUTS) && count > 0)
        usage_error("takes no input, but was given '%s'; see --help", names[0]);
    if ((traits & TAKES_INPUTS) && count == 0 && isatty(STDIN_FILENO))
        usage_error("no input: name a file or pipe one in; see --help");
    settings->inputs = count > 0 ? names : standard_input;
    settings->input_count = !(traits & TAKES_INPUTS) ? 0 : count > 0 ? count : 1;
}

struct settings parse_command_line(const struct tool *tool, int argc, char **argv)
{
    tool_name = tool->name;
    plug_standard_streams();
    temporary_guard();

    struct settings settings = {.to = -1};
    resources_start(&settings.resources);
    bool quiet = false, verbose = false, help = false, version = false;
    struct table table = {.count = 0};
    for (const struct cli_option *option = tool->options; option && option->name; option++)
        add(&table, 0, *option);
    add_shared(&table, tool->traits, &settings);
    add(&table, 'q', (struct cli_option){"quiet", NULL, parse_flag, &quiet, "print only errors"});
    add(&table, 'v',
        (struct cli_option){"verbose", NULL, parse_flag, &verbose, "say what is done"});
    add(&table, 'h', (struct cli_option){"help", NULL, parse_flag, &help, "print this text"});
    add(&table, 0,
        (struct cli_option){"version", NULL, parse_flag, &version,
                            "print the version and what was built in"});
    read_options(&table, argc, argv);
    verbosity = quiet ? VERBOSITY_QUIET : verbose ? VERBOSITY_VERBOSE : VERBOSITY_NORMAL;
    if (help)
        print_help(tool, &table);

    resources_settle(&settings.resources);
    if (version)
        print_version(&settings);
    if (settings.output && settings.out_dir)
        usage_error("give either -o or --out-dir");
    choose_inputs(&settings, tool->traits, argc - optind, argv + optind);
    resources_share(&settings.resources, tool->traits, settings.inputs, settings.input_count);
    return settings;
}

int exit_status(bool succeeded)
{
    if (succeeded)
        return STATUS_DONE;
    report_failure();
    temporary_remove_all();
    ranks_stop(STATUS_FAILED);
    _exit(STATUS_FAILED); /* a reading thread may still be at work, in CUDA too */
}
