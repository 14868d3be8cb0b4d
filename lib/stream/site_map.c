#include "lib/stream/site_map.h"

#include "lib/base/progress.h"
#include "lib/stream/faults.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A CPU's chunk stays in L2. A GPU's must be worth a launch. Writes are serial, so beyond a few
 * threads only a site map that does not write gains. */
enum {
    CPU_CHUNK_BYTES = 256 << 10,
    GPU_CHUNK_BYTES = 2 << 20,
    WRITING_THREADS = 4,
    READING_THREADS = 8
};

enum area { AREA_IN, AREA_WITH, AREA_OUT, AREA_VERDICTS, AREA_STATISTICS, AREAS };

/* A chunk on its way through the site job. */
struct task {
    void *areas[AREAS];
    double *scratch;
    struct chunk in, with, out;
    struct site_job job;
    struct faults faults;
    double totals[STATS_VALUES];
    bool ready;
};

/* Chunks go round a ring. Whichever thread completes the oldest one retires all that are ready,
 * while the others move on: no thread waits for its turn to write. */
struct ring {
    struct site_map *map;
    struct task *tasks;
    int size, chunk_sites;
    int64_t slice_sites; /* no chunk spans two slices, or is worked on before the last is retired */
    int64_t end;         /* the statistics go one slice past the field */

    pthread_mutex_t claiming;
    int64_t claimed, claimed_sites;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    int64_t retired, retired_sites;
    bool retiring, failed;
    struct failure failure;

    struct faults faults;
    struct chunk last;
};

static _Thread_local struct {
    const struct backend *device;
    void *block;
    size_t bytes;
} kept[2]; /* by enum memory */

static void release_kept(enum memory memory)
{
    if (kept[memory].block)
        kept[memory].device->release(memory, kept[memory].block);
    kept[memory].block = NULL;
    kept[memory].bytes = 0;
}

void site_map_release_buffers(void)
{
    release_kept(MEMORY_DEVICE);
    release_kept(MEMORY_SHARED);
}

static bool keep_at_least(const struct backend *device, enum memory memory, size_t bytes)
{
    if (bytes == 0 || (kept[memory].device == device && kept[memory].bytes >= bytes))
        return true;
    release_kept(memory);
    kept[memory].device = device;
    kept[memory].block = device->allocate(memory, bytes);
    kept[memory].bytes = kept[memory].block ? bytes : 0;
    return kept[memory].block || fail_memory(device, "buffering", (double)bytes);
}

static struct site_array array_of(const struct field_input *in, void *data)
{
    return in->reader ? (struct site_array){data, in->encoding, in->reals} : (struct site_array){0};
}

static struct site_array out_array(const struct site_map *map, void *data)
{
    return map->out ? (struct site_array){data, map->field->encoding, map->field->reals}
                    : (struct site_array){data, ENCODING_NATIVE, map->job.out.reals};
}

static size_t site_bytes(struct site_array array)
{
    return SITE_BYTES(array.encoding, array.reals);
}

static size_t aligned(size_t bytes)
{
    return (bytes + 255) / 256 * 256;
}

static int threads_for(const struct site_map *map, int64_t chunks)
{
    const struct settings *settings = map->settings;
    const int helpful = map->out && !map->work ? WRITING_THREADS : READING_THREADS;
    const int threads = settings->resources.threads_chosen || settings->resources.threads < helpful
                            ? settings->resources.threads
                            : helpful;
    return chunks / 2 < threads ? (int)(chunks + 1) / 2 : threads;
}

/* Sizes the ring and gives each chunk its buffers. Returns the threads to use, or 0. */
static int plan_ring(struct ring *ring)
{
    const struct site_map *map = ring->map;
    const size_t per_site[AREAS] = {site_bytes(array_of(&map->in, NULL)),
                                    site_bytes(array_of(&map->with, NULL)),
                                    map->copies ? 0 : site_bytes(out_array(map, NULL)), 4,
                                    map->stats ? sizeof(double) * STATS_VALUES : 0};
    const size_t scratch_per_site = sizeof(double) * (size_t)map->scratch_reals;
    size_t widest = scratch_per_site;
    for (int area = 0; area < AREAS; area++)
        widest = per_site[area] > widest ? per_site[area] : widest;
    const int64_t fitting =
        (map->device->is_gpu ? GPU_CHUNK_BYTES : CPU_CHUNK_BYTES) / (int64_t)widest;
    const int64_t sites = fitting > 64 ? fitting / 64 * 64 : fitting + 1;
    ring->chunk_sites = (int)(sites < ring->slice_sites ? sites : ring->slice_sites);

    const int64_t worth = (map->field->sites + sites - 1) / sites;
    const int threads = threads_for(map, worth);
    ring->size = threads > 1 ? 2 * threads : 1;
    size_t offsets[AREAS + 1] = {0};
    for (int area = 0; area < AREAS; area++)
        offsets[area + 1] = offsets[area] + aligned(per_site[area] * (size_t)ring->chunk_sites);
    const size_t scratch = aligned(scratch_per_site * (size_t)ring->chunk_sites);
    if (!keep_at_least(map->device, MEMORY_SHARED, offsets[AREAS] * (size_t)ring->size) ||
        !keep_at_least(map->device, MEMORY_DEVICE, scratch * (size_t)ring->size))
        return 0;

    ring->tasks = must(calloc((size_t)ring->size, sizeof *ring->tasks));
    for (size_t i = 0; i < (size_t)ring->size; i++) {
        for (int area = 0; area < AREAS; area++)
            ring->tasks[i].areas[area] =
                (char *)kept[MEMORY_SHARED].block + i * offsets[AREAS] + offsets[area];
        if (scratch > 0)
            ring->tasks[i].scratch =
                (double *)kept[MEMORY_DEVICE].block + i * scratch / sizeof(double);
    }
    return threads;
}

