/* The Lie algebra su(N). An element i Q is held as the traceless Hermitian matrix Q. */
#ifndef KERNELS_PHYSICS_ALGEBRA_H
#define KERNELS_PHYSICS_ALGEBRA_H

#include "kernels/physics/matrix.h"

/* The elements above the diagonal, then all but the last on it. su(2) is padded to four reals. */
enum { OFF_DIAGONAL_REALS = NC * (NC - 1), ALGEBRA_REALS = 4 * (NC - 1) };

typedef struct {
    real v[ALGEBRA_REALS];
} algebra;

INLINE int upper_index(int i, int j)
{
    return 2 * (i + j - 1);
}

INLINE algebra zero_algebra(void)
{
    algebra q;
    FOR_UNROLLED (k, ALGEBRA_REALS)
        q.v[k] = splat(0);
    return q;
}

INLINE algebra algebra_scaled(real factor, algebra q)
{
    FOR_UNROLLED (k, NC * NC - 1)
        q.v[k] *= factor;
    return q;
}

/* a + factor b */
INLINE algebra algebra_add(algebra a, real factor, algebra b)
{
    FOR_UNROLLED (k, NC * NC - 1)
        a.v[k] += factor * b.v[k];
    return a;
}

INLINE real diagonal(algebra q, int i)
{
    if (i < NC - 1)
        return q.v[OFF_DIAGONAL_REALS + i];
    return NC == 2 ? -q.v[OFF_DIAGONAL_REALS]
                   : -q.v[OFF_DIAGONAL_REALS] - q.v[OFF_DIAGONAL_REALS + 1];
}

INLINE cplx off_diagonal(algebra q, int i, int j)
{
    const cplx upper = cplx_of(q.v[upper_index(i, j)], q.v[upper_index(i, j) + 1]);
    return i < j ? upper : conjugate(upper);
}

INLINE matrix hermitian_matrix(algebra q)
{
    matrix m;
    FOR_ELEMENTS (i, j)
        m.e[i][j] = i == j ? cplx_of(diagonal(q, i), splat(0)) : off_diagonal(q, i, j);
    return m;
}

/* tr(a b) */
INLINE real algebra_dot(algebra a, algebra b)
{
    real sum = splat(0);
    FOR_UNROLLED (k, OFF_DIAGONAL_REALS)
        sum += a.v[k] * b.v[k];
    sum += sum;
    FOR_UNROLLED (i, NC)
        sum += diagonal(a, i) * diagonal(b, i);
    return sum;
}

/* A matrix that is known to be traceless and Hermitian. */
INLINE algebra algebra_of(matrix m)
{
    algebra q = zero_algebra();
    FOR_ELEMENTS (i, j)
        if (i < j) {
            q.v[upper_index(i, j)] = m.e[i][j].re;
            q.v[upper_index(i, j) + 1] = m.e[i][j].im;
        } else if (i == j && i < NC - 1) {
            q.v[OFF_DIAGONAL_REALS + i] = m.e[i][i].re;
        }
    return q;
}

/* P[m]: the traceless anti-Hermitian part of m. */
INLINE algebra antihermitian_part(matrix m)
{
    real trace = m.e[0][0].im;
    FOR_UNROLLED (i, NC - 1)
        trace += m.e[i + 1][i + 1].im;
    matrix q;
    FOR_ELEMENTS (i, j)
        q.e[i][j] = i == j ? cplx_of(m.e[i][i].im - splat(1.0 / NC) * trace, splat(0))
                           : scaled(splat(0.5), cplx_of(m.e[i][j].im + m.e[j][i].im,
                                                        m.e[j][i].re - m.e[i][j].re));
    return algebra_of(q);
}

/* u q u^+ */
INLINE algebra transported(matrix u, algebra q)
{
    matrix uq;
    FOR_ELEMENTS (i, j) {
        uq.e[i][j] = scaled(diagonal(q, j), u.e[i][j]);
        FOR_UNROLLED (k, NC)
            if (k != j)
                uq.e[i][j] = add_times(uq.e[i][j], u.e[i][k], off_diagonal(q, k, j));
    }
    return algebra_of(product(uq, adjoint(u)));
}

