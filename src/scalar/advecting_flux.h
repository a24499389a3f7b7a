// The flux that carries scalars. A face's velocity is the mean over all of it, so where a solid
// moves, its part must be taken out.
#pragma once

#include "boundary/evaluator.h"
#include "grid/point_list.h"

typedef struct {
  int64_t at[AXES];
  int solid;
  double aperture, centroid[AXES]; // of its open part
} MovingFace;

typedef struct {
  const Level *level;
  bool is_needed;
  Field flux[AXES];
  PointList closed[AXES], offsets[AXES];
  LIST_OF(MovingFace) faces[AXES]; // for each offset
} AdvectingFlux;

// These three are not collective. Call advecting_flux_release afterwards, whatever the status.
Status advecting_flux_create(AdvectingFlux *advecting, const Level *level, CutCells *cut_cells,
                             Arena *arena, Error *error);
void advecting_flux_release(AdvectingFlux *advecting);
void advecting_flux_evaluate(const AdvectingFlux *advecting, BCEvaluator *evaluator);

// The flux, with one layer of its halo, until the next call. Collective.
const Field *advecting_flux_of(const AdvectingFlux *advecting, const Field velocity[AXES]);
