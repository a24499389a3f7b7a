// A junction is a cut cell where walls that move differently meet, as a wheel meets the road, or
// come within two cells of each other. Each face carries the velocity of only one wall, so the
// closed parts of the faces have a net flux that is no flow of fluid. The cell's mass source must
// make up for it, or a narrow wedge between the walls would have to pass it. Nothing here is
// collective.
#pragma once

#include "boundary/evaluator.h"

typedef struct Junction Junction;

// The cell's entries run from `first` to `last`. Gives NULL if the cell is no junction.
Status junction_find(const Junction **junction, CutCells *cut_cells, const CutCell *first,
                     const CutCell *last, Arena *arena, Error *error);

// Returns one of the walls that move there, if any does.
const Surface *junction_moving_wall(const Junction *junction);

// The factor of thin/moving_gaps.h on the walls' motion.
double junction_fade(const Junction *junction);

// Returns the flux out of the fluid through one surface or, for NULL, through all.
double junction_wall_flow(const Junction *junction, const Surface *only, BCEvaluator *evaluator);

// Likewise, with the terms that make it fit the fluxes of the cut cells around.
double junction_flow(const Junction *junction, const Surface *only, BCEvaluator *evaluator);
