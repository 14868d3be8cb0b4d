#include "lib/cli/files.h"

#include "lib/base/temporary.h"
#include "lib/format/reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum role { SECOND_INPUT, TEXT_OUTPUT, FIELD_OUTPUT, MAIN_OUTPUT };

/* All but the inputs proper and the files of --out-dir. */
static struct named_file {
    const char *option, *path;
    enum role role;
} files[16];
static int file_count;

/* An option that is given again changes its file. */
static void add_file(const char *option, const char *path, enum role role)
{
    int k = 0;
    while (k < file_count && strcmp(files[k].option, option) != 0)
        k++;
    files[k] = (struct named_file){option, path, role};
    file_count += k == file_count;
}

void parse_second_input(const struct cli_option *option, const char *text)
{
    parse_path(option, text);
    add_file(option->name, text, SECOND_INPUT);
}

void parse_text_output(const struct cli_option *option, const char *text)
{
    parse_path(option, text);
    add_file(option->name, text, TEXT_OUTPUT);
}

void parse_field_output(const struct cli_option *option, const char *text)
{
    parse_path(option, text);
    add_file(option->name, text, FIELD_OUTPUT);
}

/* A launcher reads through a terminal. */
static bool is_terminal(const struct settings *settings, int fd)
{
    return !settings->resources.launched && isatty(fd);
}

void note_main_output(unsigned traits, struct settings *settings)
{
    bool stdout_taken = false, has_table = false;
    for (int k = 0; k < file_count; k++) {
        stdout_taken |= files[k].role != SECOND_INPUT && is_standard_output(files[k].path);
        has_table |= files[k].role == TEXT_OUTPUT;
    }
    const bool only_tables = stdout_taken || (has_table && is_terminal(settings, STDOUT_FILENO));
    settings->writes_fields =
        (traits & WRITES_FIELDS) && (settings->output || settings->out_dir || !only_tables);
    const char *output = settings->output ? settings->output : "-";
    const bool has_output =
        (settings->writes_fields && !settings->out_dir) || (traits & WRITES_TABLE);
    if (has_output)
        add_file("output", output, traits & WRITES_TABLE ? TEXT_OUTPUT : MAIN_OUTPUT);
    owe_failure_mark(stdout_taken || (has_output && is_standard_output(output)));
}

void reserve_standard_output(void)
{
    add_file("output", "-", TEXT_OUTPUT);
}

static _Noreturn void give_up(void)
{
    exit(exit_status(false));
}

static const char *input_path(const char *path)
{
    return strcmp(path, "-") == 0 ? "/dev/stdin" : path;
}

static const char *output_path(const char *path)
{
    return is_standard_output(path) ? "/dev/stdout" : path;
}

/* The input, or the second input, that is this file, or NULL. */
static const char *input_at(const struct settings *settings, const char *path)
{
    for (int i = 0; i < settings->input_count; i++)
        if (same_file(path, input_path(settings->inputs[i])))
            return settings->inputs[i];
    for (int k = 0; k < file_count; k++)
        if (files[k].role == SECOND_INPUT && same_file(path, input_path(files[k].path)))
            return files[k].path;
    return NULL;
}

static int by_base_name(const void *a, const void *b)
{
    return strcmp(base_name(*(char *const *)a), base_name(*(char *const *)b));
}

