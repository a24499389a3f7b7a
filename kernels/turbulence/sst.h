// Menter's shear-stress transport model, as in Menter, Kuntz & Langtry (2003):
//
//   Dk/Dt     = P - beta* k omega + div((nu + sigma_k nu_t) grad(k))
//   Domega/Dt = gamma P / nu_t - beta omega^2 + div((nu + sigma_omega nu_t) grad(omega))
//               + (1 - F1) CD
//   nu_t = a1 k / max(a1 omega, S F2),   P = min(nu_t S^2, 10 beta* k omega)
//   CD = 2 sigma_omega2 grad(k) . grad(omega) / omega
//
// F1 blends each constant between its inner and its outer value.
#pragma once

#include "kernels/turbulence/transport.h"

enum { SST_K, SST_OMEGA };

#define SST_BETA_STAR 0.09
#define SST_A1 0.31
#define SST_INNER_BETA 0.075
#define SST_OUTER_SIGMA_OMEGA 0.856

typedef struct {
  Real k, omega, distance, strain_rate;
  Real turbulent_ratio, viscous_ratio; // sqrt(k) / (beta* omega d) and 500 nu / (omega d^2)
} SstCell;

INLINE SstCell sst_cell_of(const RansFields *args, Cell cell) {
  const Real k = load(args->values[SST_K], cell), omega = load(args->values[SST_OMEGA], cell);
  const Real distance = wall_distance_of(args, cell), inverse = 1 / (omega * distance * distance);
  const SstCell own = {k,
                       omega,
                       distance,
                       load_single(args->law.strain_rate, cell),
                       square_root(k) * distance * inverse * (Real)(1 / SST_BETA_STAR),
                       (Real)(500 * args->law.molecular) * inverse};
  return own;
}

// F2 = tanh(max(2 turbulent_ratio, viscous_ratio)^2)
INLINE void sst_viscosity_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const SstCell own = sst_cell_of(args, cell);
  const Real ratio = smaller(larger(2 * own.turbulent_ratio, own.viscous_ratio), 10);
  const Real f2 = (Real)hyperbolic_tangent((double)(ratio * ratio));
  store_viscosity(&args->law, cell,
                  own.k / larger(own.omega, own.strain_rate * f2 * (Real)(1 / SST_A1)));
}

INLINE Real sst_cross_diffusion(const RansFields *args, SstCell own, Cell cell) {
  return (Real)(2 * SST_OUTER_SIGMA_OMEGA) * gradient_product(args, SST_K, SST_OMEGA, cell) /
         own.omega;
}

// F1 = tanh(min(max(turbulent_ratio, viscous_ratio), 4 sigma_omega2 k / (CD d^2))^4). The published
// floor on CD only avoids a division by zero, and depends on the units, so we test its sign.
INLINE Real sst_f1(SstCell own, Real cross_diffusion) {
  const Real ratio = smaller(larger(own.turbulent_ratio, own.viscous_ratio), 10);
  const Real numerator = (Real)(4 * SST_OUTER_SIGMA_OMEGA) * own.k;
  const Real denominator = cross_diffusion * own.distance * own.distance;
  const Real least = numerator < ratio * denominator ? numerator / denominator : ratio;
  return (Real)hyperbolic_tangent((double)(least * least * least * least));
}

INLINE Real sst_blend(Real f1, double inner, double outer) {
  return (Real)outer + f1 * (Real)(inner - outer);
}

INLINE Real sst_production(SstCell own, Real eddy) {
  return smaller(eddy * own.strain_rate * own.strain_rate,
                 (Real)(10 * SST_BETA_STAR) * own.k * own.omega);
}

INLINE void sst_k_terms_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const SstCell own = sst_cell_of(args, cell);
  const Real f1 = sst_f1(own, sst_cross_diffusion(args, own, cell));
  const Real eddy = load(args->law.eddy, cell);
  store_terms(args, cell, (Real)args->law.molecular + sst_blend(f1, 0.85, 1) * eddy,
              sst_production(own, eddy), (Real)SST_BETA_STAR * own.omega);
}

