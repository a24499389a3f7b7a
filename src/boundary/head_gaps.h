// A solid or a wall may part an opening into an upper and a lower piece. The fluid that passes in
// front of it then sets the head between the two, so each layer of such a gap takes the buoyancy of
// the nearest fluid cell in line with the outlet. Under oblique gravity, and where there is no such
// cell, the buoyancy is interpolated instead.
#pragma once

#include "boundary/hydrostatic.h"

typedef struct {
  bool is_possible;
  Openings cells;       // as faces: this rank's nearest, for each part of an opening and each layer
  HydrostaticHead head; // on those
  int64_t *closeness;   // of the nearest cell on any rank, for each part and layer
} HeadGaps;

// Not collective.
Status head_gaps_create(HeadGaps *gaps, const HydrostaticHead *head, const CutCells *cut_cells,
                        Arena *arena, Error *error);

// Call after head_start. If the head has gaps, it fills them from then on. Collective.
void head_gaps_start(const HeadGaps *gaps, HydrostaticHead *head);
