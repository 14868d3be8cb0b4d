/* The SciDAC checksum: each site's CRC-32, rotated by its number modulo 29 and 31, and combined by
 * exclusive or. So parts of a field can be summed in any order. */
#ifndef LIB_FORMAT_CHECKSUM_H
#define LIB_FORMAT_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

struct checksum {
    uint32_t a, b;
};

/* Which library computes the CRC, for --version. */
extern const char checksum_library[];

struct checksum checksum_of_sites(const void *sites, size_t site_bytes, int64_t first, int count);

/* Safe to call from several threads at once. */
void checksum_add(struct checksum *total, struct checksum part);

#endif
