#include "tests/support/plain.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

void *allocated(size_t count, size_t size)
{
    void *block = calloc(count + 1, size);
    if (!block)
        die("out of memory");
    return block;
}

static uint64_t get_big(const unsigned char *bytes, size_t count)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

static void put_big(unsigned char *bytes, size_t count, uint64_t value)
{
    for (size_t i = count; i-- > 0; value >>= 8)
        bytes[i] = (unsigned char)value;
}

bool read_record(FILE *file, struct plain_record *record)
{
    unsigned char header[144];
    free(record->data);
    *record = (struct plain_record){0};
    const size_t found = fread(header, 1, sizeof header, file);
    if (found == 0)
        return false;
    if (found != sizeof header || get_big(header, 6) != 0x456789ab0001)
        die("not a LIME record");
    record->flags = header[6] >> 6U;
    record->length = get_big(header + 8, 8);
    memcpy(record->type, header + 16, 128);
    const size_t padded = (record->length + 7) / 8 * 8;
    record->data = allocated(padded, 1);
    if (fread(record->data, 1, padded, file) != padded)
        die("record %s is cut short", record->type);
    return true;
}

void write_record(FILE *file, const char *type, const void *data, size_t length)
{
    unsigned char header[145] = {0}, padding[8] = {0};
    put_big(header, 8, 0x456789ab0001c000);
    put_big(header + 8, 8, length);
    snprintf((char *)header + 16, 129, "%s", type);
    fwrite(header, 1, 144, file);
    fwrite(data, 1, length, file);
    fwrite(padding, 1, -length % 8, file);
}

size_t plain_sites(const struct plain_field *field)
{
    size_t sites = 1;
    for (int d = 0; d < 4; d++)
        sites *= (size_t)field->dims[d];
    return sites;
}

struct plain_field new_field(const int dims[4], int colors, int spins)
{
    struct plain_field field = {{dims[0], dims[1], dims[2], dims[3]}, colors, spins, 0, NULL};
    field.count = plain_sites(&field) * (size_t)(colors * (spins > 0 ? spins : 4 * colors));
    field.values = allocated(field.count, sizeof *field.values);
    return field;
}

double *read_reals(FILE *file, size_t *count)
{
    struct plain_record record = {0};
    size_t width = 8;
    while (read_record(file, &record) && !strstr(record.type, "-binary-data")) {
        const char *precision = strstr((char *)record.data, "<precision>");
        if (precision)
            width = strchr("F3", precision[strlen("<precision>")]) ? 4 : 8;
    }
    if (!record.data)
        return NULL;
    *count = record.length / width;
    double *reals = allocated(*count, sizeof *reals);
    for (size_t i = 0; i < *count; i++) {
        const uint64_t bits = get_big(record.data + i * width, width);
        const uint32_t low = (uint32_t)bits;
        float single;
        memcpy(&single, &low, sizeof single);
        memcpy(&reals[i], &bits, sizeof reals[i]);
        reals[i] = width == 4 ? single : reals[i];
    }
    free(record.data);
    return reals;
}

static unsigned char *stored_bytes(const struct plain_field *field)
{
    unsigned char *bytes = allocated(field->count, 16);
    for (size_t i = 0; i < 2 * field->count; i++) {
        uint64_t bits;
        memcpy(&bits, (const double *)field->values + i, sizeof bits);
        put_big(bytes + 8 * i, 8, bits);
    }
    return bytes;
}

static void write_text(FILE *file, const char *type, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    write_record(file, type, text, strlen(text));
}

void write_ildg(FILE *file, const struct plain_field *field)
{
    const int *dims = field->dims;
    write_text(file, "ildg-format",
               "<ildgFormat><field>su%dgauge</field><precision>64</precision>"
               "<lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt></ildgFormat>",
               field->colors, dims[0], dims[1], dims[2], dims[3]);
    unsigned char *bytes = stored_bytes(field);
    write_record(file, "ildg-binary-data", bytes, 16 * field->count);
    free(bytes);
}

static uint32_t crc_bit_by_bit(const unsigned char *bytes, size_t count)
{
    uint32_t crc = UINT32_MAX;
    for (size_t bit = 0; bit < 8 * count; bit++)
        crc = crc >> 1 ^ ((crc ^ (uint32_t)bytes[bit / 8] >> bit % 8) & 1 ? 0xedb88320 : 0);
    return ~crc;
}

void write_scidac(FILE *file, const struct plain_field *field)
{
    const int *dims = field->dims;
    const size_t sites = plain_sites(field), site_bytes = 16 * field->count / sites;
    const size_t items = field->spins > 0 ? 1 : 4;
    write_text(file, "scidac-private-file-xml", "<scidacFile><dims>%d %d %d %d</dims></scidacFile>",
               dims[0], dims[1], dims[2], dims[3]);
    write_text(file, "scidac-private-record-xml",
               "<scidacRecord><datatype>TEST_D_%s</datatype><precision>D</precision>"
               "<colors>%d</colors><spins>%d</spins><typesize>%zu</typesize>"
               "<datacount>%zu</datacount></scidacRecord>",
               field->spins > 0 ? "Fermion" : "Matrix", field->colors, field->spins,
               site_bytes / items, items);
    unsigned char *bytes = stored_bytes(field);
    write_record(file, "scidac-binary-data", bytes, sites * site_bytes);
    uint32_t sums[2] = {0, 0};
    for (size_t s = 0; s < sites; s++) {
        const uint64_t crc = crc_bit_by_bit(bytes + s * site_bytes, site_bytes);
        for (size_t k = 0; k < 2; k++)
            sums[k] ^= (uint32_t)((crc << 32 | crc) << s % (29 + 2 * k) >> 32);
    }
    write_text(file, "scidac-checksum",
               "<scidacChecksum><suma>%x</suma><sumb>%x</sumb></scidacChecksum>", sums[0], sums[1]);
    free(bytes);
}
