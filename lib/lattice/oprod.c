#include "lib/lattice/oprod.h"

#include "lib/format/scidac.h"
#include "lib/format/xml.h"
#include "lib/lattice/weights.h"
#include "lib/stream/filter.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const int hops_of_sum[2] = {1, 3};

struct oprod {
    const struct settings *settings;
    const struct oprod_request *request;
    const struct backend *device;
    struct weights weights;

    struct field field; /* of the output; it has no sites before the first vector */
    double *sums[2];    /* NULL for one that is not wanted */
    double *vectors[OUTER_BATCH];
    bool has_terms;
    int64_t count; /* of the vectors so far */
    int waiting;
};

/* Each pump moves sites between the stream and one of these, or works on it in place. */
struct resident {
    const struct backend *device;
    double *values;
    int reals;
    bool is_read, is_written;
};

static void work_on_resident(void *context, struct site_job *job, double *scratch)
{
    (void)scratch;
    const struct resident *resident = context;
    const struct site_array part = {resident->values + job->first * resident->reals,
                                    ENCODING_NATIVE, resident->reals};
    job->in = resident->is_read ? part : job->in;
    job->out = resident->is_written ? part : job->out;
    device_launch(resident->device, job);
}

static bool pump_resident(const struct oprod *oprod, struct pump pump, double *values)
{
    const bool accumulates = pump.job.op == SITE_OUTER;
    struct resident resident = {oprod->device, values, pump.field->reals,
                                pump.out || (accumulates && oprod->has_terms), !pump.out};
    pump.settings = oprod->settings;
    pump.device = oprod->device;
    pump.work = work_on_resident;
    pump.context = &resident;
    pump.job.out.reals = accumulates ? resident.reals : 0; /* which sets the size of a chunk */
    return pump_run(&pump);
}

static bool load_resident(struct oprod *oprod, struct source source, double *values)
{
    if (source.encoding < oprod->field.encoding) /* the widest that was read */
        oprod->field.encoding = source.encoding;
    return pump_resident(oprod, (struct pump){.field = source.field, .in = source}, values);
}

static bool add_waiting(struct oprod *oprod)
{
    for (int s = 0; s < 2; s++) {
        struct outer_args args = {.count = oprod->waiting, .hops = hops_of_sum[s]};
        for (int k = 0; k < oprod->waiting; k++) {
            const int64_t vector = oprod->count - oprod->waiting + k;
            args.vectors[k] = oprod->vectors[k];
            args.weights[k] = oprod->request->coefficients[s] *
                              (oprod->weights.count > 0 ? oprod->weights.rows[vector][s] : 1);
        }
        const struct pump pump = {
            .field = &oprod->field,
            .job = {.op = SITE_OUTER, .parity = oprod->request->parity, .args.outer = args}};
        if (oprod->sums[s] && !pump_resident(oprod, pump, oprod->sums[s]))
            return false;
    }
    oprod->has_terms = true;
    oprod->waiting = 0;
    return true;
}

static bool is_sum_for(const struct field *field, int hops)
{
    const struct record *user = records_find(&field->records, RECORD_USER);
    char *stated = user && xml_find(user->data, "qcdOprod") ? xml_text(user->data, "hops") : NULL;
    int64_t found = hops;
    const bool fits =
        !stated || (parse_integer(stated, &found) && found == hops) ||
        fail("it is the sum for --hops %.9s, where that for %d is wanted", stated, hops);
    free(stated);
    return fits && (!field->links || fail("it holds gauge links, not an outer product"));
}

static bool load_earlier_sum(struct oprod *oprod, struct reader *reader, int s)
{
    struct field field;
    const enum next next = reader_next(reader, &field);
    bool loaded = next == NEXT_FOUND;
    if (s == 2)
        loaded = next == NEXT_END || (loaded && fail("it holds more fields than --hops asks for"));
    else if (next == NEXT_END)
        loaded = fail("it holds one field, but --hops 1,3 needs two");
    else
        loaded = loaded && require_four_matrices(&field, "an outer product") &&
                 require_same_lattice(&field, &oprod->field, "the input") &&
                 is_sum_for(&field, hops_of_sum[s]) &&
                 load_resident(oprod, source_of(reader, &field), oprod->sums[s]) &&
                 reader_finish(reader, &field);
    if (loaded && s < 2) {
        history_free(&oprod->field.history);
        oprod->field.history = history_copy(&field.history);
    }
    field_free(&field);
    return loaded || fail_in(reader->input.name);
}

static bool load_earlier_sums(struct oprod *oprod)
{
    struct reader reader;
    bool loaded = reader_open(&reader, oprod->request->add, second_input_options(oprod->settings));
    for (int s = 0; loaded && s <= 2; s++)
        loaded = (s < 2 && !oprod->sums[s]) || load_earlier_sum(oprod, &reader, s);
    reader_close(&reader);
    oprod->has_terms = true;
    return loaded;
}

