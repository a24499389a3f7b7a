// The steps of one Runge-Kutta stage, in the order of the algorithm in rk3_step.c, whose symbols
// they use. They are collective. They fail as rk3_advance does.
#pragma once

#include "rk3/rk3.h"
#include "rk3/wray.h"

// The present stage of a time step, and what the stages of the step hand to each other.
typedef struct {
  Rk3 *rk3;
  Step step;
  const Field *previous_rate;  // F(u_k-1), borrowed for the whole step
  double bulk_increment[AXES]; // the sum of dg over the stages so far
  FlowMeasures measures;       // of the flow after the last stage

  int index;
  double tau;
  double end_time;        // at which the boundary formulas are evaluated
  double pressure_offset; // p* = p + pressure_offset dp/dt
  const Field *predicted; // borrowed from step 2 until step 7; NULL at other times
  PressureUpdate update;  // of the last stage
  ViscousSolver viscous;  // with a variable viscosity
  ProjectionJob projection;
} Stage;

// Call stages_release after stages_begin, whatever happens in between.
Stage stages_begin(Rk3 *rk3, Step step);
void stages_release(Stage *stage);

// Makes the stage number `index` of its step. The Stage must not be moved afterwards.
void stage_select(Stage *stage, int index);

Status stage_advance_scalars(Stage *stage, Error *error);

// Sets `predicted` to u_k + du, plus the explicit part of D.
void stage_predict(Stage *stage);

Status stage_update_boundaries(Stage *stage, Error *error);

// Turns `predicted` into u* or, with implicit diffusion, into the right-hand side for u*.
void stage_apply_ib_forcing(Stage *stage);

// Solves for u*, which takes the place of u_k in the flow.
Status stage_diffuse_implicitly(Stage *stage);

// With a variable viscosity, this stands in for the four above. u* takes the place of u_k.
Status stage_advance_cut_momentum(Stage *stage, Error *error);

// Evaluates the momentum sources with the new scalars, for the next stage.
void stage_update_sources(Stage *stage);

void stage_apply_bulk_forcing(Stage *stage);

// One kernel corrects the velocity and the pressure.
Status stage_project_and_update_pressure(Stage *stage);

// Call after the last stage. It makes the driving acceleration its mean over the step, and fills
// the pressure's ghost cells.
FlowMeasures stages_finish(Stage *stage);
