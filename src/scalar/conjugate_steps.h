// The steps of both solvers for a scalar that solids conduct. All are collective, and `fluid` is as
// in scalar/conjugate.h.
#pragma once

#include "scalar/conjugate.h"

// Refuses a steady case in which no value reaches a body that is heated, or that the fluid touches.
// All ranks get the same status.
Status conjugate_check_levels(const Conjugate *conjugate, int regions, Error *error);

// Synchronises, and adds what the solids give to the source of the fluid's steady equation.
void conjugate_add_fluid_source(const Conjugate *conjugate, Field fluid, Field source);

// The steady equations, linearised.
typedef struct {
  Field fluid;
  Field residual; // single: the fluid's, with the present source of conjugate_add_fluid_source
  const ScalarLevels *levels;
  const Field (*velocity)[AXES];
  double damping; // 1 / the time step that damps the fluid's correction
} SteadyConjugate;

// Corrects both media for `weight` times their residuals, and synchronises.
void conjugate_correct(Conjugate *conjugate, const SteadyConjugate *steady, double weight);

// An estimate of the largest error in either medium.
double conjugate_error(Conjugate *conjugate, const SteadyConjugate *steady);

// One stage of rk3/scalar_rk3.h. The solids and the links take it by backward Euler, so that
// neither rings, however well it conducts.
typedef struct {
  int number;
  double kappa, gamma_dt;
  double theta;      // of the fluid's diffusion
  double eddy_nu_dt; // as in ScalarMg
  double reduction;  // of the error
  double magnitude;  // of the values
  const ScalarLevels *levels;
} ConjugateStage;

// Takes the solids' explicit terms. Call it before the formulas move on to the stage's end.
void conjugate_begin_stage(const Conjugate *conjugate, const ConjugateStage *stage);

// Adds the shifts' part of the fluid's explicit diffusion.
void conjugate_add_explicit_shifts(const Conjugate *conjugate, Field fluid, double nu_dt,
                                   Field rhs);

// Solves for `fluid`, which holds a guess, and the solids; and synchronises. `rhs` has the fluid's
// explicit terms. Returns false if the residual is not finite.
bool conjugate_end_stage(Conjugate *conjugate, const ConjugateStage *stage, Field rhs, Field fluid);
