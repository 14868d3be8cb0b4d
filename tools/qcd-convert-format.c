#include "lib/cli/options.h"
#include "lib/jobs/reformat.h"

static struct reformat_request request = {.format = -1};

static const struct cli_option options[] = {
    {"format", OUTPUT_FORMAT_NAMES, parse_choice, &request.format, "format of the output"},
    {"rows", "2|3", parse_count, &request.rows, "rows stored of each link (ildg and nersc)"},
    {"force", NULL, parse_flag, &request.forced, "write what the format cannot hold faithfully"},
    {0},
};

static const struct tool tool = {"qcd-convert-format",
                                 "--format FORMAT [OPTIONS] [INPUT...]",
                                 "Writes fields in another file format.",
                                 "qcd-convert-format --format ildg cfg.nersc -o cfg.ildg",
                                 FILTER,
                                 options};

int main(int argc, char **argv)
{
    const struct settings settings = parse_command_line(&tool, argc, argv);
    if (request.format < 0)
        usage_error("give --format " OUTPUT_FORMAT_NAMES);
    if (request.rows > COLOR_LIMIT)
        usage_error("--rows takes at most %d", COLOR_LIMIT);
    check_outputs(&settings, true, NULL, 0);
    return exit_status(reformat_fields(&settings, &request));
}
