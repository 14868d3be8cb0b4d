/* The frame of a check program: `check-NAME PROPERTY [OPTIONS]` runs the tools on PATH, in the
 * current directory, adding OPTIONS to each, and fails if the property does not hold. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include "tests/support/reference.h"

struct property {
    const char *name;
    void (*check)(int colors);
};

/* Checks the named property for SU(2) and SU(3). NULL ends the list. */
int check_main(const struct property *properties, int argc, char **argv);

void expect_below(const char *what, double value, double bound);

void save_field(const char *path, const struct plain_field *field);

/* Runs a tool, and reads its output into a field shaped like `like`. Fields are never freed. */
struct plain_field run_tool(const struct plain_field *like, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same, with the field as its input. */
struct plain_field filtered(const struct plain_field *input, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
