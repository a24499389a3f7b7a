// Ranks that lie side by side along x have parts of the same rows. In a file those interleave,
// which makes writing several times slower. So such mates share out their rows, and each gets some
// whole.
#pragma once

#include "grid/level.h"

// Lists the rank's values in a box, with x running fastest.
typedef void BoxDownload(const void *context, Box box, void *values);

typedef struct {
  const Level *level;
  int staggered;
  int64_t cell_bytes;
  BoxDownload *download;
  const void *context;
  // The rest is set by row_aggregator_prepare.
  int axis; // along which rows are shared out
  char *given, *taken, *values;
} RowAggregator;

// A slab spans the grid along x, and is the same for all mates. Not collective.
Status row_aggregator_prepare(RowAggregator *rows, Box largest_slab, Arena *arena, Error *error);

// Collective among the mates. Returns the box that `values` then lists.
Box row_aggregator_gather(const RowAggregator *rows, Box slab);
