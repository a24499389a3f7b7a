// The volume flux that advects the scalars, per unit of a face's whole area. The stored velocity is
// the mean over the whole face, solid included, so the part of a moving solid is subtracted:
//
//   flux = u - (u_solid at the face's centre - aperture u_solid at the open part's centroid)
//
// In a turning zone it may be relative to the frame.
#pragma once

#include "boundary/evaluator.h"
#include "grid/point_list.h"

typedef struct {
  int64_t at[AXES];
  const Surface *surface;
  double aperture, centroid[AXES]; // of its open part
} MovingFace;

typedef struct {
  const Level *level;
  bool is_needed;          // whether any solid moves, or any zone turns
  const Field *frame_flux; // is subtracted, unless it is NULL
  Field flux[AXES];
  PointList closed[AXES], offsets[AXES];
  LIST_OF(MovingFace) faces[AXES]; // one for each entry of `offsets`
} AdvectingFlux;

// These three are not collective. Call advecting_flux_release afterwards, whatever the status.
Status advecting_flux_create(AdvectingFlux *advecting, const Level *level, CutCells *cut_cells,
                             Arena *arena, Error *error);
void advecting_flux_release(AdvectingFlux *advecting);
void advecting_flux_evaluate(const AdvectingFlux *advecting, BCEvaluator *evaluator);

// Returns the flux with one halo layer, which is valid until the next call. Collective.
const Field *advecting_flux_of(const AdvectingFlux *advecting, const Field velocity[AXES]);
