#include "lib/stream/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void apply_precision(const struct settings *settings, struct field *field)
{
    if (settings->to < 0)
        return;
    history_extend(&field->history, "--to %s", choice_name(PRECISION_NAMES, settings->to).text);
    if (settings->to == (int)field->encoding)
        return;
    field->encoding = (enum encoding)settings->to;
    /* Half precision moves the plaquette by more than other readers allow. */
    const enum change change = field->encoding == ENCODING_HALF ? CHANGED_VALUES : CHANGED_ROUNDING;
    field->change = change > field->change ? change : field->change;
}

char *path_in_out_dir(const struct settings *settings, const char *input)
{
    return formatted("%s/%s", settings->out_dir, base_name(input));
}

static int by_base_name(const void *a, const void *b)
{
    return strcmp(base_name(*(char *const *)a), base_name(*(char *const *)b));
}

static void check_base_names(const struct settings *settings)
{
    const size_t count = (size_t)settings->input_count;
    char **sorted =
        memcpy(must(malloc(count * sizeof *sorted)), settings->inputs, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_base_name);
    for (size_t i = 1; i < count; i++)
        if (by_base_name(&sorted[i - 1], &sorted[i]) == 0)
            usage_error("--out-dir: %s and %s have the same base name", sorted[i - 1], sorted[i]);
    free(sorted);
}

struct identity {
    dev_t device;
    ino_t inode;
};

static struct identity identity_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (struct identity){status.st_dev, status.st_ino}
                                    : (struct identity){0, 0};
}

static int by_identity(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct identity));
}

void check_lfn(const struct settings *settings, int files)
{
    if (settings->lfn && files > 1)
        usage_error("--lfn names one file, but --out-dir would write %d", files);
}

static void check_out_dir(const struct settings *settings)
{
    check_lfn(settings, settings->input_count);
    check_base_names(settings);
    const size_t count = (size_t)settings->input_count;
    struct identity *inputs = must(calloc(count, sizeof *inputs));
    for (size_t i = 0; i < count; i++) {
        if (strcmp(settings->inputs[i], "-") == 0)
            usage_error("--out-dir needs named inputs; use -o for standard input");
        inputs[i] = identity_of(settings->inputs[i]);
    }
    qsort(inputs, count, sizeof *inputs, by_identity);
    for (size_t i = 0; i < count; i++) {
        char *path = path_in_out_dir(settings, settings->inputs[i]);
        const struct identity target = identity_of(path);
        if (target.inode != 0 && bsearch(&target, inputs, count, sizeof *inputs, by_identity))
            usage_error("--out-dir would replace the input %s; use -o to do that", path);
        free(path);
    }
    free(inputs);
}

static bool differ_only_in_digits(const char *a, const char *b)
{
    do {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
    } while (*a++ == *b++ && a[-1]);
    return a[-1] == b[-1];
}

/* A glob straight after -o makes the first file of a series the output of the others. */
static void check_glob_slip(const struct settings *settings)
{
    const char *output = settings->output;
    if (settings->input_count < 2 || settings->reads_output || access(output, F_OK) != 0)
        return;
    bool slipped = false;
    for (int i = 0; i < settings->input_count; i++) {
        if (same_file(output, settings->inputs[i]))
            return;
        slipped |= differ_only_in_digits(base_name(output), base_name(settings->inputs[i]));
    }
    if (slipped)
        usage_error("-o would replace %s, which is named like the inputs; remove it first, or use "
                    "--out-dir",
                    output);
}

static const char *as_path(const char *output)
{
    return is_standard_output(output) ? "/dev/stdout" : output;
}

static void check_distinct(const char *a, const char *b)
{
    if (is_standard_output(a) && is_standard_output(b))
        usage_error("two outputs cannot both go to standard output");
    if (same_file(as_path(a), as_path(b)))
        usage_error("%s cannot take two outputs", a);
}

/* `tool x >> x` would never end, and `tool x > x` has emptied it already. */
static void check_standard_output(const struct settings *settings)
{
    if (!settings->resources.launched && isatty(STDOUT_FILENO)) /* a launcher reads through one */
        usage_error("will not write a field to the terminal; use -o FILE or a pipe");
    for (int i = 0; i < settings->input_count; i++) {
        const char *input = settings->inputs[i];
        if (same_file("/dev/stdout", strcmp(input, "-") == 0 ? "/dev/stdin" : input))
            usage_error("standard output is the input %s; use -o to replace it", input_name(input));
    }
}

void check_outputs(const struct settings *settings, bool writes_fields, const char *const texts[],
                   int text_count)
{
    if (writes_fields && settings->out_dir)
        check_out_dir(settings);
    else if (writes_fields && is_standard_output(settings->output))
        check_standard_output(settings);
    else if (writes_fields)
        check_glob_slip(settings);

    for (int k = 0; k < text_count; k++) {
        for (int other = 0; texts[k] && other < k; other++)
            if (texts[other])
                check_distinct(texts[k], texts[other]);
        if (texts[k] && writes_fields && !settings->out_dir)
            check_distinct(texts[k], settings->output);
        for (int i = 0; texts[k] && settings->out_dir && i < settings->input_count; i++) {
            char *path = path_in_out_dir(settings, settings->inputs[i]);
            check_distinct(texts[k], path);
            free(path);
        }
    }
}

void check_second_input(const struct settings *settings, const char *option, const char *path)
{
    for (int i = 0; path && i < settings->input_count; i++) {
        char *target = settings->out_dir ? path_in_out_dir(settings, settings->inputs[i]) : NULL;
        if (target && same_file(target, path))
            usage_error("--out-dir would replace %s, the file of %s", path, option);
        free(target);
        if (strcmp(path, "-") == 0 && strcmp(settings->inputs[i], "-") == 0)
            usage_error("%s and the input cannot both come from standard input", option);
    }
}
