// The points at which one rank evaluates a formula. Coordinates that the formula does not use are
// left out, so a formula of t alone has one point.
#pragma once

#include "formula/expression.h"
#include "grid/level.h"

enum { MOST_PROBES = 32 };

typedef struct {
  Box box;              // of the grid's points or, along x, of the entries of the list
  const Grid *grid;     // or NULL for a list
  int staggered;        // as in grid_position
  const Position *list; // sorted
  Extent extent;
  // A scattered few of the points of all ranks, which are the same for any ranks.
  Position probes[MOST_PROBES];
  int probe_count;
} Points;

// The cell centres, or the faces of one axis. Not collective.
void points_of_level(Points *points, const Level *level, int staggered, const bool uses[AXES]);

// Copies the positions, which it reorders. Collective, and all ranks get the same status.
Status points_of_list(Points *points, Positions *positions, const bool uses[AXES],
                      const World *world, Arena *arena, Error *error);

// A branch-and-bound search. It visits each point unless `may_matter` is false for a region around
// it.
typedef struct {
  bool (*may_matter)(void *context, const Extent *region);
  void (*visit)(void *context, const double position[AXES]);
  void *context;
} PointSearch;

void points_search(const Points *points, PointSearch search);
