// The points at which one rank evaluates a formula. Coordinates that the formula does not use are
// left out, so a formula of t alone has one point.
#pragma once

#include "formula/expression.h"
#include "grid/level.h"

enum { MAX_SAMPLE_POINTS = 32 };

typedef struct {
  Box box;              // the indices of the grid's points or, along x, of the list's entries
  const Grid *grid;     // or NULL for a list
  int staggered;        // as in grid_position
  const Position *list; // sorted
  Extent extent;
  // A pseudo-random sample of the points of all ranks. It is the same on any number of ranks.
  Position samples[MAX_SAMPLE_POINTS];
  int sample_count;
} FormulaPoints;

// Takes the cell centres, or the faces of one axis. `uses` marks the coordinates that the formula
// uses. Not collective.
void points_of_level(FormulaPoints *points, const Level *level, int staggered,
                     const bool uses[AXES]);

// Copies the distinct positions, and reorders the originals.
// Collective, and all ranks get the same status.
Status points_of_list(FormulaPoints *points, Positions *positions, const bool uses[AXES],
                      const World *world, Arena *arena, Error *error);

// A branch-and-bound search. It visits each point, unless `may_matter` is false for a region that
// contains the point.
typedef struct {
  bool (*may_matter)(void *context, const Extent *region);
  void (*visit)(void *context, const double position[AXES]);
  void *context;
} PointSearch;

void points_search(const FormulaPoints *points, PointSearch search);
