#include "lib/format/storage.h"

#include "lib/base/determinant.h"

#include <complex.h>
#include <endian.h>
#include <math.h>
#include <string.h>

struct storage storage_of(const struct field *field, enum sum_kind sum_kind)
{
    return (struct storage){field->encoding, field->reals, field->colors, .sum_kind = sum_kind};
}

size_t storage_site_bytes(const struct storage *storage)
{
    return SITE_BYTES(storage->encoding,
                      storage->reals - (storage->lacks_row ? 8 * storage->colors : 0));
}

enum encoding storage_unpacked_encoding(const struct storage *storage)
{
    return storage->lacks_row ? ENCODING_DOUBLE : storage->encoding;
}

static size_t chunk_bytes(const struct storage *storage, const struct chunk *chunk)
{
    return (size_t)chunk->count * storage_site_bytes(storage);
}

static void add_to_sum(struct storage *storage, const struct chunk *chunk)
{
    const size_t site_bytes = storage_site_bytes(storage), words = chunk_bytes(storage, chunk) / 4;
    if (storage->sum_kind == SUM_SCIDAC)
        checksum_add(&storage->sum,
                     checksum_of_sites(chunk->data, site_bytes, chunk->first, chunk->count));
    else if (storage->sum_kind == SUM_MILC)
        checksum_add(&storage->sum,
                     checksum_of_words(chunk->data, storage->little_endian,
                                       chunk->first * (int64_t)site_bytes / 4, words));
    else if (storage->sum_kind == SUM_NERSC)
        __atomic_fetch_add(&storage->sum.a,
                           sum_of_words(chunk->data, storage->little_endian, words),
                           __ATOMIC_RELAXED);
}

static void swap_bytes(const struct storage *storage, const struct chunk *chunk)
{
    const size_t bytes = chunk_bytes(storage, chunk);
    if (storage->encoding == ENCODING_SINGLE) {
#pragma GCC unroll 8
        for (uint32_t *word = chunk->data, *end = word + bytes / 4; word < end; word++)
            *word = __builtin_bswap32(*word);
    } else {
#pragma GCC unroll 8
        for (uint64_t *word = chunk->data, *end = word + bytes / 8; word < end; word++)
            *word = __builtin_bswap64(*word);
    }
}

static void complete_any_size(double *u, int n)
{
    double complex minor[(COLOR_LIMIT - 1) * (COLOR_LIMIT - 1)];
    for (int column = 0; column < n; column++) {
        double complex *to = minor;
        for (int k = 0; k < n * (n - 1); k++)
            if (k % n != column)
                *to++ = u[2 * k] + I * u[2 * k + 1];
        const double complex cofactor =
            determinant_in_place(minor, n - 1) * ((n - 1 + column) % 2 ? -1 : 1);
        u[2 * (n * (n - 1) + column)] = creal(cofactor);
        u[2 * (n * (n - 1) + column) + 1] = -cimag(cofactor);
    }
}

/* Fills `u` from the leading rows of a stored link. It is inlined, so that a constant n unrolls. */
static inline __attribute__((always_inline)) void restore(double *u, int n, const void *link,
                                                          enum encoding encoding, bool little)
{
#pragma GCC unroll 12
    for (int k = 0; k < 2 * n * (n - 1); k++)
        u[k] = stored_real(link, (size_t)k, encoding, little);
    if (n == 2) {
        u[4] = -u[2], u[5] = u[3], u[6] = u[0], u[7] = -u[1];
    } else if (n == 3) {
#pragma GCC unroll 3
        for (int j = 0; j < 3; j++) {
            const double *a = u + 2 * ((j + 1) % 3), *b = u + 2 * ((j + 2) % 3);
            u[12 + 2 * j] = (a[0] * b[6] - a[1] * b[7]) - (b[0] * a[6] - b[1] * a[7]);
            u[13 + 2 * j] = (b[0] * a[7] + b[1] * a[6]) - (a[0] * b[7] + a[1] * b[6]);
        }
    } else {
        complete_any_size(u, n);
    }
}

