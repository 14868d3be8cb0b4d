#include "lib/jobs/weights.h"

#include "lib/base/rows.h"

#include <stdlib.h>
#include <string.h>

/* A title or a header may come before the first weights, and may put C3 first. */
static bool is_heading(const struct rows *rows, bool *swapped)
{
    double unused = 0;
    if (strchr("+-.0123456789", rows->cells[0][0]) ||
        (rows->count == 2 && rows_number(rows, 1, &unused)))
        return false;
    *swapped = strcasecmp(rows->cells[0], "C3") == 0;
    return true;
}

static bool take_row(struct weights *weights, const struct rows *rows, bool swapped)
{
    if (rows->count != 2 && !(rows->count == 1 && weights->one_sum))
        return fail(
            "expected two numbers, C1 and C3, but found %d values (a comma separates values)",
            rows->count);
    if (weights->count == WEIGHTS_LIMIT)
        return fail("more than %d rows", WEIGHTS_LIMIT);
    weights->rows =
        must(realloc(weights->rows, (size_t)(weights->count + 1) * sizeof *weights->rows));
    for (int k = 0; k < 2; k++)
        if (!rows_number(rows, k % rows->count, &weights->rows[weights->count][k ^ swapped]))
            return fail("'%.40s' is not a number", rows->cells[k % rows->count]);
    weights->count++;
    return true;
}

bool weights_read(struct weights *weights, const char *path, bool one_sum)
{
    *weights = (struct weights){.one_sum = one_sum};
    struct rows *rows = rows_open(path);
    if (!rows)
        return false;
    bool swapped = false, valid = true;
    enum next next = NEXT_END;
    while (valid && (next = rows_next(rows)) == NEXT_FOUND)
        if (rows->count > 0 && (weights->count > 0 || !is_heading(rows, &swapped)))
            valid = take_row(weights, rows, swapped) || rows_fail(rows);
    if (valid && next == NEXT_END && weights->count == 0) {
        record_failure("no weights: expected rows of two numbers, C1 and C3");
        valid = fail_in(rows->name);
    }
    rows_close(rows);
    return valid && next == NEXT_END;
}
