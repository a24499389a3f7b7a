// A Sweep is the set of cells that a kernel runs over, and a Cell is the kernel's view of one of
// them.
#pragma once

#include "kernels/field.h"

// These are the rows of an axis's table of metrics. Entry n belongs to cell n, or to node n, which
// is its low face. The ghost cells beyond a wall have no width. On a flat axis all inverses are
// zero, so nothing is coupled along it.
typedef enum {
  NODE,           // the node's coordinate
  WIDTH,          // the cell's width
  GAP,            // the distance between the cell centres on the two sides of the node
  INV_WIDTH,      // 1 / WIDTH, and zero beyond a wall
  INV_GAP,        // 1 / GAP, and zero beyond a wall
  SHEAR_INV_GAP,  // INV_GAP, but zero on a boundary without shear stress
  INSIDE,         // 0 if the node is on the domain's boundary, and else 1
  INV_SPAN,       // 1 / the distance between the centres of the cell's two neighbours
  FRACTION_BELOW, // the fraction of the gap that lies in the cell below the node
  FRACTION_ABOVE, // the fraction that lies in the cell above it
  FREE,           // 1 if the velocity through the node is an unknown: inside, and on outlets
  COUPLE_BELOW,   // the Laplacian's a_nb: FREE * INV_GAP of the low face, times INV_WIDTH
  COUPLE_ABOVE,   // the same for its high face
  // The last rows have QUICK's weights for a velocity on the face of entry n: see quick_row.
  QUICK_WEIGHTS,
  METRIC_ROWS = QUICK_WEIGHTS + 8,
} MetricRow;

// QUICK's face value is the upstream value, plus one weight times the difference across the face,
// plus another times the difference upstream of that (`is_behind`). `is_along` selects the velocity
// component along the axis, and `from` is the side that the flow comes from.
INLINE MetricRow quick_row(bool is_along, int from, bool is_behind) {
  return (MetricRow)(QUICK_WEIGHTS + 4 * is_along + 2 * from + is_behind);
}

// Each axis has METRIC_ROWS rows of `row_length` numbers, in the order of layout_slot.
typedef struct {
  Field table[AXES];
  int64_t row_length[AXES];
} Metrics;

// A cell is red if the sum of its global indices is even.
typedef enum { COLOUR_RED, COLOUR_BLACK, COLOUR_BOTH } Colour;

typedef struct Tiles Tiles; // see kernels/fields/tiles.h

typedef struct {
  Layout layout;
  Metrics metrics;
  Box box;
  Colour colour;
  Precision precision; // what Real is in the kernel
  int variant;         // which of the kernel's compiled forms to run: see kernels/variant.h
  const Tiles *tiles;  // on the host; unless it is NULL, the box's cells outside them are skipped
} Sweep;

// An Index is a position in one rank's fields. 64-bit arithmetic is slow on a GPU, which therefore
// refuses a field that needs it.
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

// This sweep runs over the entries 0 to count - 1 of a list. Its kernel may use only cell.index.
INLINE Sweep sweep_over_list(int64_t count, Precision precision) {
  const Box box = {{0, 0, 0}, {count, 1, 1}};
  const int no_halo[AXES] = {0, 0, 0};
  const Metrics none = {{{NULL, 0, precision}, {NULL, 0, precision}, {NULL, 0, precision}},
                        {0, 0, 0}};
  const Sweep sweep = {layout_around(box, no_halo), none, box, COLOUR_BOTH, precision, 0, NULL};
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

INLINE Sweep with_all_cells(Sweep sweep) {
  sweep.tiles = NULL;
  return sweep;
}

// Returns the half of row (y, z) that holds the cells of one colour.
INLINE int64_t sweep_half_of(const Sweep *sweep, int colour, int64_t y, int64_t z) {
  return (colour + sweep->layout.stored.lo[0] + y + z) & 1;
}

// A place is a position within a half row. This function returns the first one whose cell has a
// global x index of `x` or more.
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

// Lists of cells keep their indices in 32 bits.
#define NARROWED(at)                                                                               \
  { (int32_t)(at)[0], (int32_t)(at)[1], (int32_t)(at)[2] }

// A kernel that runs over a list of cells finds each of them on the grid's sweep with this
// function.
INLINE Cell sweep_cell_at(const Sweep *sweep, const int32_t at[AXES]) {
  const int64_t local = at[0] - sweep->layout.stored.lo[0];
  return sweep_cell(sweep, local & 1, local >> 1, at[1], at[2]);
}

// Returns the cell that lies `by` cells further along an axis.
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
