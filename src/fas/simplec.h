// SIMPLEC on one level; kernels/momentum/simplec.h has the equations. All but the first function
// are collective.
#pragma once

#include "fas/coarse_head.h"
#include "flow/flow.h"
#include "multigrid/pressure.h"

typedef struct {
  Flow *flow;
  const PressureSolver *pressure;
  int depth; // in the hierarchy
  const Level *level;
  Field variables[FLOW_VARIABLES];
  const IBFields *ib; // or NULL
  bool has_source;
  Field source[AXES];
  const Field *scalars; // their values on this level
  Field force[AXES];    // the source and their buoyancy
  CoarseHead head;      // on a coarse level
  Scheme scheme;
  double central;
  Damping damping;
  double inverse_step;       // of an implicit step in pseudo time, or 0
  const Field *old_velocity; // that it starts from
  SimplecFields work;
  bool is_started; // whether `work` holds simplec_start's result for all of the above
} Simplec;

// The finest level works on the flow's own fields; the others take new ones.
void simplec_create(Simplec *simplec, Flow *flow, const PressureSolver *pressure,
                    const Field *scalars, int depth);

// Call after flow_start, on the finest level.
void simplec_gather_source(Simplec *simplec);

// Call once the level has its boundaries. Steps renew only the unknowns of `work.frozen`, which
// leaves out what enters through the high faces of the box.
void simplec_freeze_inlets(const Simplec *simplec);

// Zeroes all but the finest level's variables and source.
void simplec_clear(Simplec *simplec);

void simplec_set_damping(Simplec *simplec, Damping damping);

// Call after changing the variables, the source or the driving acceleration from outside. It
// renews the halos.
void simplec_changed(Simplec *simplec);

// A sweep over the level's unknowns.
Sweep simplec_sweep(const Simplec *simplec, Precision precision);

// Computes the residuals, unless they are current.
void simplec_start(Simplec *simplec);

// How a step finds its pressure correction. Sweeps damp only the short waves.
typedef enum {
  PRESSURE_BY_SWEEPS,
  PRESSURE_BY_CYCLE,
  PRESSURE_BY_CONJUGATE_GRADIENTS
} PressureMethod;

void simplec_step(Simplec *simplec, PressureMethod method, bool adjusts_drive);

// Sets the source so that the residual becomes what `work.residual` holds.
void simplec_set_fas_rhs(Simplec *simplec);

// The first sets the source so that `force` becomes what `work.residual` holds, and the second puts
// `force` there.
void simplec_adopt_force(Simplec *simplec);
void simplec_offer_force(Simplec *simplec);

// Takes most of the divergence out of the velocity. `scratch` is in the flow's precision.
void simplec_project(Simplec *simplec, Field scratch);

// On the finest level: gives the pressure all that it can balance of the body force, as gravity's
// head, which may dwarf the flow's own forces. Leaves the rest in `work.residual`, and returns its
// largest component. `scratch` is in the flow's precision.
double simplec_balance_force(Simplec *simplec, Field scratch);
