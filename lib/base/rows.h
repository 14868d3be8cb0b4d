/* The lines of a text file, cut into cells, however it was typed or saved.
 *
 * Lines may end in LF, CRLF or CR, and a byte order mark is skipped. Cells are separated by
 * semicolons if the line has any, else by tabs, commas and spaces, and may be quoted. Lines without
 * cells are skipped.
 */
#ifndef LIB_BASE_ROWS_H
#define LIB_BASE_ROWS_H

#include "lib/base/message.h"

#include <stdio.h>

enum { ROW_BYTES_LIMIT = 1 << 16, ROW_CELLS_LIMIT = 256 };

struct rows {
    FILE *file;
    const char *name;
    long line; /* the current one's number, from 1 */
    char *cells[ROW_CELLS_LIMIT];
    int count;
    const char *comment; /* what follows a '#' on the line, or NULL */
    char text[ROW_BYTES_LIMIT];
};

/* "-" is standard input. NULL on failure. */
struct rows *rows_open(const char *path);

/* Finds the next line that has cells or a comment. */
MUST_CHECK enum next rows_next(struct rows *rows);

/* Reads a finite number, with Fortran's D or, between semicolons, a decimal comma. */
bool rows_number(const struct rows *rows, int cell, double *value);

/* Puts the file's name and the line's number before the recorded failure. False. */
bool rows_fail(const struct rows *rows);

void rows_close(struct rows *rows);

#endif
