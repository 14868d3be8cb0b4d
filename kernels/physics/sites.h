/* Runs a site job on one batch of sites, for a team of threads: decode, operate, encode. The batch
 * is small enough to stay in L1 or in shared memory. A lanes.h and a philox.h come first.
 */
#ifndef KERNELS_PHYSICS_SITES_H
#define KERNELS_PHYSICS_SITES_H

#include "kernels/physics/codec.h"
#include "kernels/physics/noise.h"
#include "kernels/physics/survey.h"

enum item_kind { NO_ITEMS, EACH_SITE, EACH_LINK, EACH_COMPONENT };

/* X(operation, function, what it takes one of) */
#define SITE_OPS(X)                                \
    X(SITE_CONVERT, convert_only, NO_ITEMS)        \
    X(SITE_SPINS, keep_spins, EACH_SITE)           \
    X(SITE_PROJECT, project_link, EACH_LINK)       \
    X(SITE_DISTANCE, link_distance, EACH_LINK)     \
    X(SITE_COMPLETE, complete_link, EACH_LINK)     \
    X(SITE_UPDATE, update_link, EACH_LINK)         \
    X(SITE_NOISE, noise_component, EACH_COMPONENT) \
    X(SITE_RANDOM, random_link, EACH_LINK)         \
    X(SITE_SURVEY, survey_site, EACH_SITE)         \
    X(SITE_NORM, site_norm, EACH_SITE)

INLINE void convert_only(items it)
{
    (void)it;
}

INLINE void keep_spins(items it)
{
    const struct site_job *job = it.job;
    const int spin_reals = 2 * job->colors;
    FOR_LANES (l) {
        const double *from = it.in + item_in_lane(it, l) * job->in.reals;
        double *to = it.out + item_in_lane(it, l) * job->out.reals;
        for (int s = 0; s * spin_reals < job->in.reals; s++)
            for (int k = 0; k < spin_reals && job->args.spins.kept >> s % job->args.spins.spins & 1;
                 k++)
                *to++ = from[s * spin_reals + k];
    }
}

/* A batch has one area of doubles, and a second where the operation cannot work in place. */
struct batching {
    int sites, area_reals, total_reals;
};

static inline struct batching plan_batches(const struct site_job *job)
{
    enum { BATCH_REALS = 128 * MATRIX_REALS, MOST_SITES = 512 };
    const int reals = job->in.reals > job->out.reals ? job->in.reals : job->out.reals;
    const int fitting = BATCH_REALS / reals;
    const int sites = fitting > MOST_SITES ? MOST_SITES
                      : fitting < 32       ? fitting
                                           : fitting / 32 * 32;
    const bool reshapes = job->in.data && job->in.reals != job->out.reals;
    const int count = sites + !sites, area = count * reals;
    const int halves =
        job->out.encoding == ENCODING_HALF ? count * (int)SITE_BYTES(ENCODING_HALF, reals) : 0;
    const int second = reshapes || job->with.data ? area : (halves + 7) / 8;
    const struct batching batching = {count, area, area + second};
    return batching;
}

INLINE void clear_other_parity(items it, int sites)
{
    const struct site_job *job = it.job;
    FOR_TEAM (s, sites)
        if (!has_parity(job, job->first + it.first_site + s))
            for (int k = 0; k < job->out.reals; k++)
                it.out[s * job->out.reals + k] = 0;
    team_sync();
}

INLINE void run_batch(const struct site_job *job, struct batching batching, int batch,
                      double *areas, void (*function)(items), enum item_kind kind)
{
    const int first = batch * batching.sites;
    const int sites = job->count - first < batching.sites ? job->count - first : batching.sites;
    const int parts = kind == EACH_LINK ? 4 : kind == EACH_SITE ? 1 : job->out.reals / 2;
    double *second = areas + batching.area_reals;
    const bool reshapes = job->in.data && job->in.reals != job->out.reals;
    items it = {job, first, areas, second, reshapes ? second : areas, 0, sites * parts};

    if (job->in.data)
        decode_sites(it.in, &job->in, first, sites);
    if (job->with.data)
        decode_sites(it.with, &job->with, first, sites);
    team_sync();
    if (kind != NO_ITEMS) {
        KEEP_LOOP
        for (it.first = team_rank() * LANES; it.first < it.count; it.first += TEAM_THREADS * LANES)
            function(it);
        team_sync();
    }
    if (job->parity != PARITY_BOTH)
        clear_other_parity(it, sites);
    if (job->verdicts && (job->op == SITE_CONVERT || job->op == SITE_SPINS))
        judge_range(job->verdicts + 4 * first, &job->out, sites, it.out);
    encode_sites(&job->out, first, sites, it.out, reshapes ? areas : second);
}

#endif