// The destruction is linearised by Newton's method. The cross-diffusion enters the sink with
// either sign, and the source makes up for that.
INLINE void sst_omega_terms_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const SstCell own = sst_cell_of(args, cell);
  const Real cross_diffusion = sst_cross_diffusion(args, own, cell);
  const Real f1 = sst_f1(own, cross_diffusion), cross = (1 - f1) * cross_diffusion;
  const Real eddy = load(args->law.eddy, cell);
  const Real production = sst_blend(f1, 5. / 9, 0.44) * sst_production(own, eddy);
  const Real decay = sst_blend(f1, SST_INNER_BETA, 0.0828) * own.omega;
  store_terms(args, cell,
              (Real)args->law.molecular + sst_blend(f1, 0.5, SST_OUTER_SIGMA_OMEGA) * eddy,
              production / (eddy > 0 ? eddy : 1) + decay * own.omega + (cross + magnitude(cross)),
              2 * decay + magnitude(cross) / own.omega);
}

// The buoyant production G adds to epsilon's as the shear's does, but only where it is positive
// (Rodi 1987). For omega = epsilon / (beta* k), that is the source
//
//   ((gamma + 1) max(G, 0) - G) omega / k
INLINE void sst_omega_buoyancy_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const SstCell own = sst_cell_of(args, cell);
  const Real gamma = sst_blend(sst_f1(own, sst_cross_diffusion(args, own, cell)), 5. / 9, 0.44);
  const Real loss = smaller(load(args->law.eddy, cell) * own.omega / own.k, 1) *
                    (Real)load_single(args->stratification, cell);
  add_sources(args, cell, larger(loss, -gamma * loss), 0);
}

// At the edge of the wall layer, omega blends its viscous and its logarithmic solution (Knopp,
// Alrutz & Schwamborn 2006):
//
//   omega_v = 6 nu / (beta d^2),   omega_l = u* / (sqrt(beta*) kappa d),   w = tanh((y+ / 10)^4)
//   omega = w (omega_v + omega_l) + (1 - w) (omega_v^1.2 + omega_l^1.2)^(1 / 1.2)
OUT_OF_LINE double sst_wall_omega(double distance, double scale, double viscosity) {
  const double viscous = 6 * viscosity / (SST_INNER_BETA * distance * distance);
  const double logarithmic = scale / (ROOT_OF_C_MU * KARMAN * distance);
  const double tenth = fmin(0.1 * scale * distance / viscosity, 10.);
  const double weight = hyperbolic_tangent(tenth * tenth * tenth * tenth);
  const double inner = viscous * power(1 + power(logarithmic / viscous, 1.2), 1 / 1.2);
  return inner + weight * (viscous + logarithmic - inner);
}

INLINE double sst_edge_omega(const RansFields *args, const WallCellView *wall) {
  return sst_wall_omega(wall->thickness + wall->state.origin, wall->state.velocity_scale,
                        args->law.molecular);
}

// Inside the layer omega follows its tangent, so that the cells outside see the right slope.
INLINE void sst_wall_values_cell(const RansFields *args, Cell place, int variant) {
  (void)variant;
  const WallCellView wall = wall_cell_of(args, place);
  if (!wall.is_inside) return;
  const double below_edge = (wall.thickness - wall.distance) / (wall.thickness + wall.state.origin);
  store(args->values[SST_OMEGA], wall.cell, (Real)(sst_edge_omega(args, &wall) * (1 + below_edge)));
}

// No k crosses the wall, and all of the layer has the sources of its edge.
INLINE void sst_wall_sources_cell(const RansFields *args, Cell place, int variant) {
  (void)variant;
  const WallCellView wall = wall_cell_of(args, place);
  if (!wall.is_inside) return;
  const double rate = wall.state.shear_rate;
  store_sources(args, wall.cell, (Real)(wall.state.eddy_viscosity * rate * rate),
                (Real)(SST_BETA_STAR * sst_edge_omega(args, &wall)));
}
