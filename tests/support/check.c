#include "tests/support/check.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char *options = "";
static int failures, colors_now;

int check_main(const struct property *properties, int argc, char **argv)
{
    options = argc > 2 ? argv[2] : "";
    for (; argc > 1 && properties->name; properties++)
        if (strcmp(properties->name, argv[1]) == 0) {
            for (colors_now = 2; colors_now <= 3; colors_now++)
                properties->check(colors_now);
            fflush(stdout);
            _Exit(failures > 0);
        }
    die("no such property");
}

void expect_below(const char *what, double value, double bound)
{
    const bool holds = value <= bound;
    printf("%s SU(%d) %s: %.3g, bound %.3g\n", holds ? "ok  " : "FAIL", colors_now, what, value,
           bound);
    failures += !holds;
}

void save_field(const char *path, const struct plain_field *field)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        die("cannot write %s", path);
    write_scidac(file, field);
    fclose(file);
}

static struct plain_field output_of(const struct plain_field *like, const char *input,
                                    const char *format, va_list arguments)
{
    char tool[400], command[1024];
    vsnprintf(tool, sizeof tool, format, arguments);
    snprintf(command, sizeof command, "%s %s %s >output.lime", tool, options, input);
    FILE *file = system(command) == 0 ? fopen("output.lime", "rb") : NULL; // NOLINT(cert-env33-c)
    size_t count = 0;
    struct plain_field field = *like;
    field.values = file ? (double complex *)read_reals(file, &count) : NULL;
    if (!field.values || count != 2 * like->count)
        die("no field of the right size from: %s", command);
    fclose(file);
    return field;
}

struct plain_field run_tool(const struct plain_field *like, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const struct plain_field field = output_of(like, "", format, arguments);
    va_end(arguments);
    return field;
}

struct plain_field filtered(const struct plain_field *input, const char *format, ...)
{
    save_field("input.lime", input);
    va_list arguments;
    va_start(arguments, format);
    const struct plain_field field = output_of(input, "input.lime", format, arguments);
    va_end(arguments);
    return field;
}