/* By Cayley-Hamilton, Q^3 = half_trace Q + det for SU(3), and Q^2 = half_trace for SU(2). So any
 * power series in Q is a polynomial with NC coefficients. */
typedef struct {
    real half_trace, det;
} invariants;

typedef struct {
    real c[NC];
} polynomial;

INLINE polynomial times_q(polynomial p, invariants q)
{
#if NC == 2
    polynomial result = {{q.half_trace * p.c[1], p.c[0]}};
#else
    polynomial result = {{q.det * p.c[2], p.c[0] + q.half_trace * p.c[2], p.c[1]}};
#endif
    return result;
}

/* For n up to 20, as a product that every compiler folds. */
INLINE double inverse_factorial(int n)
{
    double factorial = 1;
    FOR_UNROLLED (k, 20)
        factorial *= k < n ? k + 1 : 1;
    return 1 / factorial;
}

/* Enough terms of the cosine and the sine to reach rounding for eigenvalues up to 1. */
enum { EXP_TERMS = SINGLE ? 5 : 9 };

/* The sum over k of (-Q^2)^k / (2 k + lowest)!, by Horner's rule. */
INLINE polynomial alternating_series(invariants q, int lowest)
{
    polynomial p;
    FOR_UNROLLED (i, NC)
        p.c[i] = splat(0);
    FOR_UNROLLED (term, EXP_TERMS) {
        const int k = EXP_TERMS - 1 - term;
        if (term > 0)
            p = times_q(times_q(p, q), q);
        p.c[0] += splat((k % 2 ? -1 : 1) * inverse_factorial(2 * k + lowest));
    }
    return p;
}

INLINE matrix algebra_squared(algebra q)
{
    matrix m;
    FOR_ELEMENTS (i, j) {
        m.e[i][j] = i == j ? cplx_of(diagonal(q, i) * diagonal(q, i), splat(0))
                           : scaled(diagonal(q, i) + diagonal(q, j), off_diagonal(q, i, j));
        FOR_UNROLLED (k, NC)
            if (k != i && i == j)
                m.e[i][i].re = add_dot(m.e[i][i].re, off_diagonal(q, i, k), off_diagonal(q, i, k));
            else if (k != i && k != j)
                m.e[i][j] = add_times(m.e[i][j], off_diagonal(q, i, k), off_diagonal(q, k, j));
    }
    FOR_ELEMENTS (i, j)
        if (i > j)
            m.e[i][j] = conjugate(m.e[j][i]);
    return m;
}

/* exp(i Q) - 1 for eigenvalues up to about 1: no branches, no trigonometry and no 0 / 0. Leaving
 * out the 1 keeps the digits of a small Q. */
INLINE matrix exp_minus_one(algebra q)
{
    const matrix square = algebra_squared(q);
    invariants invariant = {square.e[0][0].re, splat(0)};
#if NC == 3
    invariant.half_trace = splat(0.5) * (square.e[0][0].re + square.e[1][1].re + square.e[2][2].re);
    /* Element (0, 0) of the Cayley-Hamilton equation. */
    invariant.det = diagonal(q, 0) * (square.e[0][0].re - invariant.half_trace);
    invariant.det = add_dot(invariant.det, off_diagonal(q, 0, 1), square.e[0][1]);
    invariant.det = add_dot(invariant.det, off_diagonal(q, 0, 2), square.e[0][2]);
#endif
    const polynomial versine =
        times_q(times_q(alternating_series(invariant, 2), invariant), invariant);
    const polynomial sine = times_q(alternating_series(invariant, 1), invariant);
    cplx f[NC];
    FOR_UNROLLED (k, NC)
        f[k] = cplx_of(-versine.c[k], sine.c[k]);

    matrix m;
    FOR_ELEMENTS (i, j) {
        m.e[i][j] =
            i == j ? plus(f[0], scaled(diagonal(q, i), f[1])) : times(f[1], off_diagonal(q, i, j));
#if NC == 3
        m.e[i][j] = i == j ? plus(m.e[i][i], scaled(square.e[i][i].re, f[2]))
                           : add_times(m.e[i][j], f[2], square.e[i][j]);
#endif
    }
    return m;
}

/* (1 + e) u */
INLINE matrix rotated(matrix e, matrix u)
{
    return matrix_add(u, splat(1), product(e, u));
}

#endif
