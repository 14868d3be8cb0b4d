#include "lib/mpi/same_job.h"

#include "lib/base/text.h"
#include "lib/mpi/world.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool same_text(const char *text)
{
    size_t size = strlen(text) + 1;
    world_share(&size, sizeof size);
    char *first = world.rank == 0 ? copy_of(text) : must(malloc(size));
    world_share(first, size);
    const bool same = strcmp(text, first) == 0;
    free(first);
    return world_all(same);
}

/* The inode stands for a file, since the device's number differs from host to host. */
static struct stat status_of(const char *input)
{
    struct stat status;
    const int error = strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(input, &status);
    return error ? (struct stat){0} : status;
}

static bool is_standard_input(const struct stat *file)
{
    const struct stat input = status_of("-");
    return file->st_ino == input.st_ino && file->st_dev == input.st_dev;
}

/* 0 for no file. Launchers give each rank a pipe or /dev/null for standard input. */
static ino_t file_behind(const char *input)
{
    const struct stat file = status_of(input);
    return is_standard_input(&file) && !S_ISREG(file.st_mode) ? 0 : file.st_ino;
}

static bool same_files(const struct command *command)
{
    const size_t count = (size_t)command->input_count + 1;
    ino_t *own = must(calloc(2 * count, sizeof *own)), *first = own + count;
    for (size_t i = 0; i < count; i++)
        first[i] = own[i] = file_behind(i > 0 ? command->inputs[i - 1] : "-");
    world_share(first, count * sizeof *first);
    bool same = true;
    for (size_t i = 0; i < count; i++)
        same = same && (own[i] == 0 || own[i] == first[i]);
    free(own);
    return world_all(same);
}

/* Only rank 0 writes, so another's file of its own would stay empty. A launcher may open such files
 * itself, and then --split must tell. */
static bool same_destination(const struct command *command)
{
    struct stat file;
    const bool counts = command->sharing != SHARE_ALWAYS && fstat(command->result_fd, &file) == 0 &&
                        S_ISREG(file.st_mode);
    ino_t first = counts ? file.st_ino : 0;
    world_share(&first, sizeof first);
    return world_all(!counts || file.st_ino == first);
}

bool same_job(const struct command *command)
{
    char *directory = getcwd(NULL, 0);
    char *text = formatted("%s\n%s", directory ? directory : "", command->options);
    for (int i = 0; i < command->input_count; i++)
        append(&text, "\n%s", command->inputs[i]);
    const bool same = same_text(text) && same_files(command) && same_destination(command);
    free(text);
    free(directory);
    return same;
}

static bool reads_standard_input(const struct command *command)
{
    for (int i = 0; i < command->input_count; i++) {
        const struct stat file = status_of(command->inputs[i]);
        if (is_standard_input(&file))
            return true;
    }
    return false;
}

static bool data_come(void)
{
    char byte = 0;
    poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1); /* it may be non-blocking */
    return read(STDIN_FILENO, &byte, 1) > 0;
}

bool only_rank_0_is_fed(const struct launcher *launcher, const struct command *command)
{
    const ino_t own = status_of("-").st_ino;
    ino_t first = own;
    world_share(&first, sizeof first);
    const bool fed = own != first && reads_standard_input(command) &&
                     !launcher_holds(launcher, own) && data_come();
    return world_agree(!fed || fail("rank %d has data on standard input, but a shared job reads "
                                    "only rank 0's; give --split none for a job on each rank, or "
                                    "feed rank 0 alone (srun --input=0)",
                                    world.rank));
}
