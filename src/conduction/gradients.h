// The weights of kernels/conduction/shifts.h, from a least-squares gradient over those of a cell's
// 26 neighbours that its medium reaches through open faces. Nothing here is collective.
#pragma once

#include "geometry/cut_cells.h"
#include "kernels/conduction/types.h"

// One medium, in fields of the cut cells' level whose halos are current.
typedef struct {
  const Field *openings; // for each axis; above 0 on the faces that the medium passes
  Field offsets[AXES];   // from a cell's centre to where its value lies
  Field material;        // if it has data, only neighbours with the cell's own number count
} MediumCells;

typedef LIST_OF(ShiftTerm) ShiftTerms;

// Appends the terms that move a cell's value to its centre, and by the vector `along_wall`.
void gradients_add_terms(ShiftTerms *terms, const CutCells *cut_cells, const MediumCells *medium,
                         const int64_t at[AXES], const double along_wall[AXES]);
