/* Each rank reads or writes its own box of the payload with MPI-IO. Rank 0 does the records around
 * it. */
#include "lib/mpi/payload.h"

#include "lib/base/progress.h"

static bool mpi_succeeded(int code, const char *action)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    if (code != MPI_SUCCESS)
        MPI_Error_string(code, text, &length);
    return code == MPI_SUCCESS || fail("MPI-IO cannot %s: %s", action, text);
}

static bool view_own_box(const struct pieces *pieces, MPI_File file, int64_t offset)
{
    MPI_Datatype box;
    MPI_Type_create_subarray(4, pieces->split->dims, pieces->part.extent, pieces->part.origin,
                             MPI_ORDER_FORTRAN, pieces->site, &box);
    MPI_Type_commit(&box);
    const int code = MPI_File_set_view(file, offset, MPI_BYTE, box, "native", MPI_INFO_NULL);
    MPI_Type_free(&box);
    return mpi_succeeded(code, "find the payload");
}

static void move_piece(struct pieces *pieces, MPI_File file)
{
    const bool writes = pieces->move.out != NULL;
    const int64_t left = pieces->sound ? pieces->part.sites - pieces->done : 0;
    const int count = left < pieces->capacity ? (int)left : pieces->capacity;
    const int bytes = count * (int)pieces->site_bytes;
    MPI_Status status;
    int moved = 0;
    if (writes)
        pieces_move(pieces, count);
    const int code = writes
                         ? MPI_File_write_all(file, pieces->stored.data, bytes, MPI_BYTE, &status)
                         : MPI_File_read_all(file, pieces->stored.data, bytes, MPI_BYTE, &status);
    if (code == MPI_SUCCESS && bytes > 0)
        MPI_Get_count(&status, MPI_BYTE, &moved);
    pieces->sound = pieces->sound && mpi_succeeded(code, writes ? "write" : "read") &&
                    (moved == bytes || fail("MPI-IO moved %d of %d bytes", moved, bytes));
    if (!writes)
        pieces_move(pieces, count);
}

static bool move_boxes(struct pieces *pieces, const char *path, int64_t offset)
{
    const bool writes = pieces->move.out != NULL;
    MPI_File file;
    if (!world_agree(mpi_succeeded(MPI_File_open(MPI_COMM_WORLD, path,
                                                 writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY,
                                                 MPI_INFO_NULL, &file),
                                   "open it")))
        return false;
    pieces->sums = true;
    pieces->sound = view_own_box(pieces, file, offset);
    int64_t rounds = (pieces->part.sites + pieces->capacity - 1) / pieces->capacity;
    MPI_Allreduce(MPI_IN_PLACE, &rounds, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    progress_begin(writes ? "writing" : path);
    for (int64_t round = 0; round < rounds; round++) {
        move_piece(pieces, file);
        progress_set((double)round / (double)rounds);
    }
    progress_end();
    /* Rank 0's own sync would not reach what other nodes have cached. */
    const int synced = writes ? MPI_File_sync(file) : MPI_SUCCESS, closed = MPI_File_close(&file);
    pieces->sound =
        pieces->sound && mpi_succeeded(synced, "write") && mpi_succeeded(closed, "close it");
    return pieces_combine(pieces);
}

bool payload_through_file(struct pieces *pieces, struct move *move, const char *path)
{
    struct writer *out = move ? move->out : NULL;
    int64_t offset = move && !out ? move->in.reader->payload_offset : 0;
    if (!world_agree(!out || (writer_begin(out, move->field) && writer_leave_gap(out, &offset))))
        return false;
    world_share(&offset, sizeof offset);
    const bool moved = move_boxes(pieces, path, offset);
    if (!move || !moved)
        return moved || (out && fail_in(out->output->name));
    if (out)
        out->storage.sum = pieces->sum;
    else
        move->in.reader->storage.sum = pieces->sum;
    return (out || reader_verify(move->in.reader, move->field)) &&
           faults_check(move->field, pieces->faults, &move->open_boundary) &&
           (!out || writer_end(out));
}