static bool stop_ring(struct ring *ring)
{
    pthread_mutex_lock(&ring->lock);
    if (!ring->failed)
        ring->failure = last_failure();
    ring->failed = true;
    pthread_cond_broadcast(&ring->changed);
    pthread_mutex_unlock(&ring->lock);
    return false;
}

/* Until so many chunks and so many sites have been retired. False if the ring has stopped. */
static bool await_retired(struct ring *ring, int64_t chunks, int64_t sites)
{
    pthread_mutex_lock(&ring->lock);
    while (!ring->failed && (ring->retired < chunks || ring->retired_sites < sites))
        pthread_cond_wait(&ring->changed, &ring->lock);
    const bool running = !ring->failed;
    pthread_mutex_unlock(&ring->lock);
    return running;
}

static bool has_data(const struct ring *ring, const struct task *task)
{
    return task->job.first < ring->map->field->sites;
}

static void aim_task(struct ring *ring, struct task *task)
{
    const struct site_map *map = ring->map;
    const int64_t first = ring->claimed_sites, left = ring->slice_sites - first % ring->slice_sites;
    const int count = left < ring->chunk_sites ? (int)left : ring->chunk_sites;
    ring->claimed++;
    ring->claimed_sites += count;
    void *out = task->areas[map->copies ? AREA_IN : AREA_OUT];
    task->in = (struct chunk){first, count, task->areas[AREA_IN], {0}};
    task->with = (struct chunk){first, count, task->areas[AREA_WITH], {0}};
    task->out = (struct chunk){first, count, out, {0}};

    struct site_job *job = &task->job;
    *job = map->job;
    job->colors = map->field->colors;
    memcpy(job->dims, map->field->dims, sizeof job->dims);
    job->first = first;
    job->count = count;
    job->in[0] = array_of(&map->in, task->in.data);
    job->in[1] = array_of(&map->with, task->with.data);
    job->out = out_array(map, out);
    job->verdicts = task->areas[AREA_VERDICTS];
}

static struct task *claim_task(struct ring *ring)
{
    const struct site_map *map = ring->map;
    struct task *task = NULL;
    pthread_mutex_lock(&ring->claiming);
    if (ring->claimed_sites < ring->end && await_retired(ring, ring->claimed - ring->size + 1, 0)) {
        task = &ring->tasks[ring->claimed % ring->size];
        aim_task(ring, task);
        if (has_data(ring, task) &&
            !((!map->in.reader || reader_claim(map->in.reader, &task->in)) &&
              (!map->with.reader || reader_claim(map->with.reader, &task->with)))) {
            stop_ring(ring);
            task = NULL;
        }
    }
    pthread_mutex_unlock(&ring->claiming);
    return task;
}

static bool run_job(const struct site_map *map, struct task *task)
{
    struct site_job job = task->job;
    memset(job.verdicts, VERDICT_GOOD, 4 * (size_t)job.count);
    if (map->work)
        map->work(map->context, &job, task->scratch);
    else
        device_launch(map->device, &job);
    if (!device_finish(map->device))
        return false;
    task->faults = faults_among(map->field, task->job.verdicts, job.first, job.count);
    return true;
}

static bool process_task(struct ring *ring, struct task *task)
{
    const struct site_map *map = ring->map;
    const struct site_job *job = &task->job;
    const bool data = has_data(ring, task);
    task->faults = (struct faults){0};
    if (data && !((!map->in.reader || reader_load(map->in.reader, &task->in)) &&
                  (!map->with.reader || reader_load(map->with.reader, &task->with))))
        return false;
    if (map->stats && !(await_retired(ring, 0, job->first - job->first % ring->slice_sites) &&
                        statistics_of_chunk(map->stats, job->in[0], job->first, job->count,
                                            task->areas[AREA_STATISTICS], task->totals)))
        return false;
    if (data && !map->copies && !run_job(map, task))
        return false;
    if (data && map->out)
        writer_digest(map->out, &task->out);
    return true;
}

