/* Fields as plain arrays, and LIME files of them. This shares no code with lib/ or kernels/, so
 * that tests do not inherit their faults. Any failure ends the program. */
#ifndef TESTS_SUPPORT_PLAIN_H
#define TESTS_SUPPORT_PLAIN_H

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct plain_record {
    char type[129];
    unsigned flags; /* message begins: 2, ends: 1 */
    size_t length;
    unsigned char *data;
};

/* False at the end of the file. The record's data are reused. */
bool read_record(FILE *file, struct plain_record *record);
void write_record(FILE *file, const char *type, const void *data, size_t length);

struct plain_field {
    int dims[4];
    int colors;
    int spins; /* 0 for four matrices per site */
    size_t count;
    double complex *values;
};

size_t plain_sites(const struct plain_field *field);
struct plain_field new_field(const int dims[4], int colors, int spins);

/* The reals of the next payload of 32 or 64 bits, for the caller to free, or NULL. */
double *read_reals(FILE *file, size_t *count);

/* Plain ILDG has only a format and a data record. SciDAC has a checksum. */
void write_ildg(FILE *file, const struct plain_field *field);
void write_scidac(FILE *file, const struct plain_field *field);

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocated(size_t count, size_t size) __attribute__((returns_nonnull));

#endif
