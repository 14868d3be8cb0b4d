#include "lib/lattice/lattice.h"

#include "lib/lattice/box.h"

#include <math.h>

int content_reals(enum content content, int colors)
{
    return content == CONTENT_LINKS     ? 2 * colors * (colors - 1)
           : content == CONTENT_ALGEBRA ? 4 * (colors - 1)
                                        : 2 * colors * colors;
}

double cpu_stage_seconds(const struct settings *settings, const struct lattice_shape *shape)
{
    const int *dims = shape->dims;
    const double per_cell = shape->colors == 3 ? 2.5e-6 : 0.6e-6;
    const double padding = (dims[0] | dims[1] | dims[2]) & 1 ? 1.6 : 1;
    const int lanes = settings->resources.cpu->stencils[0][shape->arithmetic]->tiling.lanes;
    /* Where the choice is close the lattice is small, and 16 threads gain a factor of 6. */
    const double speedup = pow(settings->resources.threads * settings->resources.ranks, 0.65);
    return per_cell * padding * dims[0] * dims[1] * dims[2] * dims[3] / lanes / speedup;
}

static bool open_on(struct lattice *lattice, const struct settings *settings,
                    const struct backend *device, struct lattice_shape shape,
                    struct lattice_user user)
{
    *lattice = (struct lattice){
        .ops = settings->resources.distributed ? settings->resources.distributed : &box_ops,
        .settings = settings,
        .device = device,
        .shape = shape};
    if (lattice->ops->open(lattice) && user.fill(user.context, lattice))
        return true;
    const struct failure cause = last_failure();
    if (user.empty)
        user.empty(user.context, lattice);
    lattice_close(lattice);
    return fail_with(&cause);
}

bool lattice_open(struct lattice *lattice, const struct settings *settings,
                  const struct backend *device, struct lattice_shape shape,
                  struct lattice_user user)
{
    if (open_on(lattice, settings, device, shape, user))
        return true;
    if (!device->is_gpu || settings->resources.device != DEVICE_AUTO ||
        !open_on(lattice, settings, settings->resources.cpu, shape, user))
        return false;
    note("the GPU has no room for the lattice %s; using the CPU", lattice_name(shape.dims).text);
    return true;
}

void lattice_close(struct lattice *lattice)
{
    if (lattice->ops)
        lattice->ops->close(lattice);
    *lattice = (struct lattice){0};
}
