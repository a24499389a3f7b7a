// Divides the walls of the cut cells, and the faces at walls, among the named parts of the solids.
// The solution does not depend on it. Parts are numbered as in case/parts.h.
#pragma once

#include "geometry/cut_cells.h"

// Fills `pieces`, and the `part` of each wall face. Not collective.
Status part_pieces_find(CutCells *cut_cells, Error *error);

typedef struct {
  const PartPiece *first, *end;
} PartPieces;

// Returns the pieces of a surface in one of the rank's cells, which may be none.
PartPieces part_pieces_in(const CutCells *cut_cells, const int64_t at[AXES],
                          const Surface *surface);

// Returns the part of a surface that is nearest to a point, or NO_PART if the surface has no parts.
int part_near(CutCells *cut_cells, const Surface *surface, const double point[AXES]);
