/* What a device offers the library: memory and kernel launchers. This is the only way in to
 * kernels/.
 *
 * Launches may return before their work is done. Those of one thread run in order, and `finish`
 * waits for them.
 */
#ifndef KERNELS_BACKEND_H
#define KERNELS_BACKEND_H

#include "kernels/layout.h"
#include "kernels/site_job.h"
#include "kernels/stencil_job.h"

#ifdef __cplusplus
extern "C" {
#endif

enum arithmetic { ARITHMETIC_DOUBLE, ARITHMETIC_SINGLE };

/* MEMORY_SHARED can be used by the host and by kernels, MEMORY_DEVICE by kernels alone. */
enum memory { MEMORY_DEVICE, MEMORY_SHARED };

typedef void site_launcher(const struct site_job *job);

/* The kernels on resident fields, for one group and one arithmetic. */
struct stencil_launcher {
    struct tiling tiling;
    int (*workers)(void); /* how many towers are climbed at a time */
    void (*run)(const struct layout *layout, const struct stencil_job *job);
    void (*collect)(const struct layout *layout, const struct tally_job *job);
    void (*transfer)(const struct layout *layout, const struct transfer_job *job);
    void (*pack)(const struct layout *layout, const struct pack_job *job);
};

struct backend {
    const char *name;
    bool is_gpu;
    /* Most reals in one site of a site job. */
    int site_reals_limit;
    /* NULL when there is no room. */
    void *(*allocate)(enum memory memory, size_t bytes);
    void (*release)(enum memory memory, void *block); /* which may be NULL */
    void (*clear)(void *block, size_t bytes);
    /* Done when it returns, and does not wait for launches. */
    void (*copy)(void *to, const void *from, size_t bytes);
    /* NULL, or what went wrong. */
    const char *(*finish)(void);
    site_launcher *sites[2];                       /* [colours - 2] */
    const struct stencil_launcher *stencils[2][2]; /* [colours - 2][arithmetic] */
};

/* The widest instruction set that this CPU has, or the one named. NULL if it lacks that one. */
const struct backend *cpu_backend(const char *instruction_set);

/* Starts CUDA. A process uses one GPU: that of this index, or for a negative one, whichever is
 * the turn of this host's rank `local_rank`. NULL, with the reason, if it cannot be used. */
const struct backend *gpu_backend(int index, int local_rank, const char **reason);

/* What the build holds for GPUs, for --version. */
extern const char gpu_build[];

/* The launchers are compiled once for each VARIANT: instruction set, group and arithmetic. */
#define JOIN_NOW(a, b) a##_##b
#define JOIN(a, b) JOIN_NOW(a, b)

#define DECLARE_LAUNCHERS(target)                                        \
    site_launcher sites_##target##_su2, sites_##target##_su3;            \
    extern const struct stencil_launcher stencils_##target##_su2_double, \
        stencils_##target##_su2_single, stencils_##target##_su3_double,  \
        stencils_##target##_su3_single

// clang-format off
#define LAUNCHERS(target)                                                   \
    {sites_##target##_su2, sites_##target##_su3},                           \
    {{&stencils_##target##_su2_double, &stencils_##target##_su2_single},    \
     {&stencils_##target##_su3_double, &stencils_##target##_su3_single}}
// clang-format on

DECLARE_LAUNCHERS(portable);
DECLARE_LAUNCHERS(avx2);
DECLARE_LAUNCHERS(avx512);
DECLARE_LAUNCHERS(cuda);

#ifdef __cplusplus
}
#endif

#endif
