#include "lib/base/output.h"

#include "lib/base/input.h"
#include "lib/base/progress.h"
#include "lib/base/temporary.h"
#include "lib/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

bool is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static char *directory_of(const char *path)
{
    return formatted("%.*s.", (int)(base_name(path) - path), path);
}

/* Follows symbolic links, even to a file that does not exist yet. */
static char *link_target(const char *path)
{
    char *current = copy_of(path), next[PATH_MAX];
    for (int depth = 0; depth < 40; depth++) {
        const ssize_t length = readlink(current, next, sizeof next);
        if (length < 0)
            break;
        const int kept = next[0] == '/' ? 0 : (int)(base_name(current) - current);
        char *joined = formatted("%.*s%.*s", kept, current, (int)length, next);
        free(current);
        current = joined;
    }
    return current;
}

static bool same_inode(const char *a, const char *b, mode_t type)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && (first.st_mode & S_IFMT) == type &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool same_file(const char *a, const char *b)
{
    if (access(a, F_OK) == 0)
        return same_inode(a, b, S_IFREG);
    char *first = link_target(a), *second = link_target(b);
    char *first_directory = directory_of(first), *second_directory = directory_of(second);
    const bool same = strcmp(base_name(first), base_name(second)) == 0 &&
                      same_inode(first_directory, second_directory, S_IFDIR);
    free(first), free(second), free(first_directory), free(second_directory);
    return same;
}

static bool open_replacement(struct output *output, const struct stat *old)
{
    if (old && access(output->name, W_OK) != 0)
        return fail_system(output->name, "replace it");
    output->target = link_target(output->name);
    output->fd = temporary_beside(output->target, &output->temporary);
    if (output->fd < 0)
        return fail_system(output->name, "create it");
    const mode_t mask = umask(0);
    umask(mask);
    /* Only root may keep the owner, but a member may keep the group. */
    if (old && fchown(output->fd, geteuid() == 0 ? old->st_uid : (uid_t)-1, old->st_gid) != 0)
        note("%s: cannot keep the file's group", output->name);
    fchmod(output->fd, old ? old->st_mode & 0777 : 0666 & ~mask);
    return true;
}

static bool open_target(struct output *output, const char *path)
{
    struct stat old;
    if (is_standard_output(path))
        output->fd = dup(STDOUT_FILENO);
    else if (stat(path, &old) != 0)
        return errno == ENOENT && *path ? open_replacement(output, NULL)
                                        : fail_system(path, "open");
    else if (S_ISREG(old.st_mode))
        return open_replacement(output, &old);
    else
        output->fd = open(path, O_WRONLY | O_CLOEXEC);
    if (output->fd < 0)
        return fail_system(output->name, "open");
    widen_pipe(output->fd);
    return true;
}

static void release(struct output *output)
{
    if (output->fd >= 0)
        close(output->fd);
    if (output->temporary) {
        unlink(output->temporary);
        temporary_forget(output->temporary);
    }
    free(output->target);
    free(output->name);
    free(output);
}

struct output *output_open(const char *path)
{
    struct output *output = must(calloc(1, sizeof *output));
    output->name = copy_of(is_standard_output(path) ? "standard output" : path);
    output->fd = -1;
    if (open_target(output, path))
        return output;
    release(output);
    return NULL;
}

bool make_directory(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST || fail_system(path, "create it");
}

