#include "lib/format/checksum.h"

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>
#define CRC32(data, bytes) libdeflate_crc32(0, data, bytes)
const char checksum_library[] = "libdeflate " LIBDEFLATE_VERSION_STRING;
#else
#include <zlib.h>
#define CRC32(data, bytes) (uint32_t) crc32_z(0, data, bytes)
const char checksum_library[] = "zlib " ZLIB_VERSION;
#endif

static uint32_t rotated(uint32_t x, unsigned bits)
{
    return x << bits | x >> (-bits & 31);
}

struct checksum checksum_of_sites(const void *sites, size_t site_bytes, int64_t first, int count)
{
    struct checksum sum = {0, 0};
    const unsigned first_a = (unsigned)(first % 29), first_b = (unsigned)(first % 31);
    for (unsigned s = 0; s < (unsigned)count; s++) {
        const uint32_t crc = CRC32((const unsigned char *)sites + s * site_bytes, site_bytes);
        sum.a ^= rotated(crc, (first_a + s) % 29);
        sum.b ^= rotated(crc, (first_b + s) % 31);
    }
    return sum;
}

void checksum_add(struct checksum *total, struct checksum part)
{
    __atomic_fetch_xor(&total->a, part.a, __ATOMIC_RELAXED);
    __atomic_fetch_xor(&total->b, part.b, __ATOMIC_RELAXED);
}
