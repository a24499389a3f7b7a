// Carries the hydrostatic head across a gap, where a solid or a wall splits an opening into an
// upper and a lower piece. The fluid in front of the gap sets the head between the pieces, so each
// layer of the gap takes the buoyancy of the nearest fluid cell in line with the outlet. Under
// oblique gravity, and where there is no such cell, the buoyancy is interpolated instead.
#pragma once

#include "boundary/hydrostatic.h"

typedef struct {
  bool is_possible;
  Openings cells;       // this rank's nearest fluid cell for each part and layer, listed as a face
  HydrostaticHead head; // on `cells`
  int64_t *closeness;   // of the nearest cell on any rank, for each part and layer
} HeadGaps;

// Not collective.
Status head_gaps_create(HeadGaps *gaps, const HydrostaticHead *head, const CutCells *cut_cells,
                        Arena *arena, Error *error);

// Call this after head_start. If `head` has gaps, it fills them from `gaps` from then on.
// Collective.
void head_gaps_start(const HeadGaps *gaps, HydrostaticHead *head);
