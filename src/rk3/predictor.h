// The explicit momentum predictor and the immersed-boundary (IB) forcing: steps 2 and 4 of the
// algorithm in rk3_step.c, whose symbols are used here. Neither function is collective.
#pragma once

#include "flow/flow.h"

typedef struct {
  double gamma_dt, zeta_dt, tau;
  double viscosity;           // in F; 0 leaves diffusion out
  double pressure_offset;     // p* = p + pressure_offset dp/dt
  Field pressure_rate;        // dp/dt
  const Field *previous_rate; // F(u_k-1); it is read unless zeta_dt is 0
  bool stores_rate;           // whether F(u_k) then replaces it
  bool is_increment;          // whether the result is du, and not u_k + du
  const Field *predicted;     // takes the result
} PredictorJob;

// Also sets the flow's pressure beyond the outlets, and the force of the eddy stress.
void predictor_run(Flow *flow, const PredictorJob *job);

// What the IB forcing leaves in the predictor's result.
typedef enum {
  PREDICTED_VELOCITY,  // u*
  PREDICTED_INCREMENT, // u* - u_k, from du
  PREDICTED_RHS,       // the right-hand side of implicit diffusion
} PredictedKind;

// Applies the open fractions and the implicit wall friction, and sets the Dirichlet faces. `nu_dt`
// is nu tau.
void predictor_apply_ib_forcing(const Flow *flow, const Field predicted[AXES], PredictedKind kind,
                                double nu_dt);
