/* Finds out whether a launcher started this process as one of several, and starts and ends MPI. */
#include "lib/mpi/ranks.h"

#include "lib/mpi/spread.h"
#include "lib/mpi/world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#define TEXT_NOW(x) #x
#define TEXT(x) TEXT_NOW(x)
const char ranks_library[] = "standard " TEXT(MPI_VERSION) "." TEXT(MPI_SUBVERSION);

static bool serving;

/* The variable through which Open MPI, MPICH or srun gives the number of ranks, if above 1. */
static const char *launcher_variable(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        int64_t size = 0;
        if (value && parse_integer(value, &size))
            return size > 1 ? names[i] : NULL;
    }
    return NULL;
}

/* A script that was launched may run many tools, but MPI starts only once for each rank. */
static bool parent_was_launched(const char *variable)
{
    char *path = formatted("/proc/%ld/environ", (long)getppid()), *entry = NULL;
    FILE *file = fopen(path, "re");
    bool found = false;
    for (size_t size = 0; file && !found && getdelim(&entry, &size, '\0', file) > 0;)
        found = strncmp(entry, variable, strlen(variable)) == 0 && entry[strlen(variable)] == '=';
    if (file)
        fclose(file);
    free(entry);
    free(path);
    return found;
}

/* The value, if argument `*i` is this option; `*i` then moves to its last word. */
static const char *option_value(char **argv, int *i, const char *option)
{
    const size_t length = strlen(option);
    if (strncmp(argv[*i], option, length) != 0)
        return NULL;
    return argv[*i][length] == '='             ? argv[*i] + length + 1
           : argv[*i][length] || !argv[*i + 1] ? NULL
                                               : argv[++*i];
}

/* What tells one rank's work from another's. A wrapper may give each its own GPU and threads. */
static char *job_description(struct resources *resources, int argc, char **argv)
{
    struct stat input;
    char *directory = getcwd(NULL, 0);
    const bool redirected = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode);
    char *job = formatted("%s %s %ju", base_name(argv[0]), directory ? directory : "",
                          redirected ? (uintmax_t)input.st_ino : 0);
    free(directory);
    for (int i = 1; i < argc; i++) {
        const char *device = option_value(argv, &i, "--device");
        int64_t index = 0;
        if (device && strncasecmp(device, "gpu:", 4) == 0 && parse_integer(device + 4, &index))
            resources->gpu_index = (int)index;
        if (!device && !option_value(argv, &i, "--threads"))
            append(&job, "\n%s", argv[i]);
    }
    return job;
}

/* Ranks that were given different work must each do their own. */
static bool same_job(struct resources *resources, int argc, char **argv)
{
    char *job = job_description(resources, argc, argv);
    uint64_t hash = 0;
    for (const char *c = job; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 1099511628211U;
    free(job);
    uint64_t both[2] = {hash, ~hash};
    MPI_Allreduce(MPI_IN_PLACE, both, 2, MPI_UINT64_T, MPI_BAND, MPI_COMM_WORLD);
    return both[0] == hash && both[1] == ~hash;
}

static void describe_world(void)
{
    MPI_Comm host;
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &world.local_rank);
    MPI_Comm_size(host, &world.local_size);
    MPI_Comm_free(&host);
#if defined MPIX_CUDA_AWARE_SUPPORT && MPIX_CUDA_AWARE_SUPPORT
    world.takes_device_memory = MPIX_Query_cuda_support();
#else
    const char *enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");
    world.takes_device_memory = enabled && strcmp(enabled, "1") == 0;
#endif
}

void ranks_stop(int status)
{
    if (!serving)
        return;
    serving = false;
    spread_stop(status);
    MPI_Finalize();
}

static void stop_at_exit(int status, void *unused)
{
    (void)unused;
    ranks_stop(status);
}

void ranks_start(struct resources *resources, bool splits, int argc, char **argv)
{
    const char *variable = launcher_variable();
    const bool to_itself = splits && getenv(SELF_HALO_VARIABLE);
    resources->launched = getenv("OMPI_COMM_WORLD_SIZE") != NULL; /* perhaps as the only rank */
    if (!to_itself && (!variable || (!splits && parent_was_launched(variable))))
        return;
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    describe_world();
    resources->launched = true;
    resources->local_rank = world.local_rank;
    resources->local_ranks = world.local_size;
    const bool together = same_job(resources, argc, argv);
    if (!together || !splits) {
        MPI_Finalize();
        if (together && world.rank > 0)
            exit(STATUS_DONE);
        return;
    }
    resources->ranks = world.size;
    resources->distributed = &spread_ops;
    if (world.rank > 0) {
        const int status = spread_serve(resources);
        MPI_Finalize();
        exit(status);
    }
    serving = true;
    on_exit(stop_at_exit, NULL);
}
