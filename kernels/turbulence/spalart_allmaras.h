// The model of Spalart & Allmaras (1994), without the trip term f_t2, and with the limit on S~ of
// Allmaras, Johnson & Spalart (2012). For the vorticity Omega and the wall distance d:
//
//   Dnu~/Dt = c_b1 S~ nu~ - c_w1 f_w (nu~ / d)^2
//             + (div((nu + nu~) grad(nu~)) + c_b2 |grad(nu~)|^2) / sigma
//   nu_t = nu~ f_v1,   f_v1 = chi^3 / (chi^3 + c_v1^3),   chi = nu~ / nu
//   S~ = Omega + nu~ f_v2 / (kappa d)^2,   f_v2 = 1 - chi / (1 + chi f_v1)
#pragma once

#include "kernels/turbulence/transport.h"

#define SA_CB1 0.1355
#define SA_CB2 0.622
#define SA_SIGMA (2. / 3)
#define SA_CW1 (SA_CB1 / (KARMAN * KARMAN) + (1 + SA_CB2) / SA_SIGMA)

INLINE Real sa_fv1(Real chi) {
  const Real cube = chi * chi * chi;
  return cube / (cube + (Real)(7.1 * 7.1 * 7.1));
}

INLINE void sa_viscosity_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const Real working = load(args->values[0], cell);
  store_viscosity(&args->law, cell, working * sa_fv1(working * (Real)(1 / args->law.molecular)));
}

// Returns S~, which is at least a tenth of the vorticity. `added` is its second term.
INLINE Real sa_modified_vorticity(Real vorticity, Real added) {
  const Real c2 = (Real)0.7, c3 = (Real)0.9;
  const bool is_limited = added < -c2 * vorticity;
  const Real divisor = is_limited ? (c3 - 2 * c2) * vorticity - added : 1;
  return vorticity +
         (is_limited ? vorticity * (c2 * c2 * vorticity + c3 * added) / divisor : added);
}

typedef struct {
  Real value, log_slope; // f_w, and d ln(f_w) / d ln(r)
} SaDestruction;

// f_w = g ((1 + c_w3^6) / (g^6 + c_w3^6))^(1/6),   g = r + c_w2 (r^6 - r)
INLINE SaDestruction sa_fw(Real r) {
  const Real cw2 = (Real)0.3, fifth = r * r * r * r * r;
  const Real g_over_r = 1 + cw2 * (fifth - 1), g = r * g_over_r, cube = g * g * g;
  const Real fraction = 1 / (cube * cube + 64);
  const SaDestruction fw = {g * (Real)power((double)(65 * fraction), 1. / 6),
                            64 * fraction * (1 + cw2 * (6 * fifth - 1)) / g_over_r};
  return fw;
}

// The destruction is linearised by Newton's method, with r = min(nu~ / (S~ (kappa d)^2), 10).
INLINE void sa_terms_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const Real molecular = (Real)args->law.molecular, working = load(args->values[0], cell);
  const Real distance = wall_distance_of(args, cell), rate = working / (distance * distance);
  const Real chi = working / molecular, scaled_rate = rate * (Real)(1 / (KARMAN * KARMAN));
  const Real modified = sa_modified_vorticity(load_single(args->law.strain_rate, cell),
                                              scaled_rate * (1 - chi / (1 + chi * sa_fv1(chi))));
  const SaDestruction fw = sa_fw(scaled_rate / larger(modified, (Real)0.1 * scaled_rate));
  const Real decay = (Real)SA_CW1 * fw.value * rate, implicit = (1 + fw.log_slope) * decay;
  const Real source = ((Real)SA_CB1 * modified + implicit) * working +
                      (Real)(SA_CB2 / SA_SIGMA) * gradient_product(args, 0, 0, cell);
  store_terms(args, cell, (molecular + working) * (Real)(1 / SA_SIGMA), source, decay + implicit);
}

// nu~ = kappa u_tau d holds down to the wall.
INLINE void sa_wall_values_cell(const RansFields *args, Cell place, int variant) {
  (void)variant;
  const WallCellView wall = wall_cell_of(args, place);
  if (!wall.is_inside) return;
  store(args->values[0], wall.cell,
        (Real)(KARMAN * wall.state.velocity_scale * (wall.distance + wall.state.origin)));
}