/* Every field format has a NUL near its start, except NERSC's. */
static bool holds_field(const char *path)
{
    struct stat status;
    if (is_standard_output(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct input input;
    size_t found = 0;
    const bool readable = input_open(&input, path) && input_peek(&input, INPUT_PEEK_LIMIT, &found);
    input_close(&input);
    return !readable || memchr(input.ahead, '\0', found) ||
           memmem(input.ahead, found, "BEGIN_HEADER", strlen("BEGIN_HEADER"));
}

struct output *output_open_text(const char *path)
{
    if (!holds_field(path))
        return output_open(path);
    record_failure("holds binary data, perhaps a field, and is not replaced; name another file");
    locate_failure(path);
    return NULL;
}

/* Sends the pending bytes and then `data`, but for the last `held` of them. */
static bool send_bytes(struct output *output, const char *data, size_t bytes, size_t held)
{
    const size_t from_data = bytes < held ? bytes : held;
    const size_t from_buffer =
        held - from_data < output->pending ? held - from_data : output->pending;
    struct iovec parts[] = {{output->buffer, output->pending - from_buffer},
                            {(char *)data, bytes - from_data}};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        const ssize_t written = writev(output->fd, parts, 2);
        if (written < 0 && errno != EINTR) {
            output->whole = 0;
            return fail_system(output->name, "write");
        }
        size_t left = written > 0 ? (size_t)written : 0;
        output->sent += (int64_t)left;
        for (int i = 0; i < 2; i++) {
            const size_t done = left < parts[i].iov_len ? left : parts[i].iov_len;
            parts[i] = (struct iovec){(char *)parts[i].iov_base + done, parts[i].iov_len - done};
            left -= done;
        }
    }
    memmove(output->buffer, parts[0].iov_base, from_buffer);
    memcpy(output->buffer + from_buffer, parts[1].iov_base, from_data);
    output->pending = from_buffer + from_data;
    output->whole = 0;
    return true;
}

bool output_write(struct output *output, const void *data, size_t bytes)
{
    if (output->gap > 0) {
        output->gap -= (int64_t)bytes;
        return true;
    }
    if (bytes > OUTPUT_BUFFER - output->pending)
        return send_bytes(output, data, bytes, OUTPUT_HELD);
    memcpy(output->buffer + output->pending, data, bytes);
    output->pending += bytes;
    return true;
}

bool output_print(struct output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = formatted_list(format, arguments);
    va_end(arguments);
    const bool written = output_write(output, text, strlen(text));
    free(text);
    return written;
}

bool output_flush(struct output *output, enum flush flush)
{
    if (flush == FLUSH_ALL && isatty(output->fd))
        progress_erase();
    if (!send_bytes(output, "", 0, flush == FLUSH_ALL ? 0 : OUTPUT_HELD))
        return false;
    output->whole = output->pending;
    return true;
}

bool output_leave_gap(struct output *output, int64_t bytes, int64_t *offset)
{
    if (!output_flush(output, FLUSH_ALL))
        return false;
    *offset = output->sent;
    output->sent += output->gap = bytes;
    return ((fallocate(output->fd, 0, *offset, bytes) == 0 || errno == EOPNOTSUPP) &&
            lseek(output->fd, bytes, SEEK_CUR) >= 0) ||
           fail_system(output->name, "write");
}

bool output_commit(struct output *output)
{
    bool done = output_flush(output, FLUSH_ALL);
    /* The new data must be on the disk before the old are gone. */
    if (done && output->target && access(output->target, F_OK) == 0 && fsync(output->fd) != 0)
        done = fail_system(output->name, "write");
    if (close(output->fd) != 0 && done)
        done = fail_system(output->name, "close");
    output->fd = -1;
    if (done && output->target && rename(output->temporary, output->target) != 0)
        done = fail_system(output->name, "replace it");
    if (done && output->temporary) {
        temporary_forget(output->temporary);
        output->temporary = NULL;
    }
    release(output);
    return done;
}

void output_abandon(struct output *output, const char *mark)
{
    const struct failure cause = last_failure();
    if (!output->target && mark) {
        output->pending = output->whole;
        send_bytes(output, mark, strlen(mark), 0);
    }
    fail_with(&cause);
    release(output);
}

void output_set_aside(struct output *output, const char *mark)
{
    if (!output->target) {
        output_abandon(output, mark);
        return;
    }
    const struct failure cause = last_failure();
    append(&output->target, ".incomplete");
    char *path = copy_of(output->target);
    if (!output_write(output, mark, strlen(mark)))
        release(output);
    else if (output_commit(output))
        note("what was finished is in %s", path);
    free(path);
    fail_with(&cause);
}
