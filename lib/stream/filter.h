/* Takes a tool through the fields of all its inputs, and looks after its outputs.
 *
 * The first failure ends the run, unless the tool keeps going or writes to --out-dir. Then each is
 * reported as it happens, and the run ends with a list of the inputs that failed.
 */
#ifndef LIB_STREAM_FILTER_H
#define LIB_STREAM_FILTER_H

#include "lib/stream/site_map.h"

/* One field on its way through the tool. */
struct stream_field {
    struct field field;
    struct field_input in; /* only while the field is being read */
    const char *name;      /* of its input */
    int64_t place;         /* in the whole stream, from 0 */
    bool place_unsure;     /* an earlier input failed before all its fields were counted */
    struct cfg_number number;
    int inputs_left;       /* after this one */
    struct writer *out;    /* NULL if no field is written */
    bool skipped;          /* set by a tool that leaves the field out */
    bool only_this_failed; /* set by a tool that keeps going, and has read the whole payload */
    void *loaded;          /* the tool's own */
    struct filter_state *state;
};

struct filter {
    const struct settings *settings;
    bool writes_fields, keeps_going;
    void *context;

    /* Deals with one field. Without `load`, it also reads the payload, if it wants it. */
    bool (*process)(void *context, struct stream_field *current);

    /* A tool that holds whole fields reads them here, on another thread. If it returns with
     * `*overlap` set, the next field is loaded while this one is processed. */
    bool (*load)(void *context, struct stream_field *current, bool *overlap);
    /* Follows every `load`, whether or not the field was processed. */
    void (*unload)(void *context, struct stream_field *current);

    /* Told of each failure that does not end the run. */
    void (*on_failure)(void *context, const char *name);
    /* The last step before an output is committed: with --out-dir, after each input. */
    bool (*conclude)(void *context, struct writer *out, bool is_last);
};

MUST_CHECK bool filter_run(const struct filter *filter);

/* For `load`: waits until every earlier field has been unloaded. */
void filter_await_earlier(const struct stream_field *current);

/* The usual site map of a site-local tool: from the current field to the output, as the options
 * for that ask. Fails if the device cannot be had. */
MUST_CHECK bool filter_site_map(const struct settings *settings, struct stream_field *current,
                                struct site_op op, struct site_map *map);

#endif
