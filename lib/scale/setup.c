#include "lib/scale/setup.h"

#include "lib/format/field.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *setup_value(char *const *words, int count, const char *key, const char *otherwise)
{
    const size_t length = strlen(key);
    for (int i = 0; i < count; i++)
        if (strncasecmp(words[i], key, length) == 0 && words[i][length] == '=')
            return words[i] + length + 1;
    return otherwise;
}

static bool parse_dims(int dims[4], const char *text)
{
    for (int mu = 0; mu < 4; mu++) {
        char *end = NULL;
        const long extent = strtol(text, &end, 10);
        if (extent < 1 || extent > EXTENT_LIMIT || *end != (mu < 3 ? 'x' : '\0'))
            return false;
        dims[mu] = (int)extent;
        text = end + 1;
    }
    return true;
}

static bool parse_between(int *value, const char *text, int least, int most)
{
    int64_t wide = 0;
    const bool valid = parse_integer(text, &wide) && wide >= least && wide <= most;
    *value = valid ? (int)wide : 0;
    return valid;
}

static bool fail_value(const char *key)
{
    return fail("the '# field' line has no valid %s=", key);
}

bool setup_parse(struct setup *setup, char *const *words, int count)
{
    const int boundary =
        choice_index("periodic|open", setup_value(words, count, "boundary", "periodic"));
    *setup = (struct setup){.open_boundary = boundary == 1};
    snprintf(setup->action.text, sizeof setup->action.text, "%.20s",
             setup_value(words, count, "action", "wilson"));
    double anisotropy = 0;
    if (!parse_dims(setup->dims, setup_value(words, count, "lattice", "")))
        return fail_value("lattice");
    if (!parse_between(&setup->colors, setup_value(words, count, "colors", ""), 2, COLOR_LIMIT))
        return fail_value("colors");
    if (!parse_real(setup_value(words, count, "c1", "0"), &setup->c1))
        return fail_value("c1");
    if (!parse_real(setup_value(words, count, "anisotropy", "1"), &anisotropy))
        return fail_value("anisotropy");
    if (boundary < 0)
        return fail_value("boundary");
    if (setup->open_boundary &&
        !parse_between(&setup->margin, setup_value(words, count, "margin", ""), 0,
                       (setup->dims[3] - 1) / 2))
        return fail_value("margin");
    return anisotropy == 1 ||
           fail("the flow has anisotropy %g; only the scales of isotropic flows are known",
                anisotropy);
}

double setup_volume(const struct setup *setup)
{
    const int *dims = setup->dims;
    return (double)dims[0] * dims[1] * dims[2] * (dims[3] - 2 * setup->margin);
}

char *setup_description(const struct setup *setup)
{
    char *text = formatted("%s SU(%d), %s flow", lattice_name(setup->dims).text, setup->colors,
                           setup->action.text);
    if (setup->c1 != 0)
        append(&text, " with c1 = %.10g", setup->c1);
    if (setup->open_boundary)
        append(&text, ", open boundaries with margin %d", setup->margin);
    return text;
}

bool setup_equal(const struct setup *a, const struct setup *b)
{
    return memcmp(a->dims, b->dims, sizeof a->dims) == 0 && a->colors == b->colors &&
           strcasecmp(a->action.text, b->action.text) == 0 && a->c1 == b->c1 &&
           a->open_boundary == b->open_boundary && a->margin == b->margin;
}
