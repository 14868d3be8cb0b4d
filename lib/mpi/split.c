#include "lib/mpi/split.h"

#include "lib/base/text.h"

#include <math.h>
#include <string.h>

/* Of the largest box, or infinite if the cut is impossible. Ties go to the slower directions,
 * whose faces lie together in memory and in the file. */
static double surface(const int dims[4], const int parts[4], int reach)
{
    double volume = 1, faces = 0;
    for (int d = 0; d < 4; d++) {
        const double extent = ceil((double)dims[d] / parts[d]);
        if (parts[d] > 1 && dims[d] / parts[d] < reach)
            return INFINITY;
        volume *= extent;
        faces += parts[d] > 1 ? (1 + 1e-3 * (3 - d) * (3 - d)) / extent : 0;
    }
    return volume * faces;
}

bool split_choose(struct split *split, const int dims[4], int ranks, int reach, const int asked[4])
{
    memcpy(split->dims, dims, sizeof split->dims);
    memcpy(split->parts, asked, sizeof split->parts);
    if (asked[0] > 0)
        return isfinite(surface(dims, asked, reach)) ||
               fail("--split %s leaves boxes of the lattice %s less than %d sites thick",
                    lattice_name(asked).text, lattice_name(dims).text, reach);
    double least = INFINITY;
    for (int x = 1; x <= ranks; x++)
        for (int y = 1; ranks % x == 0 && y <= ranks / x; y++)
            for (int z = 1; ranks / x % y == 0 && z <= ranks / x / y; z++) {
                const int parts[4] = {x, y, z, ranks / x / y / z};
                if (ranks / x / y % z == 0 && surface(dims, parts, reach) < least) {
                    least = surface(dims, parts, reach);
                    memcpy(split->parts, parts, sizeof split->parts);
                }
            }
    return isfinite(least) ||
           fail("the lattice %s cannot be cut into %d boxes that are %d or more sites thick; use "
                "another number of ranks",
                lattice_name(dims).text, ranks, reach);
}

static int start_of(const struct split *split, int d, int place)
{
    return place * split->dims[d] / split->parts[d];
}

struct part split_part(const struct split *split, int rank)
{
    struct part part = {.sites = 1};
    for (int d = 0; d < 4; rank /= split->parts[d++]) {
        part.place[d] = rank % split->parts[d];
        part.origin[d] = start_of(split, d, part.place[d]);
        part.extent[d] = start_of(split, d, part.place[d] + 1) - part.origin[d];
        part.sites *= part.extent[d];
    }
    return part;
}

int split_rank_at(const struct split *split, const int place[4])
{
    int rank = 0;
    for (int d = 3; d >= 0; d--)
        rank = rank * split->parts[d] + (place[d] + split->parts[d]) % split->parts[d];
    return rank;
}

int split_owner(const struct split *split, int64_t site, int *row_left)
{
    const int x = (int)(site % split->dims[0]);
    int place[4];
    for (int d = 0; d < 4; site /= split->dims[d++])
        place[d] = (((int)(site % split->dims[d]) + 1) * split->parts[d] - 1) / split->dims[d];
    *row_left = start_of(split, 0, place[0] + 1) - x;
    return split_rank_at(split, place);
}

int64_t part_site(const struct split *split, const struct part *part, int64_t own, int *row_left)
{
    *row_left = part->extent[0] - (int)(own % part->extent[0]);
    int64_t site = 0, stride = 1;
    for (int d = 0; d < 4; d++) {
        site += (part->origin[d] + own % part->extent[d]) * stride;
        own /= part->extent[d];
        stride *= split->dims[d];
    }
    return site;
}