/* From the last link back, since they grow. */
static inline __attribute__((always_inline)) void complete_chunk(const struct storage *storage,
                                                                 const struct chunk *chunk, int n)
{
    const size_t link_bytes = storage_site_bytes(storage) / 4;
    const enum encoding encoding = storage->encoding;
    const bool little = storage->little_endian;
    char *data = chunk->data;
    double u[2 * COLOR_LIMIT * COLOR_LIMIT];
    for (size_t link = 4 * (size_t)chunk->count; link-- > 0;) {
        restore(u, n, data + link * link_bytes, encoding, little);
#pragma GCC unroll 18
        for (int k = 0; k < 2 * n * n; k++) {
            uint64_t bits;
            memcpy(&bits, &u[k], sizeof bits);
            bits = htobe64(bits);
            memcpy(data + (link * (size_t)(2 * n * n) + (size_t)k) * sizeof bits, &bits,
                   sizeof bits);
        }
    }
}

void storage_unpack(struct storage *storage, const struct chunk *chunk)
{
    add_to_sum(storage, chunk);
    if (storage->lacks_row && storage->colors == 3)
        complete_chunk(storage, chunk, 3);
    else if (storage->lacks_row && storage->colors == 2)
        complete_chunk(storage, chunk, 2);
    else if (storage->lacks_row)
        complete_chunk(storage, chunk, storage->colors);
    else if (storage->little_endian)
        swap_bytes(storage, chunk);
}

void storage_pack(struct storage *storage, const struct chunk *chunk)
{
    const size_t whole = SITE_BYTES(storage->encoding, storage->reals) / 4;
    const size_t kept = storage_site_bytes(storage) / 4;
    for (size_t link = 0; storage->lacks_row && link < 4 * (size_t)chunk->count; link++)
        memmove((char *)chunk->data + link * kept, (char *)chunk->data + link * whole, kept);
    if (storage->little_endian)
        swap_bytes(storage, chunk);
    add_to_sum(storage, chunk);
}

int64_t storage_unrestorable_link(const struct storage *storage, const struct chunk *chunk,
                                  double tolerance)
{
    const int n = storage->colors;
    const size_t link_bytes = SITE_BYTES(storage->encoding, storage->reals) / 4;
    double u[2 * COLOR_LIMIT * COLOR_LIMIT] = {0};
    for (int link = 0; link < 4 * chunk->count; link++) {
        const char *stored = (const char *)chunk->data + (size_t)link * link_bytes;
        restore(u, n, stored, storage->encoding, false);
        for (int k = 2 * n * (n - 1); k < 2 * n * n; k++)
            if (!(fabs(u[k] - stored_real(stored, (size_t)k, storage->encoding, false)) <=
                  tolerance))
                return 4 * chunk->first + link;
    }
    return -1;
}

bool rows_are_unit(const void *data, const struct storage *storage, int rows, double tolerance)
{
    const size_t reals = 2 * (size_t)storage->colors;
    for (size_t row = 0; row < (size_t)rows; row++) {
        double norm = 0;
        for (size_t k = row * reals; k < (row + 1) * reals; k++)
            norm += pow(stored_real(data, k, storage->encoding, storage->little_endian), 2);
        if (!(fabs(norm - 1) < tolerance))
            return false;
    }
    return true;
}

bool storage_starts_with_rows(const struct storage *storage, struct input *input, int rows)
{
    const size_t row_bytes = SITE_BYTES(storage->encoding, 2 * storage->colors);
    const int fitting = (int)(INPUT_PEEK_LIMIT / row_bytes), seen = rows < fitting ? rows : fitting;
    const size_t bytes = (size_t)seen * row_bytes;
    size_t found = 0;
    return input_peek(input, bytes, &found) && found == bytes &&
           rows_are_unit(input->ahead, storage, seen, 1e-5);
}
