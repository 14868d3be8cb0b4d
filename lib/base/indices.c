#include "lib/base/indices.h"

#include "lib/base/message.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool take_index(const char **at, int64_t *index)
{
    char *end = NULL;
    *at += strspn(*at, " ");
    if (!isdigit((unsigned char)**at))
        return false;
    *index = strtoll(*at, &end, 10);
    *at = end + strspn(end, " ");
    return true;
}

bool indices_parse(struct indices *indices, const char *text)
{
    indices->text = text;
    indices->count = 0;
    indices->ranges = must(realloc(indices->ranges, (strlen(text) + 1) * sizeof *indices->ranges));
    for (int64_t first = 0, last = -1;; text++) {
        if (!take_index(&text, &first) || first <= last)
            return false;
        last = first;
        if (*text == '-' && (text++, !take_index(&text, &last)))
            last = INT64_MAX;
        indices->ranges[indices->count].first = first;
        indices->ranges[indices->count++].last = last;
        if (*text != ',' || last < first)
            return *text == '\0' && last >= first;
    }
}

bool indices_have(const struct indices *indices, int64_t index)
{
    for (int i = 0; i < indices->count; i++)
        if (index >= indices->ranges[i].first && index <= indices->ranges[i].last)
            return true;
    return false;
}

int64_t indices_highest(const struct indices *indices)
{
    const int i = indices->count - 1;
    return indices->ranges[i].last == INT64_MAX ? indices->ranges[i].first
                                                : indices->ranges[i].last;
}
