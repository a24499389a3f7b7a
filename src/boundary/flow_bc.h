// The boundary conditions of velocity and pressure, at the box's patches and at immersed solids.
#pragma once

#include "boundary/outlets.h"
#include "boundary/thin_parts.h"
#include "geometry/domain.h"
#include "kernels/momentum/types.h"

typedef struct {
  const Domain *domain;
  const Level *level;
  const CutCells *cut_cells;
  InletFluxes inlets;
  VelocityDirichlet dirichlet[AXES];
  WallFriction friction[AXES];
  OpenCellLists open_cells;
  ThinParts thin;
  Outlets outlets;
  bool has_ib; // whether `ib` has fields; they select the kernels' WITH_IB variants
  IBFields ib;
  bool depend_on_time;
  int64_t evaluations; // so far, for what is derived from the values to know when it is stale
} FlowBC;

// Not collective. Call flow_bc_release afterwards, whatever the status.
Status flow_bc_create(FlowBC *bc, Domain *domain, Arena *arena, Error *error);
void flow_bc_release(FlowBC *bc);

// flow_bc_start and flow_bc_evaluate are collective, and all ranks get the same status.

// Call this first. It fails if the prescribed fluxes violate continuity, at time 0 or at a few
// later times.
Status flow_bc_start(FlowBC *bc, Error *error);

// Evaluates the velocity conditions. `largest` gets this rank's largest magnitude of each
// component.
Status flow_bc_evaluate(FlowBC *bc, double time, double largest[AXES], Error *error);

// Sets the Dirichlet faces to their values times `scale`. Not collective.
void flow_bc_set_faces(const FlowBC *bc, const Field velocity[AXES], double scale);

// Sets the Dirichlet faces and ghosts of the flow's own velocity, and updates the mass source of
// moving solids. It may leave the halos stale. Collective.
void flow_bc_impose(const FlowBC *bc, const Field velocity[AXES]);

// Exchanges the halos of a velocity on any level, and fills the outlets' ghosts. Collective.
void flow_bc_fill_ghosts(const FlowBC *bc, const Level *level, const IBFields *ib,
                         const Field velocity[AXES]);

// Removes the mean of the pressure, and of its rate unless `rate` is NULL, in each region without
// an outlet. Both become zero in solids. The case must have solids. Collective.
void flow_bc_remove_mean_pressure(const FlowBC *bc, Field pressure, const Field *rate);

// Sets the pressure to zero in solids. Not collective.
void flow_bc_clear_solids(const FlowBC *bc, Field pressure);
