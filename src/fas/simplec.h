// SIMPLEC (Van Doormaal & Raithby 1984) on one multigrid level: the smoother of the steady solver.
// simplec_step has the equations. Functions are collective unless they say otherwise.
#pragma once

#include "fas/coarse_head.h"
#include "flow/flow.h"
#include "multigrid/pressure.h"
#include "zones/zone_levels.h"

typedef struct {
  Flow *flow;
  const PressureSolver *pressure;
  int depth; // the level's index in the hierarchy; 0 is the finest
  const Level *level;
  Field variables[FLOW_VARIABLES];
  const Field *scalars; // the scalars' values on this level
  const IBFields *ib;   // or NULL

  // Only with a variable viscosity, for which the level has the cut-cell form of momentum:
  const Viscosities *viscosities;
  Field fluid_velocity[AXES]; // on a coarse level
  const ZoneLevel *frames;    // on a coarse level, whose variables are then relative to them

  // The explicit source that does not depend on the solution. On the finest level it is the
  // prescribed force and the moving walls' shear; on a coarse level it is the FAS source.
  bool has_source;
  Field source[AXES];
  Field force[AXES]; // `source` plus the sources that depend on the solution, such as buoyancy
  CoarseHead head;   // only on a coarse level

  Scheme scheme;
  double central; // the fraction of central differences in a blended scheme
  Damping damping;
  double inverse_step;       // 1 / the step in pseudo time, or 0 for the steady equations
  const Field *old_velocity; // at the start of that step

  SimplecFields work;
  bool is_assembled; // whether `work` holds the result of simplec_assemble for all members above
} Simplec;

// The finest level works on the flow's own fields; coarse levels allocate theirs. `viscosities` may
// be NULL. Not collective.
void simplec_create(Simplec *simplec, Flow *flow, const PressureSolver *pressure,
                    const Field *scalars, const Viscosities *viscosities, int depth);

// Assembles the finest level's `source` from the prescribed force and the walls' velocities. It may
// be repeated.
void simplec_update_source(Simplec *simplec);

// Copies the whole velocity to `work.frozen`. Call it once the level has its boundary values: a
// step copies only the unknowns, which do not include inlets on the high faces of the domain.
void simplec_copy_boundary_velocity(Simplec *simplec);

// Zeroes the work fields and, on a coarse level, the variables and sources too.
void simplec_clear(Simplec *simplec);

// Zeroes only the residual, the correction and the coefficient d.
void simplec_clear_work(Simplec *simplec);

void simplec_set_damping(Simplec *simplec, Damping damping);

// Call after changing the variables, the source or the driving acceleration from outside. It fills
// the ghost cells, and marks the residuals as stale.
void simplec_variables_changed(Simplec *simplec);

// The velocity that the next coarser level gets. In the cut-cell form, it leaves out the motion of
// solids. The velocity's halo must be current.
const Field *simplec_flux(const Simplec *simplec);

// A sweep over the level's unknowns.
Sweep simplec_sweep(const Simplec *simplec, Precision precision);

// Computes the residuals, the coefficient d and a Jacobi estimate of du, unless they are current.
void simplec_assemble(Simplec *simplec);

// Assembles the pressure equation of a fluid at rest on the finest level. The residual and du are
// then the unbalanced force f - grad(p), d is 1, and the defect is div(f - grad(p)). `zeros` is a
// field of zeros in the flow's precision. With porous `zones`, du and d are times their openness.
void simplec_assemble_at_rest(Simplec *simplec, Field zeros, const ZoneLevels *zones);

// How a step solves for its pressure correction.
typedef enum {
  PRESSURE_BY_SWEEPS, // red-black sweeps, which damp only the short waves
  PRESSURE_BY_CYCLE,  // one V-cycle
  PRESSURE_BY_PCG,    // conjugate gradients, preconditioned by a V-cycle
  PRESSURE_IN_PORES,  // the same, with as many iterations as narrow throats need
} PressureMethod;

// With `holds_bulk_velocity`, the step also adjusts the driving acceleration.
void simplec_step(Simplec *simplec, PressureMethod method, bool holds_bulk_velocity);

// Improves du by red-black half-sweeps, once the level is assembled.
void simplec_predict(Simplec *simplec, int half_sweeps);

// The part of a step that follows the prediction. `work` must hold du, d and div(u), with current
// halos.
void simplec_finish_step(Simplec *simplec, PressureMethod method, bool holds_bulk_velocity);

// Sets a coarse level's source so that its residual equals the restricted one in `work.residual`.
void simplec_set_fas_rhs(Simplec *simplec);

// Full multigrid restricts the body force in place of the residual. It passes `force` through
// `work.residual` with these two functions.
void simplec_copy_force_to_residual(Simplec *simplec);
void simplec_set_force_from_residual(Simplec *simplec);
