/* HiRep's format: big-endian doubles, with z fastest and the time link first. */
#include "lib/format/raw.h"

#include <math.h>

enum { HEADER_BYTES = 28, PLAQUETTE_OFFSET = 20 };

static double header_plaquette(const unsigned char *header)
{
    return stored_real(header + PLAQUETTE_OFFSET, 0, ENCODING_DOUBLE, false);
}

static bool recognise(struct reader *reader)
{
    size_t found = 0;
    const unsigned char *header = reader->input.ahead;
    if (!input_peek(&reader->input, HEADER_BYTES, &found) || found < HEADER_BYTES)
        return false;
    for (size_t i = 0; i < 5; i++) {
        const int32_t size = stored_integer(header, i, false);
        if (size < 1 || size > (i == 0 ? COLOR_LIMIT : EXTENT_LIMIT))
            return false;
    }
    return fabs(header_plaquette(header)) < 2;
}

static struct link_place place(const int dims[4], const int x[4], int mu)
{
    const int64_t site = ((int64_t)x[0] * dims[1] + x[1]) * dims[2] + x[2];
    return (struct link_place){x[3], 4 * site + (mu + 1) % 4};
}

static bool read_header(struct reader *reader, struct field *field)
{
    const unsigned char *header = reader->input.ahead;
    int64_t dims[4];
    for (size_t d = 0; d < 4; d++)
        dims[d] = stored_integer(header, 1 + (d + 1) % 4, false);
    struct raw_reader *raw = raw_describe(reader, field, "HiRep", dims,
                                          stored_integer(header, 0, false), ENCODING_DOUBLE);
    if (!raw)
        return false;
    raw->place = place;
    raw->plaquette = header_plaquette(header);
    reader->needs_plaquette = true;
    return input_skip(&reader->input, HEADER_BYTES);
}

static enum next next(struct reader *reader, struct field *field)
{
    return reader->state ? NEXT_END : raw_at_payload(reader, read_header(reader, field));
}

/* HiRep gives the plaquettes within an open boundary half their weight. Other writers do not. */
static bool verify(struct reader *reader, struct field *field)
{
    const struct measured *measured = &reader->measured;
    const double slices = field->dims[3];
    const double weighted = measured->plaquette - measured->edge_plaquette / 2;
    return (measured->open && slices > 1 &&
            raw_verify_plaquette(reader, weighted * slices / (slices - 1), "")) ||
           raw_verify_plaquette(reader, measured->plaquette, "it is damaged");
}

const struct read_format hirep_reader = {recognise, next,       raw_claim, raw_load,
                                         verify,    raw_finish, raw_close};
