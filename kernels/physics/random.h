/* Random numbers from one Philox4x32-10 block. A philox.h comes first.
 *
 * The logarithm and the phase are our own polynomials, since they must work on SIMD vectors.
 */
#ifndef KERNELS_PHYSICS_RANDOM_H
#define KERNELS_PHYSICS_RANDOM_H

#include "kernels/physics/algebra.h"

typedef struct {
    real u1, u2; /* in (0, 1] */
} uniforms;

/* Block (component + 65536 kind, field, site) under the seed. */
INLINE uniforms draw(uint64_t seed, uint32_t field, uint32_t kind, word site_number, word component)
{
    uniforms u;
    philox_uniforms(seed, component + (kind << 16), field, site_number, &u.u1, &u.u2);
    return u;
}

#define ROUNDER 0x1.8p52 /* adding it rounds to an integer, which is then in the low bits */

/* With x = 2^k m and m in [1/sqrt 2, sqrt 2): k ln 2 + 2 artanh((m - 1) / (m + 1)). */
INLINE real logarithm(real x)
{
    const word biased = (bits_of(x) + (0x3ff0000000000000U - 0x3fe6a09e667f3bcdU)) >> 52;
    const real m = from_bits(bits_of(x) - ((biased - 1023) << 52));
    const real k = from_bits(bits_of(splat(ROUNDER)) + biased) - splat(ROUNDER + 1023);
    const real s = (m - splat(1)) / (m + splat(1)), s2 = s * s;
    real series = splat(2.0 / 19);
    FOR_UNROLLED (term, 9)
        series = series * s2 + splat(2.0 / (17 - 2 * term));
    return k * splat(M_LN2) + s * series;
}

INLINE cplx times_power_of_i(cplx z, word power)
{
    const mask odd = (power & 1) != 0;
    const word re_sign = (power + 1) >> 1 << 63, im_sign = power >> 1 << 63;
    return cplx_of(from_bits(bits_of(choose(odd, z.im, z.re)) ^ re_sign),
                   from_bits(bits_of(choose(odd, z.re, z.im)) ^ im_sign));
}

/* exp(2 pi i u): whole quarter turns, and Taylor series for the rest. */
INLINE cplx turn(real u)
{
    const real quarters = splat(4) * u + splat(ROUNDER);
    const real angle = (splat(4) * u - (quarters - splat(ROUNDER))) * splat(M_PI_2);
    const real minus_angle2 = -angle * angle;
    real cosine = splat(inverse_factorial(16)), sine = splat(0);
    FOR_UNROLLED (term, 8) {
        cosine = cosine * minus_angle2 + splat(inverse_factorial(14 - 2 * term));
        sine = sine * minus_angle2 + splat(inverse_factorial(15 - 2 * term));
    }
    return times_power_of_i(cplx_of(cosine, sine * angle), bits_of(quarters));
}

/* The mean of |z|^2 is 1. */
INLINE cplx gaussian(uniforms u)
{
    return scaled(square_root(splat(0) - logarithm(u.u2)), turn(u.u1));
}

#endif