static void check_base_names(const struct settings *settings)
{
    const size_t count = (size_t)settings->input_count;
    char **sorted =
        memcpy(must(calloc(count + 1, sizeof *sorted)), settings->inputs, count * sizeof *sorted);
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

void check_lfn(const struct settings *settings, int outputs)
{
    if (settings->write.lfn && outputs > 1)
        usage_error("--lfn names one file, but --out-dir would write %d; give --lfn-prefix",
                    outputs);
}

static void check_target(const struct settings *settings, const char *path)
{
    for (const struct named_file *file = files; file < files + file_count; file++) {
        if (file->role == SECOND_INPUT && same_file(path, input_path(file->path)))
            usage_error("--out-dir would replace %s, the file of --%s", file->path, file->option);
        if (file->role != SECOND_INPUT && same_file(path, output_path(file->path)))
            usage_error("%s cannot take two outputs", path);
        if (file->role != SECOND_INPUT && !output_may_replace(path, settings->write.replaces))
            usage_error("%s; without its input, --%s would be incomplete", last_failure().text,
                        file->option);
    }
}

static void prepare_out_dir(const struct settings *settings)
{
    check_lfn(settings, settings->input_count);
    check_base_names(settings);
    const size_t count = (size_t)settings->input_count;
    struct identity *inputs = must(calloc(count + 1, sizeof *inputs));
    for (size_t i = 0; i < count; i++) {
        if (strcmp(settings->inputs[i], "-") == 0)
            usage_error("--out-dir needs named inputs; use -o for standard input");
        inputs[i] = identity_of(settings->inputs[i]);
    }
    qsort(inputs, count, sizeof *inputs, by_identity);
    if (!make_directory(settings->out_dir)) /* first, since other outputs may be meant for it */
        give_up();
    for (size_t i = 0; i < count; i++) {
        char *path = path_in_out_dir(settings, settings->inputs[i]);
        const struct identity target = identity_of(path);
        if (target.inode != 0 && bsearch(&target, inputs, count, sizeof *inputs, by_identity))
            usage_error("--out-dir would replace the input %s; use -o to do that", path);
        check_target(settings, path);
        free(path);
    }
    free(inputs);
}

struct originals {
    bool spares_own; /* those that this tool wrote last do not count */
    bool found;
};

/* An array has neither a history nor a label, so its first matrices must tell. */
static bool may_hold_links(struct reader *reader, const struct field *field, bool whole)
{
    if (!whole || !field_has_four_matrices(field))
        return field_has_four_matrices(field);
    const struct storage unpacked = storage_of(field, SUM_NONE);
    struct chunk site = {.count = 1, .data = must(malloc(field_site_bytes(field)))};
    const bool may = !reader_claim(reader, &site) || !reader_load(reader, &site) ||
                     rows_are_unit(site.data, &unpacked, field->colors, 2 * GROUP_TOLERANCE);
    free(site.data);
    return may;
}

static bool find_original(void *context, struct reader *reader, const struct field *field,
                          bool whole)
{
    struct originals *originals = context;
    const struct history *history = &field->history;
    const bool own =
        history->count > 0 && step_is_of(history->steps[history->count - 1], tool_name);
    originals->found = reader->format->read == &npy_reader
                           ? may_hold_links(reader, field, whole)
                           : history_is_original(history) && !(own && originals->spares_own);
    return !originals->found;
}

/* With several inputs the file may be the first of a glob, so it matters not who wrote it. */
static void protect_original(const struct settings *settings, const char *path)
{
    struct originals originals = {.spares_own = settings->input_count <= 1};
    if (settings->overwrite || !is_regular_file(path))
        return;
    if (access(path, R_OK) != 0)
        usage_error("%s cannot be read, and may hold an original; --overwrite replaces it", path);
    if (!read_headers(path, settings->read, find_original, &originals))
        forget_failure();
    if (originals.found)
        usage_error("%s holds an original, and is not replaced without --overwrite", path);
}

static bool take_format(void *context, struct reader *reader, const struct field *field, bool whole)
{
    struct write_options *write = context;
    const struct format *format = reader->rewritten_as;
    if (!whole)
        return false;
    if (!format)
        usage_error(
            "%s cannot be written again in its own format (%s); give --format, or another name",
            reader->input.name, field->format);
    if (write->to == ENCODING_HALF && format->write == default_format.write)
        return false;
    write->format = format == &default_format ? NULL : format;
    if (write->rows == 0 && field->lacked_row != format_drops_row(format, field->colors))
        write->rows = field->colors - field->lacked_row;
    return false;
}

/* `tool x >> x` would never end, and `tool x > x` has emptied it already. */
static void check_descriptor(const struct settings *settings, const struct named_file *file, int fd)
{
    if (fcntl(fd, F_GETFD) < 0 && !fail_system(file->path, "open")) /* before we open any */
        give_up();
    if (file->role != TEXT_OUTPUT && is_terminal(settings, fd))
        usage_error("will not write a field to the terminal; use -o FILE or a pipe");
    const char *input = input_at(settings, output_path(file->path));
    if (input)
        usage_error("%s is the input %s; use -o to replace it",
                    fd == STDOUT_FILENO ? "standard output" : file->path, input_name(input));
}

static void check_output(struct settings *settings, const struct named_file *file)
{
    const char *path = file->path;
    if (descriptor_of(path) >= 0) {
        check_descriptor(settings, file, descriptor_of(path));
    } else if (file->role == TEXT_OUTPUT) {
        if (!output_may_replace(path, REPLACES_TEXT))
            give_up();
        if (input_at(settings, path))
            usage_error("%s is an input, and is not replaced; name another file", path);
    } else if (file->role == FIELD_OUTPUT || !is_regular_file(path) || !input_at(settings, path)) {
        protect_original(settings, path);
    } else if (!settings->write.format &&
               !read_headers(path, settings->read, take_format, &settings->write)) {
        give_up();
    }
}

static void check_distinct(const char *a, const char *b)
{
    if (is_standard_output(a) && is_standard_output(b))
        usage_error("two outputs cannot both go to standard output");
    if (same_file(output_path(a), output_path(b)) ||
        (descriptor_of(a) >= 0 && descriptor_of(a) == descriptor_of(b)))
        usage_error("%s cannot take two outputs", a);
}

static void check_second_input(const struct settings *settings, const struct named_file *file)
{
    for (int i = 0; i < settings->input_count; i++)
        if (strcmp(file->path, "-") == 0 && strcmp(settings->inputs[i], "-") == 0)
            usage_error("--%s and the input cannot both come from standard input", file->option);
}

static void check_format(const struct write_options *write)
{
    const struct format *format = write->format;
    if (format && write->to >= 0 && !(format->precisions >> write->to & 1))
        usage_error("the format %s cannot hold %s precision", format->name,
                    choice_name(PRECISION_NAMES, write->to).text);
    if (format && format->colors == 3 && write->rows > 0 && write->rows != 3)
        usage_error("the format %s holds all 3 rows", format->name);
    if (write->rows > COLOR_LIMIT)
        usage_error("--rows takes at most %d", COLOR_LIMIT);
}

static void check_lfn_prefix(const struct settings *settings)
{
    if (settings->write.lfn)
        usage_error("give either --lfn or --lfn-prefix");
    if (!settings->out_dir && (!settings->output || descriptor_of(settings->output) >= 0))
        usage_error("--lfn-prefix needs the file's name, from -o or --out-dir; or give --lfn");
}

void prepare_outputs(struct settings *settings)
{
    if (settings->write.lfn_prefix)
        check_lfn_prefix(settings);
    if (settings->out_dir && !settings->overwrite)
        settings->write.replaces = REPLACES_NOTHING;
    for (const struct named_file *file = files; file < files + file_count; file++)
        if (file->role == SECOND_INPUT)
            check_second_input(settings, file);
        else
            check_output(settings, file);
    check_format(&settings->write);
    if (settings->out_dir)
        prepare_out_dir(settings);
    for (const struct named_file *a = files; a < files + file_count; a++)
        for (const struct named_file *b = files; b < a; b++)
            if (a->role != SECOND_INPUT && b->role != SECOND_INPUT)
                check_distinct(a->path, b->path);
}
