/* Work on a run of consecutive sites, in the order and encoding in which they are streamed.
 *
 * A launcher decodes `in` and `with`, applies the operation in double precision and encodes `out`.
 * An array whose data is NULL is absent. `in` and `out` may be the same array.
 */
#ifndef KERNELS_SITE_JOB_H
#define KERNELS_SITE_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All but ENCODING_NATIVE, the host's doubles, are big-endian. */
enum encoding { ENCODING_DOUBLE, ENCODING_SINGLE, ENCODING_HALF, ENCODING_NATIVE };

struct site_array {
    void *data;
    enum encoding encoding;
    int reals; /* in one site */
};

#define SITE_BYTES(encoding, reals)                            \
    ((encoding) == ENCODING_HALF     ? 4 + 2 * (size_t)(reals) \
     : (encoding) == ENCODING_SINGLE ? 4 * (size_t)(reals)     \
                                     : 8 * (size_t)(reals))

enum site_op {
    SITE_CONVERT,  /* out = in */
    SITE_SPINS,    /* out = some of the spins of `in` */
    SITE_PROJECT,  /* out = the links `in`, on the group */
    SITE_DISTANCE, /* out = how far each of the links `in` is from the group */
    SITE_COMPLETE, /* out = the links `in`, which lack their last row */
    SITE_UPDATE,   /* out = exp(i step with) in */
    SITE_NOISE,    /* out = a random fermion field */
    SITE_RANDOM,   /* out = random links or momenta */
    SITE_SURVEY,   /* out = enum survey_value, from two resident time slices */
    SITE_NORM,     /* out = the sum of the squares of `in` */
};

/* What is wrong with a link or a site. The job's array has four for each site, zeroed by the
 * caller; the verdict on a whole site is in the first. */
enum verdict {
    VERDICT_GOOD,
    VERDICT_ZERO, /* passed on as it is: open boundaries are marked so */
    VERDICT_NOT_FINITE_SITE,
    VERDICT_OVERFLOW,
    VERDICT_NOT_FINITE, /* from here on, of one link */
    VERDICT_SINGULAR,
    VERDICT_NOT_UNITARY,
    VERDICT_PHASE, /* unitary, but the determinant is not 1 */
    VERDICT_NEGATIVE_DETERMINANT,
    VERDICT_NOT_FINITE_MOMENTUM,
    VERDICT_NOT_HERMITIAN,
    VERDICT_HUGE_EXPONENT,
};

/* A link further than this from the group is damaged, not rounded. */
#define GROUP_TOLERANCE 1e-3

enum projection { PROJECT_POLAR, PROJECT_ROWS };

struct projection_args {
    enum projection method;
    bool any_distance;
};

enum parity { PARITY_BOTH, PARITY_EVEN, PARITY_ODD };
enum noise { NOISE_GAUSS, NOISE_Z2, NOISE_Z4, NOISE_U1 };
enum random_matrix { RANDOM_MOMENTUM, RANDOM_EXPONENTIAL, RANDOM_HAAR };

struct noise_args {
    uint64_t seed;
    uint32_t field; /* its index */
    uint32_t kind;  /* k of the Philox counter */
    enum noise noise;
    enum random_matrix matrix;
    double width;
};

struct spins_args {
    int spins;     /* of `in` */
    unsigned kept; /* a bit for each */
};

enum survey_value {
    SURVEY_NORM,
    SURVEY_PLAQUETTES, /* Re tr, summed over the six planes */
    SURVEY_TRACES,     /* Re tr, summed over the four links */
    SURVEY_ZERO_LINKS,
    SURVEY_DISTANCE,  /* this and the next are the largest of the four */
    SURVEY_UNITARITY, /* the distance without the determinant */
    SURVEY_VALUES,
};

struct survey_args {
    const double *slice, *next_slice;
};

struct site_job {
    enum site_op op;
    int colors;
    int dims[4];
    int64_t first; /* the first site's number in the lattice; for SITE_SURVEY, in the slice */
    int count;
    enum parity parity; /* sites of the other parity come out as zero */
    struct site_array in, with, out;
    uint8_t *verdicts; /* may be NULL for an operation that refuses nothing */
    union {
        struct spins_args spins;
        struct projection_args projection;
        bool polish; /* SITE_COMPLETE also removes rounding errors */
        double step;
        struct noise_args noise;

        struct survey_args survey;
    } args;
};

#endif
