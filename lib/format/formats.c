/* The table of file formats. */
#include "lib/format/format.h"

#include <strings.h>

enum { DOUBLE = 1 << ENCODING_DOUBLE, SINGLE = 1 << ENCODING_SINGLE, HALF = 1 << ENCODING_HALF };

// clang-format off
const struct format formats[] = {
    {"ildg", &scidac_reader, &scidac_writer, .has_magic = true,
     .precisions = DOUBLE | SINGLE, .rows = ROWS_EITHER, .only_links = true, .keeps_metadata = true},
    {"scidac", &scidac_reader, &scidac_writer, .has_magic = true,
     .precisions = DOUBLE | SINGLE, .keeps_metadata = true},
    {"nersc", &nersc_reader, &nersc_writer, .has_magic = true,
     .precisions = DOUBLE | SINGLE, .rows = ROWS_EITHER, .only_links = true, .keeps_metadata = true},
    {"milc", &milc_reader, &milc_writer, .has_magic = true,
     .precisions = SINGLE, .colors = 3, .only_links = true},
    {"hirep", &hirep_reader, .write = NULL},
    {"openqcd", &openqcd_reader, &openqcd_writer,
     .precisions = DOUBLE, .colors = 3, .only_links = true, .only_even_extents = true},
    {"ddalphaamg", &openqcd_reader, .read_only_if_named = true},
    {"su2hmc", &su2hmc_reader, &su2hmc_writer,
     .precisions = DOUBLE, .colors = 2, .rows = ROWS_ALL_BUT_LAST, .only_links = true},
    {"su2hmc-2021", &su2hmc_reader, .read_only_if_named = true},
    {0},
};

const struct format default_format =
    {"ildg", &scidac_reader, &scidac_writer,
     .precisions = DOUBLE | SINGLE | HALF, .rows = ROWS_EITHER, .keeps_metadata = true};
// clang-format on

const struct format *format_named(const char *name)
{
    const struct format *format = formats;
    while (format->name && strcasecmp(format->name, name) != 0)
        format++;
    return format->name ? format : NULL;
}
