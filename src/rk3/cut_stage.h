// The parts of a time step that differ with a variable viscosity, for which momentum has the
// cut-cell form of kernels/viscous/rk3.h. The viscosity and the walls' drag lag behind the flow,
// and a RANS model takes one backward-Euler step in the velocity of the step's start. Those parts,
// and an implicit viscous stress, are thus of first order in time.
//
// Functions are collective unless they say otherwise.
#pragma once

#include "multigrid/coarse_grids.h"
#include "rk3/predictor.h"
#include "timestep/timestep.h"
#include "turbulence/rans_solver.h"
#include "viscous/viscous_solver.h"

typedef struct {
  Flow *flow;
  Workspace *workspace;
  ViscousLevels levels;
  RansSolver rans;          // only with a RANS model
  Field no_source;          // zeros, if the flow has no momentum source
  double largest_viscosity; // as last measured
} CutStages;

// The workspace must have its SCRATCH_MULTIGRID. Not collective.
void cut_stages_create(CutStages *cut, Flow *flow, const CoarseGrids *grids, Workspace *workspace);

// Call it once after coarse_grids_start.
void cut_stages_start(const CutStages *cut);

// Renews the viscosity from the flow, and raises the rates by what it adds.
void cut_stages_measure(CutStages *cut, Rates *rates);

// Advances a RANS model, and prepares the coarse levels for an implicit step. The flow must not
// have changed since it was measured.
void cut_stages_begin_step(const CutStages *cut, Step step);

// Call it before each stage but the first. It renews the viscosity of a non-Newtonian fluid in an
// implicit step.
void cut_stage_renew_viscosity(const CutStages *cut, Step step);

// Sets the job's `predicted` to the impulse b, but for the walls' motion.
void cut_stage_predict(const CutStages *cut, const PredictorJob *job, bool is_implicit);

// Adds the drag of moving walls to the impulse. Not collective.
void cut_stage_add_wall_motion(const CutStages *cut, const Field impulse[AXES], double nu_dt);

// The caller sets the scratch fields of an implicit solve. Not collective.
ViscousSolver cut_stage_solver(const CutStages *cut, double tau);

// Sets the job's `predicted` to the change of the flux in a forward-Euler step, with each face's
// true inertia. A viscosity of 0 in the job leaves the viscous stress and the drag out.
void cut_stage_find_increment(const CutStages *cut, const PredictorJob *job);
