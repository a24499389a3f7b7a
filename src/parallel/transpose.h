// A global transpose: moves a field in single precision from one division of the grid among the
// ranks to another, and back.
#pragma once

#include "base/arena.h"
#include "kernels/device.h"
#include "parallel/world.h"

// The buffers that transposes share. Each must hold the rank's cells in either division.
typedef struct {
  World *world;
  Device *device;
  float *sent, *received;
  float *mpi_sent, *mpi_received; // the same, or pinned host copies if MPI is not GPU-aware
} TransposeBuffers;

TransposeBuffers transpose_buffers_create(World *world, Device *device, int64_t cells);

typedef struct {
  const Box *boxes; // of each rank; they cover the grid once
  Layout layout;    // of this rank's field
} Division;

typedef struct Transpose Transpose;

// Not collective.
Status transpose_create(Transpose **transpose, const Division divisions[2], const World *world,
                        Arena *arena, Error *error);

// Moves `from`, in the first division or with `is_backward` in the second, to another field.
// Collective.
void transpose_run(const Transpose *transpose, const TransposeBuffers *buffers, bool is_backward,
                   Field from, Field to);
