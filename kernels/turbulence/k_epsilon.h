// The realizable k-epsilon model of Shih, Liou, Shabbir, Yang & Zhu (1995):
//
//   Dk/Dt   = nu_t S^2 - eps + div((nu + nu_t) grad(k))
//   Deps/Dt = C1 S eps - C2 eps^2 / (k + sqrt(nu eps)) + div((nu + nu_t / sigma_eps) grad(eps))
//   nu_t = C_mu k^2 / eps,   C_mu = 1 / (A0 + As U* k / eps)
//   C1 = max(0.43, eta / (eta + 5)),   eta = S k / eps
//
// It does not hold where viscosity damps the eddies. There, below Re_d = sqrt(k) d / nu = 250, the
// model of Wolfshtein (1969) takes over, with the constants of Chen & Patel (1988):
//
//   nu_t = 0.09 sqrt(k) l(70),   eps = k^(3/2) / l(2 c_l)
//   l(A) = c_l d (1 - exp(-Re_d / A)),   c_l = kappa / 0.09^(3/4)
//
// The two layers are blended as by Jongen (1998). On a rough wall, d counts from the shifted origin
// of the law of the wall (Durbin, Medic, Seo, Eaton & Song 2001).
#pragma once

#include "kernels/turbulence/transport.h"
#include "kernels/viscous/kinematics.h"

enum { KE_K, KE_EPSILON };

#define KE_C_MU (ROOT_OF_C_MU * ROOT_OF_C_MU)
#define KE_A0 4.0
#define KE_C2 1.9
#define KE_SIGMA_EPSILON 1.2
#define KE_LENGTH_FACTOR (KARMAN / 0.16431676725154984) // c_l

// Returns Wolfshtein's length l(A).
INLINE double ke_inner_length(double distance, double reynolds, double damping) {
  return -KE_LENGTH_FACTOR * distance * exponential_minus_one(-reynolds / damping);
}

// Returns eps / k of the inner layer.
INLINE double ke_inner_rate(double k, double distance, double viscosity) {
  const double speed = sqrt(k);
  return speed / ke_inner_length(distance, speed * distance / viscosity, 2 * KE_LENGTH_FACTOR);
}

typedef struct {
  Real k, epsilon, distance, strain_rate;
  Real reynolds; // Re_d
  Real odds;     // the weight of the inner layer, over that of the outer
} KeCell;

// Returns the origin's shift, for the friction velocity C_mu^(1/4) sqrt(k).
INLINE Real ke_origin(const RansFields *args, Real k, Cell cell) {
  const double wall_unit = args->law.molecular / sqrt(ROOT_OF_C_MU * (double)k);
  const double roughness = load_single(args->law.layer.roughness, cell);
  return (Real)(wall_unit * spalding(roughness_shift(roughness / wall_unit)).y_plus);
}

// The outer layer's weight is (1 + tanh((Re_d - 250) / A)) / 2, which rises from 0.01 to 0.99
// between 200 and 300.
INLINE KeCell ke_cell_of(const RansFields *args, Cell cell) {
  const Real k = load(args->values[KE_K], cell),
             distance = wall_distance_of(args, cell) + ke_origin(args, k, cell);
  const Real reynolds = square_root(k) * distance * (Real)(1 / args->law.molecular);
  const Real exponent = clamped((250 - reynolds) * (Real)(4.6 / 50), 30);
  const KeCell own = {k,        load(args->values[KE_EPSILON], cell),
                      distance, load_single(args->law.strain_rate, cell),
                      reynolds, (Real)exponential((double)exponent)};
  return own;
}

INLINE Real ke_blend(KeCell own, Real inner, Real outer) {
  return (own.odds * inner + outer) / (own.odds + 1);
}

// Returns c = cos(acos(x) / 3), by iteration of (2 c - 1)^2 (c + 1) = 1 + x, to about 1e-5.
INLINE Real cosine_of_third(Real x) {
  Real cosine = (Real)0.8660254037844386;
  UNROLLED for (int n = 0; n < 4; n++) cosine = HALF + HALF * square_root((1 + x) / (1 + cosine));
  return cosine;
}

// Returns As U*, with the wall layer's correction to the strain rate:
//
//   U* = sqrt(S:S + Omega:Omega),   As = sqrt(6) cos(acos(sqrt(6) W) / 3)
//   W = trace(S^3) / (S:S)^(3/2)
INLINE Real ke_deformation(const RansFields *args, KeCell own, Cell cell) {
  const Gradient gradient = fluid_gradient(args->fluid_velocity, &args->viscosities, cell);
  const Real strain = gradient_invariant(&gradient, 1), spin = gradient_invariant(&gradient, -1);
  const Real inverse = 1 / (strain > 0 ? strain : 1);
  Real unit[AXES][AXES], trace = 0; // 2 S_ij / sqrt(2 S:S)
  FOR_EACH_AXIS(i) {
    FOR_EACH_AXIS(j) unit[i][j] = inverse * (gradient.of[i][j] + gradient.of[j][i]);
  }
  FOR_EACH_AXIS(i) {
    FOR_EACH_AXIS(j) {
      FOR_EACH_AXIS(m) trace += unit[i][j] * unit[j][m] * unit[m][i];
    }
  }
  const Real correction = strain > 0 ? own.strain_rate * inverse : 1;
  return cosine_of_third(clamped((Real)0.8660254037844386 * trace, 1)) * correction *
         square_root(3 * (strain * strain + spin * spin));
}

