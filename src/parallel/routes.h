// Works out which stored values each rank must get from which other.
#pragma once

#include "kernels/field.h"
#include "parallel/partition.h"

enum { WHOLE_GRID = -1 };

// Each rank wants its own cells and `depth` layers around them, corners included, or the
// WHOLE_GRID. A cell beyond a wall belongs to the rank that has the cell at that wall, and the
// one beyond the high wall travels with it, since that is where the last face is stored.
typedef struct {
  const Partition *partition;
  int rank;
  bool periodic[AXES];
  Layout layout; // this rank's
  int depth;
} RoutePlan;

typedef struct {
  int rank;
  int64_t first, count; // entries of the list
} Route;

typedef struct {
  int64_t *elements; // of this rank's fields
  int64_t count;
  Route *routes;
  int route_count;
} RouteList;

// Both ends of a route list its cells in the same order. The last two lists are for values that
// stay on this rank.
typedef struct {
  RouteList sent, received, copied_from, copied_to;
} Routes;

Status routes_find(Routes *routes, const RoutePlan *plan, Arena *arena, Error *error);
