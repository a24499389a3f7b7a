// Advances the variables of a RANS model by implicit steps, on the finest level alone. The residual
// r has limited convection. The correction x comes from the upwind operator, by one V-cycle in
// single precision (kernels/scalar/linear_system.h):
//
//   x / tau + u . grad(x) - div(diffusivity grad(x)) + sink x = r(phi)
//
// Functions are collective unless they say otherwise.
#pragma once

#include "multigrid/scalar_mg.h"
#include "turbulence/rans.h"

typedef struct {
  const Rans *rans;
  RansTerms terms;
  ScalarLevels levels; // of the variable that is being solved for
  const LinearFields *work;
  Field flux[MAX_LEVELS][AXES]; // in single precision
} RansSolver;

// The single-precision fields of one level. They carry nothing from the last step in one velocity
// to the first in the next, so another solver may use them in between.
typedef struct {
  Field flux[AXES], conductance[AXES];
  RansTerms terms; // a coarse level needs no diffusivity
} RansLevelFields;

// `work` is single-precision fields on every level, which the solver may overwrite at any time. It
// needs zeros in their ghost cells. The first `lent_count` levels use the fields of `lent`, whose
// conductances must be zero beyond the box's faces. Not collective.
void rans_solver_create(RansSolver *solver, const Rans *rans, const Hierarchy *hierarchy,
                        const LinearFields *work, const RansLevelFields *lent, int lent_count);

// Call it once the halos of the apertures are current.
void rans_solver_start(const RansSolver *solver);

typedef struct {
  double inverse_time; // 1 / tau
  double weight;       // multiplies the correction
} RansDamping;

// Gives the solver the velocity that the viscosity was last given.
void rans_solver_set_velocity(const RansSolver *solver);

// One step for each variable. The viscosity at the cell centres must be current.
void rans_solver_step(const RansSolver *solver, RansDamping damping);
