#include "lib/stream/pump.h"

#include "lib/base/progress.h"
#include "lib/stream/faults.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A CPU's chunk stays in L2. A GPU's must be worth a launch. Writes are serial, so beyond a few
 * threads only a pump that does not write gains. */
enum {
    CPU_CHUNK_BYTES = 256 << 10,
    GPU_CHUNK_BYTES = 2 << 20,
    WRITING_THREADS = 4,
    READING_THREADS = 8
};

enum area { AREA_IN, AREA_WITH, AREA_OUT, AREA_VERDICTS, AREA_SURVEY, AREAS };

struct chunk {
    void *areas[AREAS];
    double *scratch;
    struct run in, with, out;
    struct site_job job;
    struct faults faults;
    double surveyed[SURVEY_VALUES];
    bool ready;
};

/* Chunks go round a ring. Whichever thread completes the oldest one retires all that are ready,
 * while the others move on: no thread waits for its turn to write. */
struct ring {
    struct pump *pump;
    struct chunk *chunks;
    int size, chunk_sites;
    int64_t slice_sites; /* no chunk spans two slices, or is worked on before the last is retired */
    int64_t end;         /* the survey goes one slice past the field */

    pthread_mutex_t claiming;
    int64_t claimed, claimed_sites;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    int64_t retired, retired_sites;
    bool retiring, failed;
    struct failure failure;

