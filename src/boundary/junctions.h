// A junction is a cut cell where walls that move differently meet, as a wheel meets the road. Each
// face carries the velocity of only one wall, so the closed parts of the faces have a net flux that
// is no flow of fluid. The cell's mass source must make up for it, or a narrow wedge between the
// walls would have to pass it. Nothing here is collective.
#pragma once

#include "boundary/evaluator.h"

typedef struct Junction Junction;

// The cell's entries run from `first` to `last`. Gives NULL if the cell is no junction.
Status junction_find(const Junction **junction, CutCells *cut_cells, const CutCell *first,
                     const CutCell *last, Arena *arena, Error *error);

// Returns the mass source times the cell's volume.
double junction_source(const Junction *junction, BCEvaluator *evaluator);