INLINE void ke_viscosity_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const KeCell own = ke_cell_of(args, cell);
  const Real outer = own.k / ((Real)KE_A0 * own.epsilon / own.k + ke_deformation(args, own, cell));
  const Real length = (Real)ke_inner_length((double)own.distance, (double)own.reynolds, 70);
  store_viscosity(&args->law, cell,
                  ke_blend(own, (Real)KE_C_MU * square_root(own.k) * length, outer));
}

INLINE Real ke_inner_rate_of(const RansFields *args, KeCell own) {
  return (Real)ke_inner_rate((double)own.k, (double)own.distance, args->law.molecular);
}

// The dissipation is linearised as k^(3/2), which it is for a fixed length of the eddies.
INLINE void ke_k_terms_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const KeCell own = ke_cell_of(args, cell);
  const Real eddy = load(args->law.eddy, cell);
  const Real rate = ke_blend(own, ke_inner_rate_of(args, own), own.epsilon / own.k);
  store_terms(args, cell, (Real)args->law.molecular + eddy,
              eddy * own.strain_rate * own.strain_rate + HALF * rate * own.k, (Real)1.5 * rate);
}

// The inner layer holds eps with at most this multiple of its own rate eps / k.
#define KE_FIRMEST_HOLD 1000

// The destruction is linearised as eps^(3/2). The inner layer draws eps to its own value.
INLINE void ke_epsilon_terms_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const KeCell own = ke_cell_of(args, cell);
  const Real molecular = (Real)args->law.molecular, strained = own.strain_rate * own.k;
  const Real c1 = larger((Real)0.43, strained / (strained + 5 * own.epsilon));
  const Real decay = (Real)KE_C2 * own.epsilon / (own.k + square_root(molecular * own.epsilon));
  const Real inner = ke_inner_rate_of(args, own), hold = smaller(own.odds, KE_FIRMEST_HOLD) * inner;
  store_terms(args, cell, molecular + load(args->law.eddy, cell) * (Real)(1 / KE_SIGMA_EPSILON),
              (c1 * own.strain_rate + HALF * decay) * own.epsilon + hold * inner * own.k,
              (Real)1.5 * decay + hold);
}

// The buoyant production G adds 1.44 max(G, 0) eps / k (Rodi 1987).
INLINE void ke_epsilon_buoyancy_cell(const RansFields *args, Cell cell, int variant) {
  (void)variant;
  const Real loss = load(args->law.eddy, cell) * (Real)load_single(args->stratification, cell);
  const Real rate = load(args->values[KE_EPSILON], cell) / load(args->values[KE_K], cell);
  add_sources(args, cell, (Real)1.44 * larger(-loss, 0) * rate, 0);
}

// The wall layer has the inner layer's eps / k, as at its edge.
INLINE double ke_edge_rate(const RansFields *args, const WallCellView *wall) {
  return ke_inner_rate((double)load(args->values[KE_K], wall->cell),
                       wall->thickness + wall->state.origin, args->law.molecular);
}

// Inside the layer eps follows the tangent of 1 / d, so that the cells outside see the right slope.
INLINE void ke_wall_values_cell(const RansFields *args, Cell place, int variant) {
  (void)variant;
  const WallCellView wall = wall_cell_of(args, place);
  if (!wall.is_inside) return;
  const double below_edge = (wall.thickness - wall.distance) / (wall.thickness + wall.state.origin);
  store(args->values[KE_EPSILON], wall.cell,
        (Real)(ke_edge_rate(args, &wall) * (1 + below_edge)) * load(args->values[KE_K], wall.cell));
}

// No k crosses the wall, and all of the layer has the sources of its edge.
INLINE void ke_wall_sources_cell(const RansFields *args, Cell place, int variant) {
  (void)variant;
  const WallCellView wall = wall_cell_of(args, place);
  if (!wall.is_inside) return;
  const double shear = wall.state.shear_rate, rate = ke_edge_rate(args, &wall);
  const double dissipation = rate * (double)load(args->values[KE_K], wall.cell);
  store_sources(args, wall.cell,
                (Real)(wall.state.eddy_viscosity * shear * shear + 0.5 * dissipation),
                (Real)(1.5 * rate));
}
