// The projection of a velocity onto a divergence-free one (Chorin, Math. Comp. 22, 1968):
//
//   div(a grad(phi)) = div(u*),   u = u* - a grad(phi),   where a is a face's open fraction.
//
// In a slit or a stiff zone, a is the mobility of slit_mobility.h or zones/implicit_drag.h.
//
// Multigrid V-cycles in single precision nearly always suffice. A tight target takes several passes
// of them, each from the divergence that the last has left. Where they stall, preconditioned
// conjugate gradients (PCG) in the flow's precision take over. Where a direct solve replaces the
// whole cycle, it counts as one, and each is a pass. All functions but projection_create are
// collective.
#pragma once

#include "flow/flow.h"
#include "multigrid/coarse_grids.h"
#include "multigrid/pressure.h"
#include "viscous/viscous_solver.h"

typedef struct {
  Flow *flow;
  Workspace *workspace;
  PressureSolver mg; // borrow SCRATCH_MULTIGRID to use it
  PressureSolver pcg_solver;
  Field pressure_rate;
  Exchange *high_faces[AXES]; // of each component: the only halo layer that a divergence reads
  double convergence_factor;  // of a V-cycle on a smooth error; 0 without an immersed boundary
  int64_t cycles;             // so far
  // Of the latest projection: its loan of SCRATCH_MULTIGRID, or 0 if its potential is not whole
  // there, and the residual of its first cycle.
  int64_t potential_loan;
  double first_residual;
} Projection;

// The work fields of `mg` become the workspace's SCRATCH_MULTIGRID.
Status projection_create(Projection *projection, Flow *flow, const CoarseGrids *grids,
                         Field pressure_rate, Storage *storage, Error *error);

// Tunes the multigrid. Call it once after coarse_grids_start.
Status projection_start(Projection *projection, Error *error);

// Renews the coarse levels after the finest level's conductance has changed.
void projection_renew(Projection *projection);

typedef struct {
  const Field *from, *to; // u* and u, which may be the same fields
  const Field *scratch;   // three finite fields, which may be `from` but not `to`
  double shift[AXES];     // a uniform velocity that is added to u
  double target;          // for the largest |div(u)|
  double guess;           // phi is expected to be this multiple of the latest projection's; or 0
  const PressureUpdate *update; // or NULL, to leave the pressure unchanged
  const Field *pressure;        // that is updated, or NULL for the flow's
  double rotational;            // the pressure update uses phi - rotational div(u*)
  const ViscousSolver *viscous; // or NULL; it gives that term for a variable viscosity
  bool is_increment;            // whether u* is a change of the velocity, which has no mass source
  bool has_mass_source_rate;    // whether the flow's mass source holds that of the increment
} ProjectionJob;

// Returns the largest divergence that is left. It is above the target if that cannot be reached,
// and otherwise only as exact as single precision. If it is not finite, the velocity and the
// pressure are unchanged.
//
// It needs no halo of `from`. It fills the halo of `to`, and the outlets' ghost cells if `to` is
// the flow's velocity, but not the halo of the pressure.
double projection_run(Projection *projection, const ProjectionJob *job);

// Runs one cycle whatever the target, and returns a scale for further targets: the divergence that
// is left or, after a direct solve, that a V-cycle would have left.
double projection_run_once(Projection *projection, const ProjectionJob *job);

// Continues either of these by PCG, and returns the true largest divergence.
double projection_refine(Projection *projection, const ProjectionJob *job);

// The parts of a projection, for a potential in single precision:

// divergence = div(job->from), less the mass source
void projection_find_divergence(const Projection *projection, const ProjectionJob *job,
                                Field divergence);

// vector += shift - grad(potential), without the open fractions
void projection_subtract_gradient(const Projection *projection, Field potential,
                                  const double shift[AXES], const Field vector[AXES]);

// Updates the flow's pressure with phi = scale potential.
void projection_add_to_pressure(Projection *projection, Field potential, double scale,
                                const PressureUpdate *update);
