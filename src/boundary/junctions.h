// A junction is a cut cell where walls that move differently meet, as a wheel meets the road, or
// come within two cells of each other. Each face carries the velocity of only one wall, so the
// closed parts of the faces have a net flux that is no flow of fluid. The cell's mass source must
// make up for it, or a narrow wedge between the walls would have to pass it. Nothing here is
// collective.
#pragma once

#include "boundary/evaluator.h"

typedef struct Junction Junction;

// Sets `is_junction` for each entry of the cut cells that is the last of a junction's cell.
void junctions_mark(CutCells *cut_cells, bool *is_junction);

// The junction's entries run from `first` to `last`.
Status junction_create(const Junction **junction, CutCells *cut_cells, const CutCell *first,
                       const CutCell *last, Arena *arena, Error *error);

// Returns one of the walls that move there, if any does.
const Surface *junction_moving_wall(const Junction *junction);

// Gives each of the walls that move there once, and then NULL. `cursor` starts at 0.
const Surface *junction_next_wall(const Junction *junction, int *cursor);

// The factor of thin/moving_gaps.h on the walls' motion.
double junction_fade(const Junction *junction);

// Returns the flux out of the fluid through one surface or, for NULL, through all.
double junction_wall_flow(const Junction *junction, const Surface *only, BCEvaluator *evaluator);

// Likewise, with the terms that make it fit the fluxes of the cut cells around.
double junction_flow(const Junction *junction, const Surface *only, BCEvaluator *evaluator);
