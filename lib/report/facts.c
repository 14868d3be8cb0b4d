#include "lib/report/facts.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_WIDTH = 20 };

static void add_key(struct facts *facts, const char *key)
{
    if (facts->json) {
        append(&facts->text, "%s\"%s\": ", facts->text ? ", " : "{", key);
        return;
    }
    const size_t start = facts->text ? strlen(facts->text) : 0;
    append(&facts->text, "%s%-*s", facts->text ? "\n" : "", KEY_WIDTH, key);
    for (char *at = facts->text + start; (at = strchr(at, '_'));)
        *at = ' ';
}

static void add_string(struct facts *facts, const char *value)
{
    char *safe = escaped(value, facts->json ? ESCAPE_JSON : ESCAPE_LINE);
    append(&facts->text, facts->json ? "\"%s\"" : "%s", safe);
    free(safe);
}

void facts_add_text(struct facts *facts, const char *key, const char *value)
{
    add_key(facts, key);
    add_string(facts, value);
}

void facts_add_integer(struct facts *facts, const char *key, int64_t value)
{
    add_key(facts, key);
    append(&facts->text, "%" PRId64, value);
}

void facts_add_real(struct facts *facts, const char *key, double value)
{
    add_key(facts, key);
    if (facts->json)
        append(&facts->text, "%s", isfinite(value) ? exact_number(value).text : "null");
    else
        append(&facts->text, fabs(value) < 1e-5 ? "%.3g" : "%.13g", value);
}

void facts_add_lattice(struct facts *facts, const char *key, const int dims[4])
{
    add_key(facts, key);
    append(&facts->text, facts->json ? "[%d, %d, %d, %d]" : "%dx%dx%dx%d", dims[0], dims[1],
           dims[2], dims[3]);
}

void facts_add_list(struct facts *facts, const char *key, char *const *values, int count)
{
    if (count == 0 && !facts->json)
        return;
    add_key(facts, key);
    append(&facts->text, "%s", facts->json ? "[" : "");
    for (int i = 0; i < count; i++) {
        if (i > 0)
            append(&facts->text, "%s%*s", facts->json ? ", " : "\n", facts->json ? 0 : KEY_WIDTH,
                   "");
        add_string(facts, values[i]);
    }
    append(&facts->text, "%s", facts->json ? "]" : "");
}

char *facts_finish(struct facts *facts)
{
    append(&facts->text, "%s\n", facts->json ? "}" : "");
    return facts->text;
}
