// Plans a halo exchange: which stored values each rank sends to, and receives from, each other
// rank.
#pragma once

#include "kernels/deep_halo.h"
#include "kernels/fields/move.h"
#include "parallel/partition.h"

enum { WHOLE_GRID = -1 };

// Each rank needs its own cells and `depth` layers on each side, corners included, or the
// WHOLE_GRID. A ghost cell belongs to the rank that owns the adjacent boundary cell. The ghost on
// the high side always travels with the last cell, since it stores the high boundary face.
typedef struct {
  const Partition *partition;
  int rank;
  bool periodic[AXES];
  Layout layout; // this rank's
  int depth[AXES][SIDES];
  const DeepHalo *deep_halo; // if not NULL, it receives the values, and no ghost cells are sent
} RoutePlan;

typedef struct {
  int rank;
  int64_t first, count; // the range in the buffer, counted in elements of one field
} Route;

typedef struct {
  Move *moves; // between this rank's fields and a buffer
  int64_t move_count, element_count;
  Route *routes;
  int route_count;
} RouteList;

// Both ends of a route list its cells in the same order. `copied` is for periodic images that stay
// on this rank, and needs no buffer.
typedef struct {
  RouteList sent, received, copied;
} Routes;

Status routes_find(Routes *routes, const RoutePlan *plan, Arena *arena, Error *error);
