// Aggregates rows for two-phase parallel I/O. Ranks that lie side by side along x, called peers
// here, each hold a part of the same rows. Those parts interleave in a file, which makes writing
// several times slower. The peers therefore exchange data until each has a block of whole rows.
#pragma once

#include "grid/level.h"

// Copies the rank's values in a box to the host, with x varying fastest.
typedef void BoxDownload(const void *context, Box box, void *values);

typedef struct {
  const Level *level;
  int staggered;
  int64_t cell_bytes;
  BoxDownload *download;
  const void *context;
  // row_aggregator_prepare sets the members below.
  int axis; // A slab is divided among the peers along this axis.
  char *sent, *received, *values;
} RowAggregator;

// Allocates the buffers. A slab spans the grid along x, and is the same for all peers. This
// function is not collective.
Status row_aggregator_prepare(RowAggregator *rows, Box largest_slab, Arena *arena, Error *error);

// Gathers this rank's block of the slab into `values`, and returns its box. All peers must call it.
Box row_aggregator_gather(const RowAggregator *rows, Box slab);
