/* The items of a batch of sites (its links, sites or components), one in each lane. */
#ifndef KERNELS_PHYSICS_ITEMS_H
#define KERNELS_PHYSICS_ITEMS_H

#include "kernels/physics/matrix.h"
#include "kernels/site_job.h"

typedef struct {
    const struct site_job *job;
    int first_site;          /* of the batch, within the job */
    double *in, *with, *out; /* the batch, decoded */
    int first, count;        /* lane 0's item, and how many the batch has */
} items;

/* Lanes past the end repeat the last item. */
INLINE int item_in_lane(items it, int l)
{
    return it.first + l < it.count ? it.first + l : it.count - 1;
}

/* An address for each lane. */
typedef struct {
    double *lane[LANES];
} addresses;

INLINE addresses items_in(double *batch, items it, int item_reals)
{
    addresses at;
    FOR_LANES (l)
        at.lane[l] = batch + item_in_lane(it, l) * item_reals;
    return at;
}

INLINE real gather(addresses at, int k)
{
    real x = splat(0);
    FOR_LANES (l)
        LANE(x, l) = at.lane[l][k];
    return x;
}

INLINE void scatter(addresses at, int k, real x)
{
    FOR_LANES (l)
        at.lane[l][k] = LANE(x, l);
}

INLINE cplx gather_cplx(addresses at, int k)
{
    cplx z;
    gather_pairs(at.lane, 2 * k, &z.re, &z.im);
    return z;
}

INLINE void scatter_cplx(addresses at, int k, cplx z)
{
    scatter_pairs(at.lane, 2 * k, z.re, z.im);
}

INLINE matrix gather_rows(addresses at, int rows)
{
    matrix m;
    FOR_ELEMENTS (i, j)
        m.e[i][j] = i < rows ? gather_cplx(at, NC * i + j) : cplx_zero();
    return m;
}

INLINE matrix item_matrix(double *batch, items it)
{
    return gather_rows(items_in(batch, it, MATRIX_REALS), NC);
}

INLINE void put_matrix(items it, matrix m)
{
    const addresses at = items_in(it.out, it, MATRIX_REALS);
    FOR_ELEMENTS (i, j)
        scatter_cplx(at, NC * i + j, m.e[i][j]);
}

/* A verdict for each lane is held as a real. Later calls override earlier ones. */
INLINE real verdict_if(mask condition, enum verdict verdict, real otherwise)
{
    return choose(condition, splat(verdict), otherwise);
}

INLINE void put_link_verdicts(items it, real verdicts)
{
    if (!any_lane(verdicts != splat(VERDICT_GOOD)))
        return;
    FOR_LANES (l)
        it.job->verdicts[4 * it.first_site + item_in_lane(it, l)] = (uint8_t)LANE(verdicts, l);
}

INLINE bool has_parity(const struct site_job *job, int64_t site)
{
    if (job->parity == PARITY_BOTH)
        return true;
    int64_t sum = 0;
    FOR_UNROLLED (d, 4) {
        sum += site % job->dims[d];
        site /= job->dims[d];
    }
    return (sum & 1) == (job->parity == PARITY_ODD);
}

/* The site n steps from `site` in direction mu, periodically, in natural order. */
INLINE uint32_t shifted(const int dims[4], uint32_t site, int mu, uint32_t n)
{
    uint32_t stride = 1;
    FOR_UNROLLED (d, 3)
        stride *= d < mu ? (uint32_t)dims[d] : 1;
    const uint32_t extent = (uint32_t)dims[mu], c = site / stride % extent;
    return site + ((c + n < extent ? c + n : (c + n) % extent) - c) * stride;
}

#endif
