// The parts of solids that are wires: long, and thinner than a cell in both other directions. The
// grid cannot resolve them, so they are lists of straight elements, and rays pass through them.
#pragma once

#include "grid/grid.h"
#include "shapes/ray.h"

// The piece of a wire around the point where it passes through a plane of cell centres. All members
// have eight bytes, so that ranks can exchange it as words.
typedef struct {
  int64_t solid, part;
  int64_t surface;     // of that solid, or of the patch that holds its centre
  int64_t axis, plane; // the plane's normal, and its cells' index along that axis
  int64_t mirror;      // the axis of a plane of symmetry that halves it, or NO_AXIS
  double centre[AXES], direction[AXES];
  double radius;  // of the circle with the same mean width
  double reach;   // the whole section lies within this distance of the centre line
  double spacing; // of the planes, along the wire
  double length;  // the part of `spacing` that the planes of other axes do not account for
} Wire;

typedef struct {
  int64_t cell, wire;
} WireInCell;

// A zeroed set is empty.
typedef struct {
  const Wire *items;
  int64_t count;
  LIST_OF(WireInCell) cells; // each cell that an element may touch, in rising order
  bool *rows[AXES];          // for each row of cells along an axis, whether it has one of those
} WireSet;

// The set does not own `wires`. Call wire_set_release afterwards, whatever the status.
Status wire_set_create(WireSet *set, const Wire *wires, int64_t count, const Grid *grid,
                       Error *error);
void wire_set_release(WireSet *set);

// Whether the line of a ray may pass through a sleeve.
bool wire_set_may_meet(const WireSet *set, const Grid *grid, const Ray *ray);

// Returns an element whose sleeve holds the point, or NULL. A sleeve is a little wider than the
// wire, and overlaps with those of its neighbours.
const Wire *wire_set_at(const WireSet *set, const Grid *grid, const double point[AXES]);
