#include "lib/stream/numbers.h"

#include "lib/format/metadata.h"
#include "lib/format/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DIGITS "0123456789"

/* What follows the pattern's %d, which may have a width, or NULL. */
static const char *pattern_suffix(const char *pattern)
{
    const char *at = strchr(pattern, '%');
    at = at ? at + 1 + strspn(at + 1, DIGITS) : "";
    return *at == 'd' && !strchr(at, '%') ? at + 1 : NULL;
}

bool is_number_pattern(const char *pattern)
{
    return pattern_suffix(pattern) != NULL;
}

bool number_by_pattern(const char *pattern, const char *path, int64_t *number)
{
    const char *name = strchr(pattern, '/') ? path : base_name(path);
    const char *suffix = pattern_suffix(pattern), *last = NULL;
    const size_t prefix = strcspn(pattern, "%");
    for (const char *at = name; *at; at++) {
        if (strncmp(at, pattern, prefix) != 0 ||
            (prefix == 0 && at > name && isdigit((unsigned char)at[-1])))
            continue;
        const size_t digits = strspn(at + prefix, DIGITS);
        if (digits > 0 && strncmp(at + prefix + digits, suffix, strlen(suffix)) == 0)
            last = at + prefix;
    }
    return last && digits_at(last, number);
}

enum { MOST_RUNS = 128 }; /* of digits, in a name of 255 characters */

/* The values of the runs of digits in a file's name, -1 for one that is too long, and how many. */
static int numbers_in_name(const char *path, int64_t values[MOST_RUNS])
{
    int count = 0;
    const char *at = descriptor_of(path) < 0 ? base_name(path) : "";
    for (; count < MOST_RUNS && (at = strpbrk(at, DIGITS)); at += strspn(at, DIGITS), count++)
        if (!digits_at(at, &values[count]))
            values[count] = -1;
    return count;
}

static bool may_hold_links(const struct numbered_input *input)
{
    return input->is_pipe || input->evidence.fields > 0;
}

/* Each takes the last run of digits in which the names differ, or their last if none does. Names
 * with unequal numbers of runs cannot be compared, and give nothing. */
static void compare_names(struct numbered_input *inputs, char *const *paths, int count)
{
    int64_t first[MOST_RUNS], values[MOST_RUNS];
    int model = 0, differing = -1;
    while (model + 1 < count && !may_hold_links(&inputs[model]))
        model++;
    const int runs = numbers_in_name(paths[model], first);
    for (int i = 0; i < count; i++) {
        const bool alike = numbers_in_name(paths[i], values) == runs;
        if (runs == 0 || (!alike && may_hold_links(&inputs[i])))
            return;
        for (int k = differing + 1; alike && k < runs; k++)
            differing = values[k] != first[k] ? k : differing;
    }
    const int run = differing >= 0 ? differing : runs - 1;
    for (int i = 0; i < count; i++)
        if (numbers_in_name(paths[i], values) == runs && values[run] >= 0)
            inputs[i].name = (struct named_number){true, runs == 1, values[run]};
}

static void add_evidence(struct number_evidence *total, struct number_evidence part)
{
    if (total->stored == 0)
        total->first_stored = part.first_stored;
    total->stored_differ |=
        part.stored_differ || (part.stored > 0 && part.first_stored != total->first_stored);
    total->fields += part.fields;
    total->stored += part.stored;
    total->carried += part.carried;
}

static struct number_evidence evidence_of(const struct history *history)
{
    return (struct number_evidence){1, history->has_number, history->named.known, history->number,
                                    false};
}

static bool take_header(void *evidence, struct reader *reader, const struct field *field,
                        bool whole)
{
    (void)reader;
    if (whole && field_has_four_matrices(field))
        add_evidence(evidence, evidence_of(&field->history));
    return field_has_four_matrices(field);
}

static void add_input(struct numbering *numbering, const struct numbered_input *input)
{
    add_evidence(&numbering->evidence, input->evidence);
    numbering->all_named &= input->name.known || input->evidence.carried == input->evidence.fields;
}

struct numbering numbering_open(struct number_request request, char *const *paths, int count,
                                struct read_options options)
{
    struct numbered_input *inputs = must(calloc((size_t)count, sizeof *inputs));
    struct numbering numbering = {request.source, .all_named = true, .inputs = inputs};
    if (request.source == NUMBER_STORED || request.source == NUMBER_FROM_PLACE)
        return numbering;
    for (int i = 0; i < count; i++) {
        struct stat status;
        const bool is_stdin = strcmp(paths[i], "-") == 0, exists = stat(paths[i], &status) == 0;
        inputs[i].is_pipe =
            is_stdin || (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
        if (!inputs[i].is_pipe &&
            !read_headers(paths[i], options, take_header, &inputs[i].evidence))
            forget_failure(); /* it will show when the input's turn comes */
        struct named_number *name = &inputs[i].name;
        name->known = name->certain =
            request.pattern && number_by_pattern(request.pattern, paths[i], &name->value);
    }
    if (!request.pattern)
        compare_names(inputs, paths, count);
    for (int i = 0; i < count; i++) {
        inputs[i].name.known &= inputs[i].evidence.fields <= 1; /* it cannot number several */
        add_input(&numbering, &inputs[i]);
    }
    return numbering;
}

/* Of a pipe only the first field can be seen. If that has a number from a name, the tool before
 * this one has seen all the files, and has passed over what they store. */
static enum number_source choose_source(struct numbering *numbering, struct numbered_input *input,
                                        const struct history *first)
{
    if (input->evidence.fields == 0) {
        input->evidence = evidence_of(first);
        input->evidence.stored &= !first->named.known;
        add_input(numbering, input);
    }
    const struct number_evidence *all = &numbering->evidence;
    if (all->stored == all->fields && (all->fields == 1 || all->stored_differ))
        return NUMBER_STORED;
    return numbering->all_named ? NUMBER_FROM_NAME : NUMBER_FROM_PLACE;
}

struct cfg_number number_field(struct numbering *numbering, int input, struct field *field,
                               int64_t place)
{
    struct history *history = &field->history;
    struct named_number *name = &numbering->inputs[input].name;
    if (!field_has_four_matrices(field))
        return (struct cfg_number){NUMBER_FROM_PLACE, place};
    if (numbering->source == NUMBER_AUTO)
        numbering->source = choose_source(numbering, &numbering->inputs[input], history);
    if (numbering->source == NUMBER_FROM_PLACE)
        return (struct cfg_number){NUMBER_FROM_PLACE, place};
    if (numbering->source == NUMBER_STORED) {
        history->named = (struct named_number){0};
        return (struct cfg_number){NUMBER_STORED, history->has_number ? history->number : -1};
    }
    if (name->known) {
        name->certain |= history->named.certain && history->named.value == name->value;
        history->named = *name;
    }
    name->known = false;
    return (struct cfg_number){NUMBER_FROM_NAME, history->named.known ? history->named.value : -1};
}

void numbering_close(struct numbering *numbering)
{
    free(numbering->inputs);
}
