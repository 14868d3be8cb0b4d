/* Takes LIME files apart and puts them together, for the Bats suites. It reads standard input.
 *
 *   list                         each record's flags, type and length
 *   extract TYPE [K]             the bytes of the K-th record of that type
 *   record TYPE                  wraps the input in a record
 *   dump                         the reals of every payload, one on each line
 *   diff FILE                    the largest difference from FILE's payloads
 *   ildg XxYxZxT COLORS          a gauge field from reals in text
 *   scidac XxYxZxT COLORS SPINS  a fermion field, or with 0 spins four matrices, likewise
 */
#include "tests/support/plain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int integer(const char *text)
{
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static void list(char **arguments)
{
    (void)arguments;
    for (struct plain_record record = {0}; read_record(stdin, &record);)
        printf("%u%u %s %zu\n", record.flags >> 1, record.flags & 1, record.type, record.length);
}

static void extract(char **arguments)
{
    struct plain_record record = {0};
    for (int skip = integer(arguments[1]); read_record(stdin, &record);)
        if (strcmp(record.type, arguments[0]) == 0 && skip-- == 0) {
            fwrite(record.data, 1, record.length, stdout);
            free(record.data);
            return;
        }
    die("no such record");
}

static void wrap(char **arguments)
{
    char *data = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&data, &length);
    for (int c; (c = getchar()) != EOF;)
        fputc(c, memory);
    fclose(memory);
    write_record(stdout, arguments[0], data, length);
    free(data);
}

static void dump(char **arguments)
{
    (void)arguments;
    size_t count = 0;
    for (double *reals; (reals = read_reals(stdin, &count)); free(reals))
        for (size_t i = 0; i < count; i++)
            printf("%.17g\n", reals[i]);
}

static void diff(char **arguments)
{
    FILE *file = fopen(arguments[0], "rb");
    size_t count = 0, other_count = 0, total = 0;
    double largest = 0;
    for (double *reals; file && (reals = read_reals(stdin, &count)); total += count) {
        double *other = read_reals(file, &other_count);
        if (!other || count != other_count)
            die("the payloads differ in size");
        for (size_t i = 0; i < count; i++)
            largest =
                isnan(reals[i] - other[i]) ? INFINITY : fmax(largest, fabs(reals[i] - other[i]));
        free(reals), free(other);
    }
    if (total == 0 || read_reals(file, &count))
        die("the numbers of payloads differ");
    fclose(file);
    printf("%.3g\n", largest);
}

static struct plain_field field_from_text(char **arguments)
{
    int dims[4];
    for (int d = 0; d < 4; d++)
        dims[d] = integer(strsep(&arguments[0], "x"));
    struct plain_field field = new_field(dims, integer(arguments[1]), integer(arguments[2]));
    char word[64];
    for (size_t i = 0; i < 2 * field.count; i++) {
        if (scanf("%63s", word) != 1)
            die("too few numbers");
        ((double *)field.values)[i] = strtod(word, NULL);
    }
    return field;
}

static void ildg(char **arguments)
{
    const struct plain_field field = field_from_text(arguments);
    write_ildg(stdout, &field);
    free(field.values);
}

static void scidac(char **arguments)
{
    const struct plain_field field = field_from_text(arguments);
    write_scidac(stdout, &field);
    free(field.values);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(char **arguments);
        int arguments;
    } commands[] = {{"list", list, 0},    {"extract", extract, 1}, {"record", wrap, 1},
                    {"dump", dump, 0},    {"diff", diff, 1},       {"ildg", ildg, 2},
                    {"scidac", scidac, 3}};
    for (size_t i = 0; argc > 1 && i < sizeof commands / sizeof commands[0]; i++)
        if (strcmp(argv[1], commands[i].name) == 0 && argc >= 2 + commands[i].arguments) {
            commands[i].run(argv + 2);
            return 0;
        }
    die("usage: see tests/helpers/field-kit.c");
}
