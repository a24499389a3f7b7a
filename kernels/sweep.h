// What a kernel is run over, and the view of one cell that its function gets.
#pragma once

#include "kernels/field.h"

// The rows of an axis's table. Entry n is for cell n, or for node n, which is its low face.
// Beyond a wall lie cells of no width. On a flat axis all inverses are zero: it couples to nothing.
typedef enum {
  NODE,           // its coordinate
  WIDTH,          // of the cell
  GAP,            // between the centres on the two sides of the node
  INV_WIDTH,      // zero beyond a wall
  INV_GAP,        // zero beyond a wall
  SHEAR_INV_GAP,  // the same, but zero on a face that does not drag the fluid along
  INSIDE,         // 1 if the node is not on a face of the box, and else 0
  INV_SPAN,       // 1 / the distance between the centres of the cell's two neighbours
  FRACTION_BELOW, // the part of the gap that lies in the cell below the node
  FRACTION_ABOVE, // and in the cell above it
  FREE,           // 1 if velocities through the node are unknowns: inside, and on open faces
  COUPLE_BELOW,   // FREE * INV_GAP of the cell's low face, times its INV_WIDTH
  COUPLE_ABOVE,   // the same for its high face
  // QUICK's weights for a velocity on the face of entry n: quick_row says which is which.
  QUICK_WEIGHTS,
  METRIC_ROWS = QUICK_WEIGHTS + 8,
} MetricRow;

// The value on a face is the upstream one, plus one weight times the rise across the face and
// another times the rise behind it. `is_along` is for the velocity component along the axis, and
// `from` is the side that the flow comes from.
INLINE MetricRow quick_row(bool is_along, int from, bool is_behind) {
  return (MetricRow)(QUICK_WEIGHTS + 4 * is_along + 2 * from + is_behind);
}

// For each axis METRIC_ROWS rows of `row_length` numbers, in the order of layout_slot.
typedef struct {
  Field table[AXES];
  int64_t row_length[AXES];
} Metrics;

// A cell is red if the sum of its global indices is even.
typedef enum { COLOUR_RED, COLOUR_BLACK, COLOUR_BOTH } Colour;

typedef struct {
  Layout layout;
  Metrics metrics;
  Box box;
  Colour colour;
  Precision precision; // what Real is in the kernel
  int variant;         // which of the kernel's compiled forms to run: see kernels/variant.h
} Sweep;

// A place in one rank's fields. A GPU adds 64-bit integers in two halves, so it refuses a field
// that needs them.
#ifdef __CUDA_ARCH__
typedef int32_t Index;
#else
typedef int64_t Index;
#endif

typedef struct {
  const Sweep *sweep;
  int64_t at[AXES]; // global indices
  Index slot[AXES]; // in the axes' tables
  Index index;      // in fields
  Index half;       // which half of its row the cell is stored in
  bool is_red;      // of the cell that the kernel was called for
} Cell;

// A sweep over positions 0 to count - 1, for kernels that work on lists and use only cell.index.
INLINE Sweep sweep_over_list(int64_t count, Precision precision) {
  const Box box = {{0, 0, 0}, {count, 1, 1}};
  const int no_halo[AXES] = {0, 0, 0};
  const Metrics none = {{{NULL, 0, precision}, {NULL, 0, precision}, {NULL, 0, precision}},
                        {0, 0, 0}};
  const Sweep sweep = {layout_around(box, no_halo), none, box, COLOUR_BOTH, precision, 0};
  return sweep;
}

INLINE Sweep with_variant(Sweep sweep, int variant) {
  sweep.variant = variant;
  return sweep;
}

INLINE Sweep with_colour(Sweep sweep, Colour colour) {
  sweep.colour = colour;
  return sweep;
}

INLINE Sweep with_box(Sweep sweep, Box box) {
  sweep.box = box;
  return sweep;
}

// The half of row (y, z) that holds the cells of one colour.
INLINE int64_t sweep_half_of(const Sweep *sweep, int colour, int64_t y, int64_t z) {
  return (colour + sweep->layout.stored.lo[0] + y + z) & 1;
}

// The first place in a half row whose cell has a global x index of `x` or more.
INLINE int64_t sweep_place_from(const Sweep *sweep, int64_t half, int64_t x) {
  return (x - sweep->layout.stored.lo[0] - half + 1) >> 1;
}

INLINE Cell sweep_cell(const Sweep *sweep, int64_t half, int64_t place, int64_t y, int64_t z) {
  const Layout *layout = &sweep->layout;
  Cell cell;
  cell.sweep = sweep;
  cell.at[0] = layout->stored.lo[0] + 2 * place + half;
  cell.at[1] = y;
  cell.at[2] = z;
  cell.slot[0] = place + half * layout->half_row;
  cell.slot[1] = y - layout->stored.lo[1];
  cell.slot[2] = z - layout->stored.lo[2];
  cell.index = cell.slot[0] +
               (cell.slot[1] * (Index)layout->stride[1] + cell.slot[2] * (Index)layout->stride[2]);
  cell.half = half;
  cell.is_red = half == sweep_half_of(sweep, COLOUR_RED, y, z);
  return cell;
}

// Indices as a list of cells keeps them.
#define NARROWED(at)                                                                               \
  { (int32_t)(at)[0], (int32_t)(at)[1], (int32_t)(at)[2] }

// For lists of cells, whose own sweep is not the grid's.
INLINE Cell sweep_cell_at(const Sweep *sweep, const int32_t at[AXES]) {
  const int64_t local = at[0] - sweep->layout.stored.lo[0];
  return sweep_cell(sweep, local & 1, local >> 1, at[1], at[2]);
}

// The cell that lies `by` cells further along an axis.
INLINE Cell moved(Cell cell, int axis, int by) {
  const Layout *layout = &cell.sweep->layout;
  const Index step = by * (Index)layout->reach[axis];
  Index slots = step;
  if (axis == 0) {
    const Index half = (cell.half + step) & 1;
    slots = ((cell.half + step) >> 1) + (half - cell.half) * (Index)layout->half_row;
    cell.half = half;
  }
  // Constant subscripts let a compiler keep a Cell in registers from the start, which saves it
  // time.
  if (axis == 0) cell.at[0] += step, cell.slot[0] += slots;
  if (axis == 1) cell.at[1] += step, cell.slot[1] += slots;
  if (axis == 2) cell.at[2] += step, cell.slot[2] += slots;
  cell.index += axis == 0 ? slots : slots * (Index)layout->stride[axis];
  return cell;
}

INLINE Index slot_along(Cell cell, int axis) {
  return axis == 0 ? cell.slot[0] : axis == 1 ? cell.slot[1] : cell.slot[2];
}

INLINE Cell below(Cell cell, int axis) { return moved(cell, axis, -1); }
INLINE Cell above(Cell cell, int axis) { return moved(cell, axis, 1); }
