// Renews a scalar's conductance to the wires on which it has a value, from the velocity. Nothing
// here is collective.
#pragma once

#include "scalar/bc_faces.h"

// The lists are on the device. A zeroed one has no wires.
typedef struct {
  const int64_t *firsts;
  const void *links;
  int64_t count; // of cells
} WireCells;

// The faces must have their entries in the list of wall coefficients, which has `entries` cells.
Status wire_cells_create(WireCells *cells, const ScalarBCFaces *bc_faces, int64_t entries,
                         Device *device, Error *error);

// Whether a scalar has a value on any wire, on any rank.
bool wires_have_value(const CutCells *cut_cells, int scalar);
