#include "lib/format/raw.h"

#include <stdlib.h>

bool raw_begin(struct writer *writer, size_t header_bytes)
{
    if (!writer->state)
        writer->state = must(calloc(1, sizeof(struct raw_writer)));
    struct raw_writer *raw = writer->state;
    free(raw->held);
    *raw = (struct raw_writer){.header_bytes = (int64_t)header_bytes};
    return staging_open(&raw->staging, writer->output);
}

bool raw_put_at(struct writer *writer, int64_t offset, const void *data, size_t bytes)
{
    struct raw_writer *raw = writer->state;
    return staging_put(&raw->staging, raw->header_bytes + offset, data, bytes);
}

bool raw_put(struct writer *writer, const struct chunk *chunk)
{
    const size_t site_bytes = storage_site_bytes(&writer->storage);
    return raw_put_at(writer, chunk->first * (int64_t)site_bytes, chunk->data,
                      (size_t)chunk->count * site_bytes);
}

bool raw_end(struct writer *writer, const void *header)
{
    struct raw_writer *raw = writer->state;
    return staging_put(&raw->staging, 0, header, (size_t)raw->header_bytes) &&
           staging_deliver(&raw->staging);
}

void raw_close_writer(struct writer *writer)
{
    struct raw_writer *raw = writer->state;
    staging_close(&raw->staging);
    free(raw->held);
    free(raw);
}
