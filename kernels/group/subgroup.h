/* SU(2) as a subgroup that acts on two rows of a matrix. */
#ifndef KERNELS_GROUP_SUBGROUP_H
#define KERNELS_GROUP_SUBGROUP_H

#include "kernels/group/matrix.h"

/* [[a, b], [-conj b, conj a]] */
typedef struct {
    cplx a, b;
} quaternion;

INLINE quaternion quaternion_of(cplx a, cplx b)
{
    quaternion q = {a, b};
    return q;
}

INLINE quaternion quaternion_product(quaternion p, quaternion q)
{
    return quaternion_of(add_times(times(p.a, q.a), minus(p.b), conjugate(q.b)),
                         add_times(times(p.a, q.b), p.b, conjugate(q.a)));
}

INLINE quaternion quaternion_choose(mask condition, quaternion yes, quaternion no)
{
    return quaternion_of(cplx_choose(condition, yes.a, no.a), cplx_choose(condition, yes.b, no.b));
}

INLINE matrix rotate_rows(quaternion r, int i, int j, matrix m)
{
    FOR_UNROLLED (k, NC) {
        const cplx upper = m.e[i][k], lower = m.e[j][k];
        m.e[i][k] = add_times(times(r.a, upper), r.b, lower);
        m.e[j][k] = add_times(times(conjugate(r.a), lower), minus(conjugate(r.b)), upper);
    }
    return m;
}

#endif
