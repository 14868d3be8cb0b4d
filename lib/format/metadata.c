#include "lib/format/metadata.h"

#include "lib/format/nersc_header.h"
#include "lib/format/xml.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Readers such as Grid check the plaquette of any <usqcdInfo>, so the element gets a new name. */
static void outdate_user_record(struct record *record)
{
    if (!record || !strstr(record->data, "usqcdInfo"))
        return;
    for (char *at = record->data; (at = strstr(at, "usqcdInfo"));)
        at = mempcpy(at, "priorInfo", strlen("priorInfo"));
    xml_remove(record->data, "plaq");
    xml_remove(record->data, "linktr");
    record->length = (int64_t)strlen(record->data) + 1;
}

static void outdate_xlf_info(struct record *record)
{
    char *line = record ? strcasestr(record->data, "plaquette") : NULL;
    if (!line)
        return;
    const char *rest = line + strcspn(line, "\n");
    memmove(line, rest, strlen(rest) + 1);
    record->length = (int64_t)strlen(record->data);
}

void metadata_outdate(struct records *records, enum change change)
{
    static const char *const of_the_bits[] = {"grid-format", "FieldNormMetaData", "bqcd-cksum",
                                              "bqcd-plaquette"};
    for (size_t i = 0; change >= CHANGED_ROUNDING && i < COUNT_OF(of_the_bits); i++)
        records_remove(records, of_the_bits[i]);
    if (change < CHANGED_VALUES)
        return;
    outdate_user_record(records_find(records, "scidac-file-xml"));
    outdate_user_record(records_find(records, "scidac-record-xml"));
    outdate_xlf_info(records_find(records, "xlf-info"));
}

static const char *boundary_in(const char *lines)
{
    static const char *const keys[] = {"BOUNDARY_1", "BOUNDARY_2", "BOUNDARY_3", "BOUNDARY_4"};
    static const char *const names[] = {"non-periodic", NULL,   "antiperiodic",
                                        "Dirichlet",    "open", "Schroedinger functional"};
    const char *name = NULL;
    for (int d = 0; d < 4 && !name; d++) {
        char *value = nersc_value(lines, keys[d]);
        if (value)
            name = d == 3 && strcasecmp(value, "OPEN") == 0
                       ? BOUNDARY_OPEN_IN_TIME
                       : names[1 + choice_index("PERIODIC|ANTIPERIODIC|DIRICHLET|OPEN|SF", value)];
        free(value);
    }
    return name;
}

static char *grid_boundary_lines(const char *xml)
{
    char *lines = copy_of("");
    const char *at = xml_find(xml, "boundary"), *end = at ? strstr(at, "</boundary") : NULL;
    for (int d = 1; d <= 4 && end && (at = xml_find(at + 1, "elem")) && at < end; d++) {
        char *value = xml_text(at, "elem");
        append(&lines, "BOUNDARY_%d = %.40s\n", d, value ? value : "");
        free(value);
    }
    return lines;
}

void metadata_find_boundary(struct field *field)
{
    const struct record *nersc = records_find(&field->records, RECORD_NERSC);
    const struct record *grid = records_find(&field->records, "grid-format");
    char *lines = nersc ? copy_of(nersc->data) : grid_boundary_lines(grid ? grid->data : "");
    field->unsupported_boundary = boundary_in(lines);
    if (field->unsupported_boundary && !nersc)
        records_add(&field->records, RECORD_NERSC, lines, (int64_t)strlen(lines));
    else
        free(lines);
}

static bool digits_at(const char *at, int64_t *number)
{
    enum { MOST_DIGITS = 15 }; /* so that a table's reader can hold it in a double */
    const size_t digits = strspn(at, "0123456789");
    *number = strtoll(at, NULL, 10);
    return digits > 0 && digits - strspn(at, "0") <= MOST_DIGITS;
}

bool metadata_number(const struct field *field, int64_t *number)
{
    *number = field->history.number;
    if (field->history.has_number)
        return true;
    const struct record *update = records_find(&field->records, "ildg-update");
    if (update && digits_at(update->data + strspn(update->data, " \t\r\n"), number))
        return true;
    const struct record *info = records_find(&field->records, "xlf-info");
    for (const char *at = info ? info->data : ""; (at = strcasestr(at, "trajectory nr"));) {
        at += strlen("trajectory nr");
        if (digits_at(at + strspn(at, " \t="), number))
            return true;
    }
    return false;
}

bool number_in_name(const char *path, int64_t *number)
{
    if (strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/", 6) == 0)
        return false;
    const char *name = base_name(path), *last = NULL;
    for (const char *at = name; *at; at += strspn(at, "0123456789")) {
        /* Endings such as .su3 and .f32 have digits that count nothing. */
        const size_t word = strcspn(at + 1, "._-");
        char *ending = formatted("%.*s", (int)word, at + 1);
        const bool skipped =
            strchr("._-", *at) && choice_index("su2|su3|f32|f64|ildg32|ildg64|bz2|h5", ending) >= 0;
        free(ending);
        if (!isdigit((unsigned char)*at))
            at += skipped ? 1 + word : 1;
        if (isdigit((unsigned char)*at))
            last = at;
    }
    return last && digits_at(last, number);
}
