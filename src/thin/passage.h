// Whether the fluid of two neighbouring cells is joined, or parted by a sheet. The test follows
// paths of rays between a point of each cell's fluid. A path that meets no solid is a real way
// through, so an opening is never found where there is none, at folds and junctions too.
#pragma once

#include "shapes/solid_set.h"

// A slit that is narrower than this many cells is closed. The pressure across it would be
// ill-conditioned.
#define LEAST_SLIT 0.03

// Moves a point of the grid by a few tolerances. It then lies on one definite side of a sheet that
// passes through it.
void passage_shift(const SolidSet *solid_set, const double point[AXES], double shifted[AXES]);

// Finds the point that stands for a cell's fluid: its centre, the nearest fluid, or the middle of a
// slit. Returns false if the cell has no fluid.
bool passage_anchor(SolidSet *solid_set, const int64_t at[AXES], double anchor[AXES]);

// The fractions of a face on which sheets block the way between its two cells.
typedef struct {
  double true_share;
  double widened; // with a margin at the sheets' free edges
} Blockage;

// `margin` is in cells. On a face of the box, the way leads from the one cell to the face.
Blockage passage_blockage(SolidSet *solid_set, const int64_t at[AXES], int axis, double margin);

// An opening in a sheet, or between its edge and another wall, that is narrower than a cell.
typedef struct {
  double width;     // infinite if there is none; twice the distance to a plane of symmetry
  double thickness; // of the sheet
  int axis;         // across the opening
} SheetOpening;

// Measures the opening that a partly blocked face belongs to.
SheetOpening passage_opening(SolidSet *solid_set, const int64_t at[AXES], int axis);
