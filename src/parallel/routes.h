// Works out which stored values each rank must get from which other.
#pragma once

#include "kernels/deep_halo.h"
#include "kernels/fields/move.h"
#include "parallel/partition.h"

enum { WHOLE_GRID = -1 };

// Each rank wants its own cells and `depth` layers on each side, corners included, or the
// WHOLE_GRID. A cell beyond a wall belongs to the rank that has the cell at that wall, and the
// one beyond the high wall travels with it, since that is where the last face is stored.
typedef struct {
  const Partition *partition;
  int rank;
  bool periodic[AXES];
  Layout layout; // this rank's
  int depth[AXES][SIDES];
  const DeepHalo *deep_halo; // or NULL. It takes what arrives, which is then nothing beyond a wall
} RoutePlan;

typedef struct {
  int rank;
  int64_t first, count; // elements of one field in the buffer
} Route;

typedef struct {
  Move *moves; // between this rank's fields and a buffer
  int64_t move_count, element_count;
  Route *routes;
  int route_count;
} RouteList;

// Both ends of a route list its cells in the same order. The last list is for values that stay on
// this rank, and has no buffer.
typedef struct {
  RouteList sent, received, copied;
} Routes;

Status routes_find(Routes *routes, const RoutePlan *plan, Arena *arena, Error *error);
