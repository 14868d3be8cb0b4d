#include "lib/jobs/convert.h"

#include "kernels/ops/convert.h"
#include "lib/stream/filter.h"

static bool convert_field(void *context, struct stream_field *current)
{
    struct site_map map;
    history_add(&current->field.history, "%s", "");
    return filter_site_map(context, current, convert_op(), &map) && site_map_run(&map);
}

bool convert_fields(const struct settings *settings)
{
    return filter_run(&(struct filter){.settings = settings,
                                       .writes_fields = true,
                                       .context = (void *)settings,
                                       .process = convert_field});
}
