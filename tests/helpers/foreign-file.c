/* Writes the SU(3) links of the ILDG file on standard input as programs do that we only read.
 *
 *   hirep X Y Z T PLAQUETTE
 *   milc-listed X Y Z T       little-endian, with the sites backwards and a list of them
 *   nersc-little X Y Z T NAME two rows of little-endian doubles, with that FLOATING_POINT
 */
#include "tests/support/plain.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int dims[4], sites;
static double *links;

static void put(uint64_t value, int bytes, bool little_endian)
{
    for (int i = 0; i < bytes; i++)
        putchar((int)(value >> 8 * (little_endian ? i : bytes - 1 - i) & 255));
}

static uint64_t bits_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static void hirep(const char *plaquette)
{
    put(3, 4, false);
    for (int d = 0; d < 4; d++)
        put((uint64_t)dims[(d + 3) % 4], 4, false);
    put(bits_of(strtod(plaquette, NULL)), 8, false);
    for (int s = 0; s < sites; s++) {
        const int z = s % dims[2], y = s / dims[2] % dims[1], x = s / dims[2] / dims[1] % dims[0];
        const int t = s / (sites / dims[3]), site = x + dims[0] * (y + dims[1] * (z + dims[2] * t));
        for (int k = 0; k < 72; k++)
            put(bits_of(links[72 * site + (k + 54) % 72]), 8, false);
    }
}

static uint32_t backward_word(int k)
{
    uint32_t word;
    memcpy(&word, &(float){(float)links[72 * (sites - 1 - k / 72) + k % 72]}, sizeof word);
    return word;
}

static void milc_listed(void)
{
    put(20103, 4, true);
    for (int d = 0; d < 4; d++)
        put((uint64_t)dims[d], 4, true);
    for (int i = 0; i < 64; i++)
        putchar(0);
    put(1, 4, true);
    for (int s = sites - 1; s >= 0; s--)
        put((uint64_t)s, 4, true);
    for (int modulus = 29; modulus <= 31; modulus += 2) {
        uint64_t sum = 0;
        for (int k = 0; k < 72 * sites; k++)
            sum ^= (uint64_t)backward_word(k) << k % modulus;
        put(sum ^ sum >> 32, 4, true);
    }
    for (int k = 0; k < 72 * sites; k++)
        put(backward_word(k), 4, true);
}

static void nersc_little(const char *name)
{
    uint32_t sum = 0;
    for (int k = 0; k < 72 * sites; k++)
        if (k % 18 < 12)
            sum += (uint32_t)(bits_of(links[k]) + (bits_of(links[k]) >> 32));
    printf("BEGIN_HEADER\r\nCHECKSUM=%x\r\n DATATYPE  = 4D_SU3_GAUGE \r\n", sum);
    for (int d = 3; d >= 0; d--)
        printf("DIMENSION_%d\t= %d\r\n", d + 1, dims[d]);
    printf("ENSEMBLE_ID = a=b\r\nSEQUENCE_NUMBER = 840\r\nFLOATING_POINT = %s\r\nEND_HEADER\r\n",
           name);
    for (int k = 0; k < 72 * sites; k++)
        if (k % 18 < 12)
            put(bits_of(links[k]), 8, true);
}

int main(int argc, char **argv)
{
    size_t count = 0;
    links = read_reals(stdin, &count);
    sites = (int)(count / 72);
    if (argc < 6 || !links)
        die("usage: see tests/helpers/foreign-file.c");
    for (int d = 0; d < 4; d++)
        dims[d] = (int)strtol(argv[2 + d], NULL, 10);
    if (strcmp(argv[1], "milc-listed") == 0)
        milc_listed();
    else if (argc == 7 && strcmp(argv[1], "hirep") == 0)
        hirep(argv[6]);
    else if (argc == 7)
        nersc_little(argv[6]);
    else
        die("an argument is missing");
    return 0;
}
