#include "lib/cli/files.h"

#include "lib/base/temporary.h"
#include "lib/cli/originals.h"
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
static bool rewrites_fields; /* the tool's trait */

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
    rewrites_fields = traits & REWRITES_FIELDS;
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

const char **all_inputs(const struct settings *settings, int *count)
{
    const char **paths =
        must(calloc((size_t)settings->input_count + COUNT_OF(files), sizeof *paths));
    for (*count = 0; *count < settings->input_count; ++*count)
        paths[*count] = settings->inputs[*count];
    for (int k = 0; k < file_count; k++)
        if (files[k].role == SECOND_INPUT)
            paths[(*count)++] = files[k].path;
    return paths;
}

int result_descriptor(const struct settings *settings)
{
    const int fd = settings->out_dir ? -1 : descriptor_of(settings->output);
    const bool is_log =
        fd == STDOUT_FILENO && !settings->writes_fields && same_file("/dev/stdout", "/dev/stderr");
    return is_log ? -1 : fd;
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
    int count = 0;
    const char **inputs = all_inputs(settings, &count), *found = NULL;
    for (int i = 0; !found && i < count; i++)
        if (same_file(path, input_path(inputs[i])))
            found = inputs[i];
    free(inputs);
    return found;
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
            usage_error("--out-dir would replace the input %s; name another folder", path);
        check_target(settings, path);
        free(path);
    }
    free(inputs);
}

static bool is_rewritten_in_place(const struct settings *settings, const char *path)
{
    return rewrites_fields && settings->input_count == 1 &&
           same_file(path, input_path(settings->inputs[0]));
}

/* Whether a file that this tool wrote last may be the result of this very command. If it is the
 * first of a glob, the inputs are several, or have been through the tool like their sibling. */
static bool may_be_repeated(const struct settings *settings)
{
    return settings->input_count == 1 &&
           !contents_of(input_path(settings->inputs[0]), settings->read).own_step;
}

static void protect(const struct settings *settings, const struct named_file *file)
{
    const char *path = file->path;
    if (settings->overwrite || is_rewritten_in_place(settings, path))
        return;
    const struct contents old = contents_of(path, settings->read);
    if (old.unknown)
        usage_error("%s %s, and is not replaced without --overwrite", path,
                    access(path, R_OK) == 0 ? "holds binary data, perhaps an original"
                                            : "cannot be read");
    if (old.other_original || (old.own_original && !may_be_repeated(settings)))
        usage_error("%s holds an original, and is not replaced without --overwrite", path);
    if (old.links && file->role == FIELD_OUTPUT)
        usage_error("%s holds links, which --%s does not replace without --overwrite", path,
                    file->option);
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

/* `kept` is the file whose own format it is, or NULL if --format chose it. */
static void check_format(const struct write_options *write, const char *kept)
{
    const struct format *format = write->format;
    if (format && write->to >= 0 && !(format->precisions >> write->to & 1))
        record_failure("the format %s cannot hold %s precision", format->name,
                       choice_name(PRECISION_NAMES, write->to).text);
    else if (format && format->colors == 3 && write->rows > 0 && write->rows != 3)
        record_failure("the format %s holds all 3 rows", format->name);
    else
        return;
    if (kept)
        usage_error("%s would keep its format, but %s; add --format ildg", kept,
                    last_failure().text);
    usage_error("%s", last_failure().text);
}

static void keep_format(struct settings *settings, const char *path)
{
    if (!read_headers(path, settings->read, take_format, &settings->write))
        give_up();
    check_format(&settings->write, path);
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
        usage_error("%s is the input %s; write to another file",
                    fd == STDOUT_FILENO ? "standard output" : file->path, input_name(input));
}

/* A name does not choose the format, so one like q.npy could mislead. */
static void note_ending(const char *path)
{
    const char *dot = strrchr(base_name(path), '.');
    const struct format *named = dot ? format_named(dot + 1) : NULL;
    if (named && named->write && named->write != default_format.write)
        note("%s will be a LIME file; for the format of its name, give --format %s", path,
             named->name);
}

static void check_output(struct settings *settings, const struct named_file *file)
{
    const char *path = file->path;
    if (descriptor_of(path) >= 0) {
        check_descriptor(settings, file, descriptor_of(path));
        return;
    }
    if (file->role == TEXT_OUTPUT && !output_may_replace(path, REPLACES_TEXT))
        give_up();
    const bool is_input = input_at(settings, path);
    if (is_input && file->role != MAIN_OUTPUT)
        usage_error("%s is an input, which --%s does not replace; name another file", path,
                    file->option);
    if (file->role != TEXT_OUTPUT)
        protect(settings, file);
    if (is_input && is_regular_file(path) && !settings->write.format)
        keep_format(settings, path);
    else if (file->role != TEXT_OUTPUT && !settings->write.format)
        note_ending(path);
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
    check_format(&settings->write, NULL);
    if (settings->write.rows > COLOR_LIMIT)
        usage_error("--rows takes at most %d", COLOR_LIMIT);
    if (settings->out_dir)
        prepare_out_dir(settings);
    for (const struct named_file *a = files; a < files + file_count; a++)
        for (const struct named_file *b = files; b < a; b++)
            if (a->role != SECOND_INPUT && b->role != SECOND_INPUT)
                check_distinct(a->path, b->path);
}
