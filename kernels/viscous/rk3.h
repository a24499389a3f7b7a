// A Runge-Kutta stage of the cut-cell form of momentum, whose symbols are those of momentum.h:
//
//   (m + tau K - tau L) dv = a b,   u* = u + a dv
//   a b = tau r(v) + zeta dt (F(v of the previous stage) - F(v))
//
// F is the explicit part of r: convection, the forces and, unless it is implicit, the viscous
// stress. L is div(nu grad) if that stress is implicit, and else zero. So a steady state has r = 0.
//
// The inertia m is the aperture, but at least LEAST_INERTIA. A small face then allows the step of a
// whole one, and momentum is still conserved.
#pragma once

#include "kernels/viscous/momentum.h"

#define LEAST_INERTIA 0.5

typedef struct {
  CutMomentum equation; // without the walls' velocities
  Field pressure_rate;  // in single precision
  Field earlier;        // F of the stage before; where `before` is 0, pass any finite field
  Field kept;           // takes this stage's F; where no stage follows, pass `impulse`
  Field impulse;        // takes b
  double before, span;  // zeta dt and tau
  double lead;          // the pressure is p + lead dp/dt
  double stress_in_rate, stress_in_residual; // 1 if F, or r, has the viscous stress; else 0
} CutPredict;

INLINE void cut_predict_cell(const CutPredict *args, Cell cell, int variant) {
  const CutMomentum *equation = &args->equation;
  const int axis = variant_axis(variant);
  const CutTransport transport = cut_transport(equation, axis, cell, variant_scheme(variant));
  const Real aperture = free_aperture(equation, axis, cell);
  const Real force = (Real)equation->common.force[axis] + load(equation->common.source[axis], cell);
  const Real stress = transport.rate - transport.convection;
  const Real rate = transport.convection + (Real)args->stress_in_rate * stress + aperture * force;
  const Real rate_drop =
      load_single(args->pressure_rate, below(cell, axis)) - load_single(args->pressure_rate, cell);
  const Real residual =
      cut_residual(equation, axis, cell,
                   transport.convection + (Real)args->stress_in_residual * stress) +
      aperture * (Real)args->lead * rate_drop * metric(INV_GAP, cell, axis);
  const Real change =
      (Real)args->span * residual + (Real)args->before * (load(args->earlier, cell) - rate);
  store(args->kept, cell, rate);
  store(args->impulse, cell, (aperture > 0 ? change : 0) / (aperture > 0 ? aperture : 1));
}

// This is the equation for dv of one component, on any level.
typedef struct {
  Field aperture, wall_coeff;    // single
  Field viscosity[AXES];         // single; on the faces of the component's control volumes
  Field solution, rhs, residual; // single; the solution is dv
  Field impulse, flux;           // b, and the field that a dv is added to
  double span, molecular, least_inertia;
} CutSystem;

INLINE Real system_aperture(const CutSystem *args, Cell cell, int axis) {
  return metric(FREE, cell, axis) * (Real)load_single(args->aperture, cell);
}

// m + tau K, which is not zero on closed faces either
INLINE Real held_coeff(const CutSystem *args, Cell cell, Real aperture) {
  return (aperture > 0 ? larger(aperture, (Real)args->least_inertia) : 1) +
         (Real)(args->span * args->molecular) * (Real)load_single(args->wall_coeff, cell);
}

// flux = weight flux + a dv, for L = 0
typedef struct {
  CutSystem system;
  double weight;
} CutUpdate;

INLINE void cut_explicit_update_cell(const CutUpdate *args, Cell cell, int variant) {
  const CutSystem *system = &args->system;
  const Real aperture = system_aperture(system, cell, variant_axis(variant));
  const Real change = aperture * load(system->impulse, cell) / held_coeff(system, cell, aperture);
  store(system->flux, cell, (Real)args->weight * load(system->flux, cell) + aperture * change);
}

INLINE void cut_implicit_rhs_cell(const CutSystem *args, Cell cell, int variant) {
  const Real aperture = system_aperture(args, cell, variant_axis(variant));
  store_single(args->rhs, cell, (float)(aperture * load(args->impulse, cell)));
}

