// The flows that are given: through inlets, and through the surfaces of solids that move. They get
// their exact rates here, and where no outlet takes up the rest, they are made to balance.
#pragma once

#include "boundary/evaluator.h"
#include "grid/point_list.h"

typedef struct {
  int64_t at[AXES];
  int axis, region;
  const Surface *inlet;
  double outward_area, centroid[AXES]; // of its open part
  double flow;                         // out of the fluid
} InletFace;

// A cut cell at a solid that moves.
typedef struct {
  int64_t at[AXES];
  int region;
  const Surface *surface;
  const Surface *face_surfaces[AXES][SIDES]; // of its faces, as moving_surface_of gives them
  double closed[AXES][SIDES], solid_fraction, area;
  double flow, sweep; // out of the fluid; and the wall's area times its speed
} MovingCell;

typedef struct {
  const Level *level;
  const CutCells *cut_cells;
  LIST_OF(InletFace) faces;
  LIST_OF(MovingCell) cells;
  PointList mass_source; // for each of those cells
  double *scales;        // for each boundary, what its velocity has been multiplied by
  double mismatch;       // the share by which the inlets were last out of balance
  bool is_refused;       // whether the last failure was such an imbalance
  double most_flow;      // so far
} InletFluxes;

// Not collective. Call inlets_release afterwards, whatever the status.
Status inlets_create(InletFluxes *inlets, const Level *level, CutCells *cut_cells, Arena *arena,
                     Error *error);
void inlets_release(InletFluxes *inlets);

// Finds the flows and the supply, on the host. Collective, and all ranks get the same status.
Status inlets_evaluate(InletFluxes *inlets, BCEvaluator *evaluator);
