// Writes an array that is spread over the ranks, by two-phase I/O (del Rosario, Bordawekar and
// Choudhary 1993): the ranks exchange their values until each has long, contiguous parts of the
// file, and write those with plain system calls.
//
// MPI-IO does the same, but hangs if a write fails on some ranks only. Here a rank that has failed
// still takes part in the exchange, and all then agree on the status.
//
// An NFS client may write back a whole page of which it has changed a part. So each aligned block
// of the file has one writer, and rank 0 has all blocks that the array shares with anything else.
// No lock is needed, on any file system.
#pragma once

#include "base/box.h"
#include "formats/partial_file.h"
#include "parallel/world.h"

// A window is what a rank writes in one round. It has two such buffers, and two more if it has
// peers.
enum { WINDOW_BYTES = 4 << 20 };

// Copies the rank's values in a box to the host, with x varying fastest. The box's cells follow
// each other in the rank's part.
typedef void BoxDownload(const void *context, Box box, void *values);

typedef struct {
  Box whole, part; // The parts of all ranks tile the whole, and may be empty.
  int64_t cell_bytes;
  BoxDownload *download;
  const void *context;
} DistributedArray;

// Writes the array from `offset` on, with x varying fastest. Collective, and all ranks get the same
// status.
Status two_phase_write(const World *world, PartialFile *file, int64_t offset,
                       const DistributedArray *array, Error *error);
