#include "lib/base/staging.h"

#include "lib/base/temporary.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_direct(const struct staging *staging)
{
    return staging->output->target != NULL;
}

bool staging_open(struct staging *staging, struct output *output)
{
    if (output->target && !output_flush(output, FLUSH_ALL))
        return false;
    const int fd = output->target ? output->fd : temporary_spool();
    if (fd >= 0)
        *staging = (struct staging){output, fd, output->target ? output->sent : 0, 0};
    return fd >= 0;
}

bool staging_put(struct staging *staging, int64_t offset, const void *data, size_t bytes)
{
    const int64_t end = offset + (int64_t)bytes;
    staging->bytes = end > staging->bytes ? end : staging->bytes;
    for (size_t done = 0; done < bytes;) {
        const ssize_t written = pwrite(staging->fd, (const char *)data + done, bytes - done,
                                       staging->start + offset + (int64_t)done);
        if (written < 0 && errno != EINTR)
            return fail_system(staging->output->name,
                               is_direct(staging) ? "write" : "keep the field in TMPDIR");
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static bool copy_out(const struct staging *staging)
{
    enum { PIECE = 256 << 10 };
    char *piece = must(malloc(PIECE));
    bool copied = true;
    for (int64_t done = 0; copied && done < staging->bytes;) {
        const ssize_t got = pread(staging->fd, piece, PIECE, done);
        copied = got > 0 ? output_write(staging->output, piece, (size_t)got)
                         : fail_system(staging->output->name, "read the field back from TMPDIR");
        done += got;
    }
    free(piece);
    return copied;
}

bool staging_deliver(struct staging *staging)
{
    struct output *output = staging->output;
    if (is_direct(staging))
        output->sent += staging->bytes;
    const bool delivered = is_direct(staging) ? lseek(output->fd, output->sent, SEEK_SET) >= 0 ||
                                                    fail_system(output->name, "write")
                                              : copy_out(staging);
    staging_close(staging);
    return delivered;
}

void staging_close(struct staging *staging)
{
    if (staging->output && !is_direct(staging))
        close(staging->fd);
    staging->output = NULL;
}
