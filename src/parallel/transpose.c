#include "parallel/transpose.h"

#include <limits.h>

#include "kernels/multigrid/table.h"
#include "parallel/communicators.h"

// The cells that this rank has in one division, and another rank in the other.
typedef struct {
  int rank;
  Layout layout; // in the buffer
  int64_t first;
} Piece;

typedef struct {
  Layout layout;
  Piece *pieces;
  int count;
  int64_t cells; // of all pieces
} Side;

struct Transpose {
  Side sides[2];
  Box kept;
  MPI_Request *requests;
};

TransposeBuffers transpose_buffers_create(World *world, Device *device, int64_t cells) {
  const int64_t bytes = cells * (int64_t)sizeof(float);
  TransposeBuffers buffers = {.world = world, .device = device};
  buffers.mpi_sent = buffers.sent = device_allocate(device, bytes);
  buffers.mpi_received = buffers.received = device_allocate(device, bytes);
  if (device->kind == DEVICE_GPU && !world->is_gpu_aware) {
    buffers.mpi_sent = device_allocate_pinned(device, bytes);
    buffers.mpi_received = device_allocate_pinned(device, bytes);
  }
  return buffers;
}

static Box overlap_of(Box box, Box other) {
  for (int axis = 0; axis < AXES; axis++)
    box = box_with_range(box, axis, max_int(box.lo[axis], other.lo[axis]),
                         min_int(box.hi[axis], other.hi[axis]));
  return box;
}

static Status find_pieces(Side *side, const Division *own, const Division *other,
                          const World *world, Arena *arena, Error *error) {
  const Box box = own->boxes[world->rank];
  if (box_cells(box) > INT_MAX)
    return FAIL(error, STATUS_SYSTEM, "a rank has too many cells for MPI: use more ranks");
  side->layout = own->layout;
  TRY_ALLOC(arena, side->pieces, world->ranks, error);
  for (int rank = 0; rank < world->ranks; rank++) {
    const Box shared = overlap_of(box, other->boxes[rank]);
    if (rank == world->rank || box_cells(shared) == 0) continue;
    side->pieces[side->count++] = (Piece){rank, layout_around(shared, (int[AXES]){0}), side->cells};
    side->cells += box_cells(shared);
  }
  return STATUS_OK;
}

Status transpose_create(Transpose **transpose, const Division divisions[2], const World *world,
                        Arena *arena, Error *error) {
  TRY_ALLOC(arena, *transpose, 1, error);
  Side *sides = (*transpose)->sides;
  for (int n = 0; n < 2; n++)
    TRY(find_pieces(&sides[n], &divisions[n], &divisions[1 - n], world, arena, error));
  (*transpose)->kept = overlap_of(divisions[0].boxes[world->rank], divisions[1].boxes[world->rank]);
  (*transpose)->requests =
      arena_alloc(arena, sides[0].count + sides[1].count, sizeof(MPI_Request), error);
  return (*transpose)->requests ? STATUS_OK : STATUS_SYSTEM;
}

static void copy_box(Device *device, Box box, const Layout *layout, Field from,
                     const Layout *to_layout, Field to) {
  const Sweep sweep = {
      .layout = *layout, .box = box, .colour = COLOUR_BOTH, .precision = PRECISION_SINGLE};
  launch_copy_to_layout(device, sweep, &(LayoutCopy){.from = from, .to = to, .layout = *to_layout});
}

static Field field_of(const Piece *piece, float *buffer) {
  return (Field){buffer ? buffer + piece->first : NULL, piece->layout.count, PRECISION_SINGLE};
}

static void pass_messages(const Transpose *transpose, const TransposeBuffers *buffers,
                          const Side *source, const Side *target) {
  World *world = buffers->world;
  MPI_Request *request = transpose->requests;
  for (const Piece *piece = target->pieces; piece < target->pieces + target->count; piece++)
    MPI_REQUIRE(MPI_Irecv(buffers->mpi_received + piece->first, (int)piece->layout.count, MPI_FLOAT,
                          piece->rank, TAG_HALO, world->communicators->all, request++));
  for (const Piece *piece = source->pieces; piece < source->pieces + source->count; piece++)
    MPI_REQUIRE(MPI_Isend(buffers->mpi_sent + piece->first, (int)piece->layout.count, MPI_FLOAT,
                          piece->rank, TAG_HALO, world->communicators->all, request++));
  MPI_REQUIRE(MPI_Waitall(source->count + target->count, transpose->requests, MPI_STATUSES_IGNORE));
  world->halo_exchanges++;
  world->halo_messages += source->count;
  world->halo_bytes += source->cells * (int64_t)sizeof(float);
}

void transpose_run(const Transpose *transpose, const TransposeBuffers *buffers, bool is_backward,
                   Field from, Field to) {
  const Side *source = &transpose->sides[is_backward], *target = &transpose->sides[!is_backward];
  Device *device = buffers->device;
  const bool is_staged = buffers->mpi_sent != buffers->sent;
  const Phase outer = device_enter(device, PHASE_HALOS);
  for (const Piece *piece = source->pieces; piece < source->pieces + source->count; piece++)
    copy_box(device, piece->layout.stored, &source->layout, from, &piece->layout,
             field_of(piece, buffers->sent));
  if (is_staged)
    device_queue_copy(device, buffers->mpi_sent, buffers->sent,
                      source->cells * (int64_t)sizeof(float));
  device_mark(device);
  copy_box(device, transpose->kept, &source->layout, from, &target->layout, to);
  device_await_mark(device);
  pass_messages(transpose, buffers, source, target);
  if (is_staged)
    device_queue_copy(device, buffers->received, buffers->mpi_received,
                      target->cells * (int64_t)sizeof(float));
  for (const Piece *piece = target->pieces; piece < target->pieces + target->count; piece++)
    copy_box(device, piece->layout.stored, &piece->layout, field_of(piece, buffers->received),
             &target->layout, to);
  device_leave(device, outer);
}
