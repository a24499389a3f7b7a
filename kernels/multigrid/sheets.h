// The pressure's grid transfers among sheets. A coarse cell that a sheet divides stands for its
// larger side only. Its other children are orphans, and each joins a neighbouring coarse cell on
// its own side. So every level has the sheet as closed faces, and no transfer crosses it. This is
// aggregation along strong connections, as in algebraic multigrid, kept to the stencil of a grid.
//
// The kernels look at cubes of eight fine cells. A corner has one bit for each axis, which is set
// if it lies one step from the cell. A cell's siblings are a cube. So are the cell and its
// neighbours in the other direction, of which each is a child of one of the taps of its
// prolongation.
#pragma once

#include "kernels/multigrid/transfer.h"

enum { CUBE_CORNERS = 1 << AXES };

// Cells are joined by a face that has more than this conductance.
#define JOINING_CONDUCTANCE 0.01F

// A cell's code is 0 if it sees all of its taps, or is solid. Otherwise it is PARTLY_HIDDEN, plus
// OWNER times the corner whose parent it joins, plus a bit for each corner that it sees.
enum { OWNER = 1 << CUBE_CORNERS, PARTLY_HIDDEN = CUBE_CORNERS * OWNER, GHOST_CODE = -1 };

enum { KIND_ORPHAN, KIND_MEMBER, KIND_GHOST };

// All fields but `values` are in single precision.
typedef struct {
  Field outwards[AXES]; // by slot: -1 for a first child, 1 for a second, and 0 for an only one
  Field conductance[AXES];
  Field active, kinds, codes, weights;
  Field values; // a residual, or the conductance that is to be restricted
  int axis;     // of that conductance
} SheetCoarsening;

INLINE int outwards_of(const SheetCoarsening *args, Cell cell, int axis) {
  return (int)load_single_element(args->outwards[axis], slot_along(cell, axis));
}

// Finds a corner of the cube that lies outwards, or for a `sign` of -1 inwards. Returns false if
// the cube has no extent that way.
INLINE bool find_corner(const SheetCoarsening *args, Cell cell, int corner, int sign, Cell *found) {
  *found = cell;
  for (int axis = 0; axis < AXES; axis++) {
    if (!(corner >> axis & 1)) continue;
    const int step = sign * outwards_of(args, cell, axis);
    if (step == 0) return false;
    *found = moved(*found, axis, step);
  }
  return true;
}

// Returns a bit for each corner that is joined to `start` within the cube.
INLINE int joined_corners(const SheetCoarsening *args, Cell cell, int sign, int start) {
  int joined = 1 << start;
  for (int before = 0; joined != before;) {
    before = joined;
    for (int edge = 0; edge < AXES * CUBE_CORNERS; edge++) {
      const int axis = edge / CUBE_CORNERS, near = edge % CUBE_CORNERS, far = near | 1 << axis;
      const int ends = 1 << near | 1 << far;
      Cell face;
      if (near == far || !(joined & ends) || (joined & ends) == ends ||
          !find_corner(args, cell, far, sign, &face))
        continue;
      if (sign * outwards_of(args, cell, axis) < 0) face = above(face, axis);
      if (load_single(args->conductance[axis], face) > JOINING_CONDUCTANCE) joined |= ends;
    }
  }
  return joined;
}

// The members are the largest group of joined siblings. Of equal ones, the first counts.
INLINE void find_members_cell(const SheetCoarsening *args, Cell cell, int variant) {
  (void)variant;
  int own = 0, largest = 0, members = 0, seen = 0;
  for (int axis = 0; axis < AXES; axis++) own |= (outwards_of(args, cell, axis) > 0) << axis;
  for (int child = 0; child < CUBE_CORNERS; child++) {
    Cell sibling;
    if (seen >> (child ^ own) & 1 || !find_corner(args, cell, child ^ own, -1, &sibling) ||
        load_single(args->active, sibling) == 0)
      continue;
    const int group = joined_corners(args, cell, -1, child ^ own);
    int size = 0;
    for (int corner = 0; corner < CUBE_CORNERS; corner++) size += group >> corner & 1;
    if (size > largest) largest = size, members = group;
    seen |= group;
  }
  store_single(args->kinds, cell, members & 1 ? (float)KIND_MEMBER : (float)KIND_ORPHAN);
}

