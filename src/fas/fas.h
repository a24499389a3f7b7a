// The levels of the steady solver's nonlinear multigrid method, the full approximation scheme (FAS,
// Brandt 1977), with their coefficients and settings. fas/fas_cycle.h has the cycle.
#pragma once

#include "fas/porous.h"
#include "fas/scalar_fas.h"
#include "fas/simplec.h"
#include "fas/tuning.h"
#include "multigrid/coarse_grids.h"
#include "multigrid/diffusion.h"
#include "turbulence/rans_solver.h"
#include "viscous/viscous_levels.h"
#include "zones/zone_levels.h"

// The settings that the fallback ladder changes.
typedef struct {
  double relaxation;         // the under-relaxation factor
  double coarse_central;     // the fraction of central differences on the coarse levels
  double correction_weight;  // multiplies each coarse-grid correction
  double stagnation_damping; // a rate, over the flow's speed by its length; see fas_configure
  int turbulence_steps;      // of a RANS model, after each cycle
  bool uses_coarse_levels;
  bool solves_pressure; // whether every step solves for the pressure correction, or only smooths it
  bool is_porous;       // whether the step of fas/porous.h replaces the FAS cycle
} CycleSettings;

typedef struct {
  Flow *flow;
  Workspace *workspace; // lends SCRATCH_FIELD
  SolverTuning tuning;
  CoarseGrids grids;
  PressureSolver pressure;
  int count;       // of the levels that carry the flow; coarser ones serve only the linear solvers
  Simplec *levels; // finest first
  ScalarFas scalar_fas;
  ViscousLevels viscous; // only with a variable viscosity
  RansSolver rans;       // only with a RANS model
  Porous porous;         // only if the tuning asks for it
  ZoneLevels zones;
  Field restricted[MAX_LEVELS][AXES]; // each coarse level's velocity as it was restricted

  // Set by fas_configure:
  int bottom; // the coarsest level in use
  double correction_weight;
  bool solves_pressure;
} Fas;

// Takes the memory, and adds SCRATCH_FIELD to the workspace. Not collective.
Status fas_create(Fas *fas, Flow *flow, Storage *storage, Error *error);

// Gives the coarse levels their geometry and boundary values, and all levels their coefficients.
// Call it once, after flow_start. Collective, and all ranks get the same status.
Status fas_start(Fas *fas, Error *error);

// Assembles the finest level's momentum source, and derives the coarse levels' wall coefficients
// and mass sources from the finest level's. It may be repeated between cycles. Collective.
void fas_update_momentum_coefficients(Fas *fas);

// Renews the coefficients that depend on the solution, for the flow and its buoyant scalars. The
// solver calls it before each cycle and before it measures residuals, with current halos.
// Collective.
void fas_update_coefficients(Fas *fas);

// Call it after steps of `rans`, which overwrite SIMPLEC's work fields.
void fas_reclaim_work_fields(Fas *fas);

// Zeroes the work fields and the coarse levels. Call it after a failed cycle has been undone:
// kernels multiply the values in solids and beyond walls by zero, so a NaN that was left there
// would spoil every later cycle. Collective.
void fas_clear(Fas *fas);

// `damps_buoyancy` limits the corrections by the buoyancy's time scale. Not collective.
void fas_configure(Fas *fas, const CycleSettings *settings, bool damps_buoyancy);

// Adds the term (x_old - x) / tau of an implicit step in pseudo time to the equations. `old` has a
// field for each of the flow's variables. An `inverse_step` of 0 restores the steady equations. Not
// collective.
void fas_set_pseudo_time_step(Fas *fas, const Field *old, double inverse_step);

// A solver for x - nu_dt (lap(x) - wall_coeff x) = rhs, where x is a velocity component. It works
// in the pressure solver's fields, so the finest level must be assembled again. Not collective.
DiffusionSolver fas_diffusion_solver(Fas *fas, int axis, double nu_dt);

// A coarse level with fewer cells between two walls no longer resembles the flow, and its
// corrections do harm.
enum { MIN_CELLS_BETWEEN_WALLS = 6 };