static bool start_sums(struct oprod *oprod, const struct field *first)
{
    const struct backend *device = oprod->device;
    const enum hops hops = oprod->request->hops;
    oprod->field = field_of_matrices(first->dims, first->colors, false);
    oprod->field.encoding = first->encoding;
    oprod->field.history = history_copy(&first->history);
    const size_t sum_bytes = (size_t)first->sites * SITE_BYTES(ENCODING_NATIVE, oprod->field.reals);
    const size_t vector_bytes = (size_t)first->sites * SITE_BYTES(ENCODING_NATIVE, first->reals);
    const double bytes =
        (hops == HOPS_BOTH ? 2 : 1) * (double)sum_bytes + OUTER_BATCH * (double)vector_bytes;
    bool room = first->sites <= INT32_MAX && device_may_hold(device, bytes);
    for (int s = 0; room && s < 2; s++)
        if (hops == HOPS_BOTH || (hops == HOPS_THREE) == s)
            room = (oprod->sums[s] = device->allocate(MEMORY_DEVICE, sum_bytes)) != NULL;
    for (int k = 0; room && k < OUTER_BATCH; k++)
        room = (oprod->vectors[k] = device->allocate(MEMORY_DEVICE, vector_bytes)) != NULL;
    return (room || fail_memory(device, "the outer product", bytes)) &&
           (!oprod->request->add || load_earlier_sums(oprod));
}

static bool take_vector(void *context, struct passage *passage)
{
    struct oprod *oprod = context;
    const struct field *field = &passage->field;
    passage->skipped = true;
    if (field->item != ITEM_FERMION || field->spins != 1 || field->items != 1 ||
        field->coverage != COVERS_LATTICE)
        return fail("not a staggered field: it holds '%s'", field_kind(field).text);
    if (!require_two_or_three_colors(field) ||
        !(oprod->count == 0 ? start_sums(oprod, field)
                            : require_same_lattice(field, &oprod->field, "the first vector")))
        return false;
    if (oprod->request->weights && oprod->count == oprod->weights.count)
        return fail("more vectors than the %d rows of %s", oprod->weights.count,
                    input_name(oprod->request->weights));
    if (!load_resident(oprod, passage->source, oprod->vectors[oprod->waiting]))
        return false;
    oprod->count++;
    return ++oprod->waiting < OUTER_BATCH || add_waiting(oprod);
}

static void record_step(struct oprod *oprod)
{
    const struct oprod_request *request = oprod->request;
    char *parameters = formatted(
        "--hops %s --coeff %s,%s --parity %s", choice_name(HOPS_NAMES, request->hops).text,
        exact_number(request->coefficients[0]).text, exact_number(request->coefficients[1]).text,
        choice_name(PARITY_NAMES, request->parity).text);
    if (request->add)
        append(&parameters, " --add %s", request->add);
    if (request->weights)
        append(&parameters, " --weights %s", request->weights);
    append(&parameters, " (%" PRId64 " vector%s", oprod->count, oprod->count > 1 ? "s" : "");
    for (int k = 0; k < oprod->weights.count; k++)
        append(&parameters, "%s %s,%s", k == 0 ? ", weights" : "",
               exact_number(oprod->weights.rows[k][0]).text,
               exact_number(oprod->weights.rows[k][1]).text);
    history_add(&oprod->field.history, "%s)", parameters);
    free(parameters);
}

static void discard_sums(void *context, const char *name)
{
    (void)name;
    struct oprod *oprod = context;
    for (int s = 0; s < 2; s++)
        oprod->device->release(MEMORY_DEVICE, oprod->sums[s]);
    for (int k = 0; k < OUTER_BATCH; k++)
        oprod->device->release(MEMORY_DEVICE, oprod->vectors[k]);
    field_free(&oprod->field);
    *oprod =
        (struct oprod){oprod->settings, oprod->request, oprod->device, .weights = oprod->weights};
}

static bool write_sums(void *context, struct writer *out, bool is_last)
{
    (void)is_last;
    struct oprod *oprod = context;
    struct field *field = &oprod->field;
    if (oprod->count < oprod->weights.count)
        return fail("%s has %d rows, but there were %" PRId64 " vectors",
                    input_name(oprod->request->weights), oprod->weights.count, oprod->count);
    bool written = oprod->waiting == 0 || add_waiting(oprod);
    record_step(oprod);
    apply_precision(oprod->settings, field);
    for (int s = 0; written && s < 2; s++) {
        char *xml =
            formatted(XML_DECLARATION "<qcdOprod><hops>%d</hops></qcdOprod>", hops_of_sum[s]);
        records_free(&field->records);
        records_add(&field->records, RECORD_USER, xml, (int64_t)strlen(xml) + 1);
        written = !oprod->sums[s] ||
                  pump_resident(oprod, (struct pump){.field = field, .out = out}, oprod->sums[s]);
    }
    discard_sums(oprod, NULL);
    return written || fail_in("the sum");
}

bool oprod_run(const struct settings *settings, const struct oprod_request *request)
{
    struct oprod oprod = {settings, request, .device = device_for(settings, 0)};
    const bool summed = oprod.device &&
                        (!request->weights || weights_read(&oprod.weights, request->weights)) &&
                        filter_run(&(struct filter){.settings = settings,
                                                    .writes_fields = true,
                                                    .context = &oprod,
                                                    .process = take_vector,
                                                    .on_failure = discard_sums,
                                                    .conclude = write_sums});
    free(oprod.weights.rows);
    return summed;
}
