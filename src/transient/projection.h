// Takes the divergence out of a velocity. All but the first function are collective.
//
// V-cycles in single precision are the quick way, and nearly always suffice. Where they stall, at
// their rounding error or on a hard grid, conjugate gradients in the flow's precision finish the
// job.
#pragma once

#include "flow/flow.h"
#include "multigrid/pressure.h"

typedef struct {
  const Flow *flow;
  PressureSolver mg, pcg_solver;
  Field pressure_rate;
  Exchange *high_faces[AXES]; // of each component: all of the halo that a divergence needs
  double left_by_a_cycle;     // of a smooth error, or 0 without obstacles
  int64_t cycles;             // so far
} Projection;

Status projection_create(Projection *projection, Flow *flow, const Hierarchy *hierarchy,
                         const IBHierarchy *ib_levels, Field pressure_rate, Storage *storage,
                         Error *error);

// Once the blockage is known.
Status projection_start(Projection *projection, Error *error);

typedef struct {
  const Field *from, *to; // the velocity, and where it goes; they may be the same
  const Field *scratch;   // three fields, finite beyond walls, which may be `from` but not `to`
  double shift[AXES];     // is added to the velocity
  const PressureUpdate *update; // or NULL, to leave the flow's pressure alone
  double rotational;            // the potential that the pressure gets is less this times div(from)
  double target;                // for the largest divergence
  bool is_change;               // whether it is not a flow but a change of one, which has no supply
  const Field *pressure;        // takes the update, if not the flow's
  bool has_mass_source_rate;    // whether it is a change, and the flow's supply holds that of the
                                // supply
} ProjectionJob;

// Needs no halo of `from`, and renews that of `to`, with the outlets' ghosts if that is the flow's
// own, but not the pressure's. Returns the largest divergence that is left: above the target if
// that cannot be reached, and if it is below, only as exact as single precision. If it is not
// finite, the velocity and the pressure have been left as they were.
double projection_run(Projection *projection, const ProjectionJob *job);

// The parts of a projection, for a potential in single precision. The first takes the divergence of
// the job's `from`. The second also adds `shift`, and ignores apertures.
void projection_find_defect(const Projection *projection, const ProjectionJob *job, Field defect);
void projection_subtract_gradient(const Projection *projection, Field potential,
                                  const double shift[AXES], const Field vector[AXES]);
void projection_add_to_pressure(const Projection *projection, Field potential, double scale,
                                const PressureUpdate *update);

// Goes on by conjugate gradients, after projection_run, and returns the true largest divergence.
double projection_refine(Projection *projection, const ProjectionJob *job);