INLINE void cut_implicit_update_cell(const CutSystem *args, Cell cell, int variant) {
  const Real aperture = system_aperture(args, cell, variant_axis(variant));
  store(args->flux, cell,
        load(args->flux, cell) + aperture * (Real)load_single(args->solution, cell));
}

INLINE Real viscous_coeff(Field viscosity, int component, Cell cell, int axis, int side) {
  const Cell face = moved(cell, axis, side);
  return (Real)load_single(viscosity, face) * inverse_distance(component, face, axis) *
         inverse_extent(component, cell, axis);
}

typedef struct {
  Real diagonal, residual;
  bool is_free;
} CutRow;

INLINE CutRow cut_row(const CutSystem *args, Cell cell, int component) {
  const Real aperture = system_aperture(args, cell, component);
  const Real own = load(args->solution, cell), held = held_coeff(args, cell, aperture);
  Real a_nb = 0, diffusion = 0;
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) {
      const Real coeff = viscous_coeff(args->viscosity[axis], component, cell, axis, side);
      a_nb += coeff;
      diffusion += coeff * (load(args->solution, moved(cell, axis, outward(side))) - own);
    }
  }
  const CutRow row = {held + (Real)args->span * a_nb,
                      load(args->rhs, cell) - held * own + (Real)args->span * diffusion,
                      aperture > 0};
  return row;
}

INLINE void cut_system_residual_cell(const CutSystem *args, Cell cell, int variant) {
  const CutRow row = cut_row(args, cell, variant_axis(variant));
  store(args->residual, cell, row.is_free ? row.residual : 0);
}

// This is a half-sweep of red-black Gauss-Seidel.
INLINE void cut_system_relax_cell(const CutSystem *args, Cell cell, int variant) {
  const CutRow row = cut_row(args, cell, variant_axis(variant));
  const Real relaxed = load(args->solution, cell) + row.residual / row.diagonal;
  store(args->solution, cell, row.is_free ? relaxed : 0);
}

// to = kept to - weight nu divergence, which is the viscous part of a pressure correction
typedef struct {
  Field to, divergence, viscosity; // all single
  double kept, weight;
} ViscousPressure;

INLINE void viscous_pressure_cell(const ViscousPressure *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell,
        (Real)args->kept * load(args->to, cell) -
            (Real)args->weight * load(args->viscosity, cell) * load(args->divergence, cell));
}

typedef struct {
  Field velocity[AXES], aperture[AXES];
  Viscosities viscosities;
  double convection_weight, viscous_weight;
} CutRates;

// With the largest D = 2 sum(a_nb) / m of a cell's faces, which bounds the rates of viscous decay,
// the maxima are those of:
//
//   CUT_RATE_VISCOUS    D
//   CUT_RATE_EXPLICIT   convection_weight sum(|u| / h) + viscous_weight D
//   CUT_VISCOSITY       the viscosity
enum { CUT_RATE_VISCOUS, CUT_RATE_EXPLICIT, CUT_VISCOSITY, CUT_MAXIMA };

INLINE void cut_rates_cell(const CutRates *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  Real convection = 0, decay = 0;
  FOR_EACH_AXIS(component) {
    const Field velocity = args->velocity[component];
    const Real inverse = metric(INV_WIDTH, cell, component);
    convection +=
        HALF * inverse *
        (magnitude(load(velocity, cell)) + magnitude(load(velocity, above(cell, component))));
    Real a_nb = 0;
    FOR_EACH_AXIS(axis) {
      UNROLLED for (int side = 0; side < SIDES; side++) a_nb +=
          viscous_coeff(args->viscosities.faces[component][axis], component, cell, axis, side);
    }
    const Real aperture = load_single(args->aperture[component], cell);
    decay = larger(decay, 2 * metric(FREE, cell, component) * a_nb /
                              larger(aperture, (Real)LEAST_INERTIA));
  }
  terms->maxima[CUT_RATE_VISCOUS] = decay;
  terms->maxima[CUT_RATE_EXPLICIT] =
      (Real)args->convection_weight * convection + (Real)args->viscous_weight * decay;
  terms->maxima[CUT_VISCOSITY] = load_single(args->viscosities.centres, cell);
}