    struct faults faults;
    struct run last;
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

void pump_release_buffers(void)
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

static struct site_array array_of(const struct source *source, void *data)
{
    return source->reader ? (struct site_array){data, source->encoding, source->reals}
                          : (struct site_array){0};
}

static struct site_array out_array(const struct pump *pump, void *data)
{
    return pump->out ? (struct site_array){data, pump->field->encoding, pump->field->reals}
                     : (struct site_array){data, ENCODING_NATIVE, pump->job.out.reals};
}

static size_t site_bytes(struct site_array array)
{
    return SITE_BYTES(array.encoding, array.reals);
}

static size_t aligned(size_t bytes)
{
    return (bytes + 255) / 256 * 256;
}

static int threads_for(const struct pump *pump, int64_t chunks)
{
    const struct settings *settings = pump->settings;
    const int helpful = pump->out && !pump->work ? WRITING_THREADS : READING_THREADS;
    const int threads = settings->resources.threads_chosen || settings->resources.threads < helpful
                            ? settings->resources.threads
                            : helpful;
    return chunks / 2 < threads ? (int)(chunks + 1) / 2 : threads;
}

/* Sizes the ring and gives each chunk its buffers. Returns the threads to use, or 0. */
static int plan_ring(struct ring *ring)
{
    const struct pump *pump = ring->pump;
    const size_t per_site[AREAS] = {site_bytes(array_of(&pump->in, NULL)),
                                    site_bytes(array_of(&pump->with, NULL)),
                                    pump->copies ? 0 : site_bytes(out_array(pump, NULL)), 4,
                                    pump->survey ? sizeof(double) * SURVEY_VALUES : 0};
    const size_t scratch_per_site = sizeof(double) * (size_t)pump->scratch_reals;
    size_t widest = scratch_per_site;
    for (int area = 0; area < AREAS; area++)
        widest = per_site[area] > widest ? per_site[area] : widest;
    const int64_t fitting =
        (pump->device->is_gpu ? GPU_CHUNK_BYTES : CPU_CHUNK_BYTES) / (int64_t)widest;
    const int64_t sites = fitting > 64 ? fitting / 64 * 64 : fitting + 1;
    ring->chunk_sites = (int)(sites < ring->slice_sites ? sites : ring->slice_sites);

    const int64_t worth = (pump->field->sites + sites - 1) / sites;
    const int threads = threads_for(pump, worth);
    ring->size = threads > 1 ? 2 * threads : 1;
    size_t offsets[AREAS + 1] = {0};
    for (int area = 0; area < AREAS; area++)
        offsets[area + 1] = offsets[area] + aligned(per_site[area] * (size_t)ring->chunk_sites);
    const size_t scratch = aligned(scratch_per_site * (size_t)ring->chunk_sites);
    if (!keep_at_least(pump->device, MEMORY_SHARED, offsets[AREAS] * (size_t)ring->size) ||
        !keep_at_least(pump->device, MEMORY_DEVICE, scratch * (size_t)ring->size))
        return 0;

    ring->chunks = must(calloc((size_t)ring->size, sizeof *ring->chunks));
    for (size_t i = 0; i < (size_t)ring->size; i++) {
        for (int area = 0; area < AREAS; area++)
            ring->chunks[i].areas[area] =
                (char *)kept[MEMORY_SHARED].block + i * offsets[AREAS] + offsets[area];
        if (scratch > 0)
            ring->chunks[i].scratch =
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

static bool has_data(const struct ring *ring, const struct chunk *chunk)
{
    return chunk->job.first < ring->pump->field->sites;
}

static void aim_chunk(struct ring *ring, struct chunk *chunk)
{
    const struct pump *pump = ring->pump;
    const int64_t first = ring->claimed_sites, left = ring->slice_sites - first % ring->slice_sites;
    const int count = left < ring->chunk_sites ? (int)left : ring->chunk_sites;
    ring->claimed++;
    ring->claimed_sites += count;
    void *out = chunk->areas[pump->copies ? AREA_IN : AREA_OUT];
    chunk->in = (struct run){first, count, chunk->areas[AREA_IN], {0}};
    chunk->with = (struct run){first, count, chunk->areas[AREA_WITH], {0}};
    chunk->out = (struct run){first, count, out, {0}};

    struct site_job *job = &chunk->job;
    *job = pump->job;
    job->colors = pump->field->colors;
    memcpy(job->dims, pump->field->dims, sizeof job->dims);
    job->first = first;
    job->count = count;
    job->in = array_of(&pump->in, chunk->in.data);
    job->with = array_of(&pump->with, chunk->with.data);
    job->out = out_array(pump, out);
    job->verdicts = chunk->areas[AREA_VERDICTS];
}

static struct chunk *claim_chunk(struct ring *ring)
{
    const struct pump *pump = ring->pump;
    struct chunk *chunk = NULL;
    pthread_mutex_lock(&ring->claiming);
    if (ring->claimed_sites < ring->end && await_retired(ring, ring->claimed - ring->size + 1, 0)) {
        chunk = &ring->chunks[ring->claimed % ring->size];
        aim_chunk(ring, chunk);
        if (has_data(ring, chunk) &&
            !((!pump->in.reader || reader_claim(pump->in.reader, &chunk->in)) &&
              (!pump->with.reader || reader_claim(pump->with.reader, &chunk->with)))) {
            stop_ring(ring);
            chunk = NULL;
        }
    }
    pthread_mutex_unlock(&ring->claiming);
    return chunk;
}

static bool run_job(const struct pump *pump, struct chunk *chunk)
{
    struct site_job job = chunk->job;
    memset(job.verdicts, VERDICT_GOOD, 4 * (size_t)job.count);
    if (pump->work)
        pump->work(pump->context, &job, chunk->scratch);
    else
        device_launch(pump->device, &job);
    if (!device_finish(pump->device))
        return false;
    chunk->faults = faults_among(pump->field, chunk->job.verdicts, job.first, job.count);
    return true;
}

static bool process_chunk(struct ring *ring, struct chunk *chunk)
{
    const struct pump *pump = ring->pump;
    const struct site_job *job = &chunk->job;
    const bool data = has_data(ring, chunk);
    chunk->faults = (struct faults){0};
    if (data && !((!pump->in.reader || reader_load(pump->in.reader, &chunk->in)) &&
                  (!pump->with.reader || reader_load(pump->with.reader, &chunk->with))))
        return false;
    if (pump->survey && !(await_retired(ring, 0, job->first - job->first % ring->slice_sites) &&
                          survey_run(pump->survey, job->in, job->first, job->count,
                                     chunk->areas[AREA_SURVEY], chunk->surveyed)))
        return false;
    if (data && !pump->copies && !run_job(pump, chunk))
        return false;
    if (data && pump->out)
        writer_digest(pump->out, &chunk->out);
    return true;
}

static bool retire_chunk(struct ring *ring, const struct chunk *chunk)
{
    const struct pump *pump = ring->pump;
    if (pump->survey)
        survey_add(pump->survey->totals, chunk->surveyed);
    if (!has_data(ring, chunk))
        return true;
    faults_add(&ring->faults, &chunk->faults);
    if (pump->collect)
        pump->collect(pump->context, &chunk->job);
    ring->last = chunk->out;
    const bool is_last = chunk->job.first + chunk->job.count == pump->field->sites;
    return !pump->out || is_last || ring->faults.count > 0 || writer_put(pump->out, &chunk->out);
}

static void hand_in(struct ring *ring, struct chunk *chunk)
{
    pthread_mutex_lock(&ring->lock);
    chunk->ready = true;
    while (!ring->retiring && !ring->failed && ring->chunks[ring->retired % ring->size].ready) {
        struct chunk *oldest = &ring->chunks[ring->retired % ring->size];
        ring->retiring = true;
        pthread_mutex_unlock(&ring->lock);
        if (!retire_chunk(ring, oldest))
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
    for (struct chunk *chunk; (chunk = claim_chunk(ring));) {
        progress_set((double)chunk->job.first / (double)ring->end);
        if (process_chunk(ring, chunk))
            hand_in(ring, chunk);
        else
            stop_ring(ring);
    }
    free(ring->chunks);
    return !ring->failed || fail_with(&ring->failure);
}

static bool verify(const struct source *source)
{
    return !source->reader || reader_verify(source->reader, source->field);
}

static bool needs_plaquette(const struct pump *pump)
{
    return (pump->in.reader && pump->in.reader->needs_plaquette) ||
           (pump->out && pump->out->format->needs_plaquette);
}

static bool hand_over_plaquette(const struct pump *pump)
{
    struct measured measured = {0};
    if (needs_plaquette(pump) && !survey_measured(pump->survey, &measured))
        return false;
    if (pump->in.reader)
        pump->in.reader->measured = measured;
    if (pump->out)
        pump->out->measured = measured;
    return true;
}

static bool check_rows(const struct pump *pump)
{
    const int64_t link = pump->out ? pump->out->unrestorable_link : -1;
    return link < 0 ||
           fail("the last row of the link at %s, direction %d, could not be restored from the "
                "others; keep all rows, or use qcd-reunit first",
                site_name(pump->field, link / 4).text, (int)(link % 4));
}

static bool move_field(struct pump *pump)
{
    struct field *field = pump->field;
    const int reals = field->reals > pump->in.reals ? field->reals : pump->in.reals;
    if (reals > pump->device->site_reals_limit && (pump->survey || !pump->copies))
        return fail("a site has %d reals, and the GPU takes at most %d; use --device cpu", reals,
                    pump->device->site_reals_limit);
    const int64_t slice_sites = pump->survey ? pump->survey->slice_sites : 0;
    struct ring ring = {.pump = pump,
                        .slice_sites = slice_sites > 0 ? slice_sites : field->sites,
                        .end = field->sites + slice_sites,
                        .claiming = PTHREAD_MUTEX_INITIALIZER,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    if (pump->out && !writer_begin(pump->out, field))
        return false;
    const char *name = pump->in.reader ? pump->in.reader->input.name : "writing";
    const double start = seconds_now();
    progress_begin(name);
    const bool turned = turn_ring(&ring);
    progress_end();
    detail("%s: %s on %s in %s precision, with %s, in %.3f s", name, field_kind(field).text,
           lattice_name(field->dims).text, field_precision(field).text, pump->device->name,
           seconds_now() - start);
    return turned && hand_over_plaquette(pump) && verify(&pump->in) && verify(&pump->with) &&
           faults_check(field, ring.faults, &pump->open_boundary) &&
           (!pump->approve || pump->approve(pump->context, pump)) && check_rows(pump) &&
           (!pump->out || (writer_put(pump->out, &ring.last) && writer_end(pump->out)));
}

bool pump_run(struct pump *pump)
{
    if (pump->with.reader && pump->with.reader->needs_plaquette) {
        record_failure("this is a file of gauge links, in %s's format", pump->with.field->format);
        return reader_fail(pump->with.reader);
    }
    if (pump->out && pump->in.encoding != pump->field->encoding)
        pump->copies = false;
    if (pump->survey || !needs_plaquette(pump))
        return move_field(pump);
    struct survey survey;
    pump->survey = &survey;
    const bool moved = survey_open(&survey, pump->in.field, pump->device) && move_field(pump);
    survey_close(&survey);
    pump->survey = NULL;
    return moved;
}
