#include "lib/lattice/links.h"

bool links_read(const struct lattice *lattice, void *links, struct field_input in,
                bool *open_boundary)
{
    struct move move = {.in = in,
                        .field = in.field,
                        .job = {.op = SITE_PROJECT, .args.projection.method = PROJECT_POLAR}};
    const bool read = lattice_move(lattice, links, &move);
    *open_boundary = move.open_boundary;
    return read;
}

bool links_generate(const struct lattice *lattice, void *links, struct noise_args noise)
{
    struct field field = field_of_matrices(lattice->shape.dims, lattice->shape.colors, true);
    return lattice_move(
        lattice, links,
        &(struct move){.field = &field, .job = {.op = SITE_RANDOM, .args.noise = noise}});
}

bool links_write(const struct lattice *lattice, void *links, struct field *field,
                 struct writer *out)
{
    const bool polish = lattice->shape.arithmetic == ARITHMETIC_SINGLE;
    return lattice_move(lattice, links,
                        &(struct move){.field = field,
                                       .out = out,
                                       .job = {.op = SITE_COMPLETE, .args.polish = polish}});
}
