#include "lib/base/rows.h"

#include "lib/base/input.h"
#include "lib/base/text.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct rows *rows_open(const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!file) {
        record_system_failure(path, "open");
        return NULL;
    }
    struct rows *rows = must(calloc(1, sizeof *rows));
    rows->file = file;
    rows->name = input_name(path);
    return rows;
}

bool rows_fail(const struct rows *rows)
{
    if (!last_failure().located)
        record_failure("line %ld: %s", rows->line, last_failure().text);
    return fail_in(rows->name);
}

static enum next read_line(struct rows *rows)
{
    size_t length = 0;
    int c;
    rows->line++;
    while ((c = getc_unlocked(rows->file)) != EOF && c != '\n' && c != '\r') {
        if (c == '\0' || length == sizeof rows->text - 1) {
            record_failure(c ? "the line is too long" : "not plain text; save it as UTF-8");
            return NEXT_FAILED;
        }
        rows->text[length++] = (char)c;
    }
    rows->text[length] = '\0';
    if (c == '\r' && (c = getc_unlocked(rows->file)) != '\n')
        ungetc(c, rows->file);
    if (ferror(rows->file)) {
        record_system_failure(rows->name, "read");
        return NEXT_FAILED;
    }
    return length > 0 || !feof(rows->file) ? NEXT_FOUND : NEXT_END;
}

static bool split_line(struct rows *rows)
{
    char *text = rows->text, *rest = NULL;
    if (strncmp(text, BYTE_ORDER_MARK, 3) == 0)
        text += 3;
    char *hash = strchr(text, '#');
    rows->comment = hash ? hash + 1 : NULL;
    if (hash)
        *hash = '\0';
    const char *separators = strchr(text, ';') ? "; \t\"" : ", \t\"";
    rows->count = 0;
    for (char *cell = strtok_r(text, separators, &rest); cell;
         cell = strtok_r(NULL, separators, &rest)) {
        if (rows->count == ROW_CELLS_LIMIT)
            return fail("more than %d columns", ROW_CELLS_LIMIT);
        rows->cells[rows->count++] = cell;
    }
    return true;
}

enum next rows_next(struct rows *rows)
{
    enum next next;
    while ((next = read_line(rows)) == NEXT_FOUND) {
        if (!split_line(rows))
            next = NEXT_FAILED;
        if (next == NEXT_FAILED || rows->count > 0 || rows->comment)
            break;
    }
    if (next == NEXT_FAILED)
        rows_fail(rows);
    return next;
}

bool rows_number(const struct rows *rows, int cell, double *value)
{
    char plain[64];
    size_t length = 0;
    for (const char *c = rows->cells[cell]; *c; c++) {
        if (length == sizeof plain - 1 || *c == 'x' || *c == 'X')
            return false;
        plain[length++] = (char)(*c == ',' ? '.' : *c == 'D' || *c == 'd' ? 'e' : *c);
    }
    plain[length] = '\0';
    return parse_real(plain, value);
}

void rows_close(struct rows *rows)
{
    if (rows->file != stdin)
        fclose(rows->file);
    free(rows);
}
