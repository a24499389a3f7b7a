// All that boundaries and solids do to a flow, on its device.
#pragma once

#include "boundary/outlets.h"
#include "boundary/wall_friction.h"
#include "geometry/domain.h"
#include "kernels/momentum/types.h"

typedef struct {
  const Domain *domain;
  const Level *level;
  const CutCells *cut_cells;
  InletFluxes inlets;
  VelocityDirichlet dirichlet[AXES];
  WallFriction friction[AXES];
  Outlets outlets;
  bool has_ib; // a case without them has none of these fields, and runs other kernels
  IBFields ib;
  bool depend_on_time;
} FlowBC;

// Not collective. Call flow_bc_release afterwards, whatever the status.
Status flow_bc_create(FlowBC *bc, Domain *domain, Arena *arena, Error *error);
void flow_bc_release(FlowBC *bc);

// The next two are collective, and all ranks get the same status.

// Call first. It refuses flows that do not balance, at the start or at a few later times.
Status flow_bc_start(FlowBC *bc, Error *error);

// Evaluates the formulas. `largest` gets this rank's largest magnitude of each component.
Status flow_bc_evaluate(FlowBC *bc, double time, double largest[AXES], Error *error);

// Gives the faces their given values, times `scale`. Not collective.
void flow_bc_set_faces(const FlowBC *bc, const Field velocity[AXES], double scale);

// The same for the flow's own velocity, with its ghosts and the supply. It may leave halos stale.
// Collective.
void flow_bc_impose(const FlowBC *bc, const Field velocity[AXES]);

// Renews the halos of a velocity on any level, and the ghosts of its outlets. Collective.
void flow_bc_fill_ghosts(const FlowBC *bc, const Level *level, const IBFields *ib,
                         const Field velocity[AXES]);

// Takes the mean out of a pressure, and out of its rate unless that is NULL, in each region that
// has no outlet; in solids both become zero. Only for a case with solids. Collective.
void flow_bc_remove_mean_pressure(const FlowBC *bc, Field pressure, const Field *rate);

// Makes the pressure zero in solids. Not collective.
void flow_bc_clear_solids(const FlowBC *bc, Field pressure);
