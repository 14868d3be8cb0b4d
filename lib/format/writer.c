#include "lib/format/writer.h"

#include "lib/format/metadata.h"

#include <stdlib.h>

bool writer_open(struct writer *writer, const char *path, const char *lfn)
{
    *writer = (struct writer){.output = output_open(path), .format = &scidac_writer, .lfn = lfn};
    return writer->output != NULL;
}

bool writer_begin(struct writer *writer, struct field *field)
{
    writer->change = field->change;
    metadata_outdate(&field->records, field->change);
    if (field->change != CHANGED_NOTHING) {
        free(field->lfn);
        field->lfn = NULL;
    }
    writer->field = field;
    writer->storage = storage_of(field, SUM_NONE);
    writer->storage.lacks_row = writer->drops_row;
    writer->unrestorable_link = -1;
    return writer->format->begin(writer, field);
}

void writer_digest(struct writer *writer, struct chunk *chunk)
{
    const int64_t link =
        writer->storage.lacks_row
            ? storage_unrestorable_link(&writer->storage, chunk, writer->row_tolerance)
            : -1;
    if (link >= 0) {
#pragma omp critical(unrestorable)
        if (writer->unrestorable_link < 0 || link < writer->unrestorable_link)
            writer->unrestorable_link = link;
    }
    storage_pack(&writer->storage, chunk);
}

bool writer_put(struct writer *writer, const struct chunk *chunk)
{
    return writer->format->put(writer, chunk);
}

bool writer_leave_gap(struct writer *writer, int64_t *offset)
{
    enum { CHUNK_SITES = 4096 };
    const size_t site_bytes = storage_site_bytes(&writer->storage);
    const int64_t sites = writer->field->sites;
    struct chunk chunk = {.data = must(calloc(CHUNK_SITES, site_bytes))};
    bool left = output_leave_gap(writer->output, sites * (int64_t)site_bytes, offset);
    for (; left && chunk.first < sites;
         chunk.first += chunk.count) { /* the record layer counts them */
        chunk.count = sites - chunk.first < CHUNK_SITES ? (int)(sites - chunk.first) : CHUNK_SITES;
        left = writer_put(writer, &chunk);
    }
    free(chunk.data);
    return left;
}

bool writer_end(struct writer *writer)
{
    return writer->format->end(writer) && output_flush(writer->output, FLUSH_HOLDING_BACK);
}

bool writer_put_trailer(struct writer *writer, struct records *trailer)
{
    if (!writer->format->put_trailer)
        return true;
    metadata_outdate(trailer, writer->change);
    return writer->format->put_trailer(writer, trailer) &&
           output_flush(writer->output, FLUSH_HOLDING_BACK);
}

bool writer_close(struct writer *writer, bool succeeded)
{
    if (!writer->output)
        return succeeded;
    if (writer->state)
        writer->format->close(writer);
    if (succeeded)
        succeeded = output_commit(writer->output);
    else /* After a whole field, the start of a record. Inside one, it is cut as it is. */
        output_abandon(writer->output, writer->output->whole > 0 ? LIME_MAGIC : NULL);
    *writer = (struct writer){0};
    return succeeded;
}
