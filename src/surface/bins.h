// Finds the points near a place, by sorting them into bins. A place is a position in units of the
// grid's cells, so that stretched cells have as many neighbours as cubes. Nothing is collective.
#pragma once

#include "base/arena.h"
#include "grid/grid.h"
#include "surface/vectors.h"

// A search finds all points within this many cells.
enum { BIN_CELLS = 3 };

// Threads take the searches in batches of this size, since their costs differ.
enum { SEARCH_BATCH = 256 };

// A point of a surface, or what belongs to one.
typedef struct {
  Vertex place, normal; // the normal is zero on a wire, whose sides the grid cannot tell apart
  int64_t index;        // the caller's
  int64_t bin;
} Spot;

// It is 0 along a flat axis.
Vertex place_of(const Grid *grid, Vertex position);

// The widths of the cell at a place, or 0 along a flat axis.
Vertex widths_at(const Grid *grid, Vertex place);

typedef struct {
  Spot *spots;
  int64_t count;
  Box box;        // of the bins
  Spot *searched; // the spots, and their periodic images within reach of the box
  int64_t searched_count;
  // The rows of bins around the last place that was searched, as ranges of spots.
  int64_t last_bin;
  const Spot *firsts[9], *ends[9];
} Bins;

void spots_sort(const Grid *grid, Spot *spots, int64_t count);

// Sorts the spots, which the bins then refer to.
Status bins_create(Bins *bins, const Grid *grid, Spot *spots, int64_t count, Arena *arena,
                   Error *error);

// Searches are fastest in the order of spots_sort. Each thread needs its own copy of the Bins.
void bins_search(Bins *bins, Vertex place);

// Runs its statement for the spots that the last search found, and for some that are further away.
#define FOR_EACH_NEAR(spot, bins)                                                                  \
  for (int row = 0; row < COUNT_OF((bins)->firsts); row++)                                         \
    for (const Spot *spot = (bins)->firsts[row]; (spot) < (bins)->ends[row]; (spot)++)
