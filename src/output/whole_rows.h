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
  // The rest is set by whole_rows_prepare.
  int axis; // along which rows are shared out
  char *given, *taken, *values;
} WholeRows;

// A slab spans the grid along x, and is the same for all mates. Not collective.
Status whole_rows_prepare(WholeRows *rows, Box largest_slab, Arena *arena, Error *error);

// Collective among the mates. Returns the box that `values` then lists.
Box whole_rows_gather(const WholeRows *rows, Box slab);