// A cell sees the taps whose members it is joined to, and joins the nearest. The weight is that of
// the plain prolongation.
INLINE void find_owners_cell(const SheetCoarsening *args, Cell cell, int variant) {
  (void)variant;
  const int joined = joined_corners(args, cell, 1, 0);
  int seen = 0, owner = 0, fewest = AXES + 1;
  bool sees_all = true;
  for (int corner = 0; corner < CUBE_CORNERS; corner++) {
    Cell other;
    if (!find_corner(args, cell, corner, 1, &other)) continue;
    const float kind = joined >> corner & 1 ? load_single(args->kinds, other) : (float)KIND_ORPHAN;
    const int steps = (corner & 1) + (corner >> 1 & 1) + (corner >> 2);
    seen |= (kind != (float)KIND_ORPHAN) << corner;
    sees_all &= kind != (float)KIND_ORPHAN;
    if (kind == (float)KIND_MEMBER && steps < fewest) fewest = steps, owner = corner;
  }
  const bool is_active = load_single(args->active, cell) > 0;
  store_single(
      args->codes, cell,
      sees_all || !is_active ? 0 : (float)(PARTLY_HIDDEN + OWNER * owner + (seen | 1 << owner)));
  store_single(args->weights, cell, sees_all && is_active ? 1 : 0);
}

INLINE int owner_in(float code) { return (int)code % PARTLY_HIDDEN / OWNER; }

// A face belongs to the coarse face between the owners of its two cells. If those lie diagonally,
// it goes to the row that an orphan has joined, since a passage along a slanted sheet would
// otherwise be throttled. `values` gets all that belongs where this face lies.
INLINE void move_conductance_cell(const SheetCoarsening *args, Cell cell, int variant) {
  (void)variant;
  const int axis = args->axis, one = (axis + 1) % AXES, other = (axis + 2) % AXES;
  float sum = 0;
  for (int corner = 0; corner < CUBE_CORNERS; corner++) {
    Cell face;
    if (corner >> axis & 1 || !find_corner(args, cell, corner, 1, &face)) continue;
    const float high = load_single(args->codes, face),
                low = load_single(args->codes, below(face, axis));
    if (((high < 0 ? 0 : owner_in(high)) | (low < 0 ? 0 : owner_in(low))) == corner)
      sum += load_single(args->conductance[axis], face) *
             (float)(metric(WIDTH, face, one) / metric(WIDTH, cell, one)) *
             (float)(metric(WIDTH, face, other) / metric(WIDTH, cell, other));
  }
  store_single(args->values, cell, sum);
}

// An opening in a sheet is as short on the coarse level as on the fine one. So the restricted
// conductance c holds for half of the way between two coarse cells, in series with the mean
// conductance n of the faces before and behind it. Otherwise the correction would overshoot.
//
//   2 / to = 1 / c + 1 / max(c, n)
typedef struct {
  Field restricted, to;
  int axis;
} WidenOpenings;

INLINE void widen_openings_cell(const WidenOpenings *args, Cell cell, int variant) {
  (void)variant;
  const Real own = load(args->restricted, cell);
  const Real around = HALF * (load(args->restricted, below(cell, args->axis)) +
                              load(args->restricted, above(cell, args->axis)));
  if (around > own) store(args->to, cell, 2 * own * around / (own + around));
}

// This kernel writes only members, and reads only orphans besides.
INLINE void adopt_residuals_cell(const SheetCoarsening *args, Cell cell, int variant) {
  (void)variant;
  const float code = load_single(args->codes, cell);
  if (code == 0 || owner_in(code) != 0) return;
  Real sum = 0;
  for (int corner = 1; corner < CUBE_CORNERS; corner++) {
    Cell other;
    if (find_corner(args, cell, corner, 1, &other) &&
        owner_in(load_single(args->codes, other)) == corner)
      sum += control_volume(other, NO_AXIS) * load(args->values, other);
  }
  store(args->values, cell, load(args->values, cell) + sum / control_volume(cell, NO_AXIS));
}

INLINE void clear_orphans_cell(const SheetCoarsening *args, Cell cell, int variant) {
  (void)variant;
  store(args->values, cell,
        load_single(args->codes, cell) < PARTLY_HIDDEN + OWNER ? load(args->values, cell) : 0);
}

// Adds the prolongation from the taps that a cell sees, if it does not see all. `weight` is the
// codes.
INLINE void prolong_visible_cell(const Transfer *args, Cell cell, int variant) {
  (void)variant;
  const int code = (int)load_single(args->weight, cell);
  if (code == 0) return;
  Real sum = 0, total = 0;
  for (int corner = 0; corner < CUBE_CORNERS; corner++) {
    if (!(code >> corner & 1)) continue;
    const int x = corner & 1, y = corner >> 1 & 1, z = corner >> 2;
    const Real weight =
        tap_weight(args, cell, 0, x) * tap_weight(args, cell, 1, y) * tap_weight(args, cell, 2, z);
    sum += weight *
           load_element(args->from, tap_slot(args, cell, 0, x) +
                                        tap_slot(args, cell, 1, y) * (Index)args->from_stride[1] +
                                        tap_slot(args, cell, 2, z) * (Index)args->from_stride[2]);
    total += weight;
  }
  store(args->to, cell, load(args->to, cell) + sum / total);
}