static bool retire_task(struct ring *ring, const struct task *task)
{
    const struct site_map *map = ring->map;
    if (map->stats)
        statistics_add(map->stats->totals, task->totals);
    if (!has_data(ring, task))
        return true;
    faults_add(&ring->faults, &task->faults);
    if (map->collect)
        map->collect(map->context, &task->job);
    ring->last = task->out;
    const bool is_last = task->job.first + task->job.count == map->field->sites;
    return !map->out || is_last || ring->faults.count > 0 || writer_put(map->out, &task->out);
}

static void hand_in(struct ring *ring, struct task *task)
{
    pthread_mutex_lock(&ring->lock);
    task->ready = true;
    while (!ring->retiring && !ring->failed && ring->tasks[ring->retired % ring->size].ready) {
        struct task *oldest = &ring->tasks[ring->retired % ring->size];
        ring->retiring = true;
        pthread_mutex_unlock(&ring->lock);
        if (!retire_task(ring, oldest))
            stop_ring(ring);
        pthread_mutex_lock(&ring->lock);
        ring->retiring = oldest->ready = false;
        ring->retired++;
        ring->retired_sites += oldest->job.count;
        pthread_cond_broadcast(&ring->changed);
    }
    pthread_mutex_unlock(&ring->lock);
}

static bool turn_ring(struct ring *ring)
{
    const int threads = plan_ring(ring);
    if (threads == 0)
        return false;
#pragma omp parallel num_threads(threads)
    for (struct task *task; (task = claim_task(ring));) {
        progress_set((double)task->job.first / (double)ring->end);
        if (process_task(ring, task))
            hand_in(ring, task);
        else
            stop_ring(ring);
    }
    free(ring->tasks);
    return !ring->failed || fail_with(&ring->failure);
}

static bool verify(const struct field_input *in)
{
    return !in->reader || reader_verify(in->reader, in->field);
}

static bool needs_plaquette(const struct site_map *map)
{
    return (map->in.reader && map->in.reader->needs_plaquette) ||
           (map->out && map->out->format->needs_plaquette);
}

static bool hand_over_plaquette(const struct site_map *map)
{
    struct measured measured = {0};
    if (needs_plaquette(map) && !statistics_measured(map->stats, &measured))
        return false;
    if (map->in.reader)
        map->in.reader->measured = measured;
    if (map->out)
        map->out->measured = measured;
    return true;
}

static bool check_rows(const struct site_map *map)
{
    const int64_t link = map->out ? map->out->unrestorable_link : -1;
    return link < 0 ||
           fail("the last row of the link at %s, direction %d, could not be restored from the "
                "others; keep all rows, or use qcd-reunit first",
                site_name(map->field, link / 4).text, (int)(link % 4));
}

static bool move_field(struct site_map *map)
{
    struct field *field = map->field;
    const int reals = field->reals > map->in.reals ? field->reals : map->in.reals;
    if (reals > map->device->site_reals_limit && (map->stats || !map->copies))
        return fail("a site has %d reals, and the GPU takes at most %d; use --device cpu", reals,
                    map->device->site_reals_limit);
    const int64_t slice_sites = map->stats ? map->stats->slice_sites : 0;
    struct ring ring = {.map = map,
                        .slice_sites = slice_sites > 0 ? slice_sites : field->sites,
                        .end = field->sites + slice_sites,
                        .claiming = PTHREAD_MUTEX_INITIALIZER,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    if (map->out && !writer_begin(map->out, field))
        return false;
    const char *name = map->in.reader ? map->in.reader->input.name : "writing";
    const double start = seconds_now();
    progress_begin(name);
    const bool turned = turn_ring(&ring);
    progress_end();
    detail("%s: %s on %s in %s precision, with %s, in %.3f s", name, field_kind(field).text,
           lattice_name(field->dims).text, field_precision(field).text, map->device->name,
           seconds_now() - start);
    return turned && hand_over_plaquette(map) && verify(&map->in) && verify(&map->with) &&
           faults_check(field, ring.faults, &map->open_boundary) &&
           (!map->approve || map->approve(map->context, map)) && check_rows(map) &&
           (!map->out || (writer_put(map->out, &ring.last) && writer_end(map->out)));
}

bool site_map_run(struct site_map *map)
{
    if (map->with.reader && map->with.reader->needs_plaquette) {
        record_failure("this is a file of gauge links, in %s's format", map->with.field->format);
        return reader_fail(map->with.reader);
    }
    if (map->out && map->in.encoding != map->field->encoding)
        map->copies = false;
    if (map->stats || !needs_plaquette(map))
        return move_field(map);
    struct statistics stats;
    map->stats = &stats;
    const bool moved = statistics_open(&stats, map->in.field, map->device) && move_field(map);
    statistics_close(&stats);
    map->stats = NULL;
    return moved;
}
