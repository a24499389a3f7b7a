// One stage of Wray's (1990) low-storage Runge-Kutta scheme, with a projection:
//
//   u* = u + now F(u) + before F(u of the previous stage) - span (grad(p + lead dp/dt) - g)
//   lap(phi) = div(u*),   u = u* - grad(phi) + shift
//
// F is convection, explicit diffusion and the body force, and g is the driving acceleration. `now`
// and `before` are the scheme's weights gamma dt and zeta dt, and `span` is their sum.
#pragma once

#include "base/hash.h"
#include "kernels/momentum/equation.h"
#include "kernels/momentum/totals.h"

typedef struct {
  Momentum equation;
  Field pressure_rate; // in single precision
  Field earlier[AXES]; // F of the stage before; where `before` is 0, pass the velocity
  Field kept[AXES];    // takes this stage's F; where no stage follows, pass `predicted`
  Field predicted[AXES];
  double drive[AXES];
  double own; // the weight of u in u*: 1, or 0 to get the change alone
  double now, before, span, lead;
} StagePredict;

INLINE Real stage_pressure_drop(const StagePredict *args, Cell cell, int axis) {
  const Cell low = below(cell, axis);
  const Real rate_drop =
      load_single(args->pressure_rate, low) - load_single(args->pressure_rate, cell);
  return multiply_add((Real)args->lead, rate_drop,
                      load(args->equation.pressure, low) - load(args->equation.pressure, cell));
}

typedef struct {
  Real rate, velocity;
} Prediction;

INLINE Prediction stage_prediction(const StagePredict *args, Cell cell, int axis, int variant) {
  const Real rate = momentum_rate(&args->equation, axis, cell, variant);
  const Real acceleration = multiply_add(stage_pressure_drop(args, cell, axis),
                                         metric(INV_GAP, cell, axis), (Real)args->drive[axis]);
  const Real change = multiply_add((Real)args->now, rate,
                                   multiply_add((Real)args->before, load(args->earlier[axis], cell),
                                                (Real)args->span * acceleration));
  const Prediction prediction = {
      rate, multiply_add(change, metric(FREE, cell, axis),
                         (Real)args->own * load(args->equation.velocity[axis], cell))};
  return prediction;
}

INLINE void stage_keep(const StagePredict *args, Cell cell, int axis, Prediction prediction) {
  store(args->kept[axis], cell, prediction.rate);
  store(args->predicted[axis], cell, prediction.velocity);
}

// The stores come last, so that the compiler can share loads among the components.
INLINE void stage_predict_cell(const StagePredict *args, Cell cell, int variant) {
  Prediction predictions[AXES];
  FOR_EACH_AXIS(axis) predictions[axis] = stage_prediction(args, cell, axis, variant);
  FOR_EACH_AXIS(axis) stage_keep(args, cell, axis, predictions[axis]);
}

// These kernels run over a list of the faces of one axis that have wall friction or are partly
// open. They turn stage_predict's change du into that of the immersed-boundary equation (see
// IBFields). The friction k = nu_dt wall_coeff is implicit, so that a small face does not limit dt:
//
//   u* = u + aperture (du + k (u_wall - u)) / (1 + aperture k)
typedef struct {
  const int64_t *elements;
  const double *targets;
  Field velocity, predicted;
  Field aperture, wall_coeff; // in single precision
  double own;                 // as in StagePredict
  double nu_dt;               // nu span
} IBForcing;

typedef struct {
  int64_t element;
  Real aperture, friction; // the friction is nu dt wall_coeff
  Real velocity, kept, change, target;
} IBFace;

INLINE IBFace ib_face(const IBForcing *args, Cell entry) {
  IBFace face;
  face.element = args->elements[entry.index];
  face.aperture = load_single_element(args->aperture, face.element);
  face.friction = (Real)args->nu_dt * (Real)load_single_element(args->wall_coeff, face.element);
  face.velocity = load_element(args->velocity, face.element);
  face.kept = (Real)args->own * face.velocity;
  face.change = load_element(args->predicted, face.element) - face.kept;
  face.target = (Real)args->targets[entry.index];
  return face;
}

INLINE void ib_forcing_cell(const IBForcing *args, Cell entry, int variant) {
  (void)variant;
  const IBFace face = ib_face(args, entry);
  const Real change = face.change + face.friction * (face.target - face.velocity);
  store_element(args->predicted, face.element,
                face.kept + face.aperture * change / (1 + face.aperture * face.friction));
}

// With implicit diffusion, this kernel forms the right-hand side of diffusion.h instead.
INLINE void ib_diffusion_rhs_cell(const IBForcing *args, Cell entry, int variant) {
  (void)variant;
  const IBFace face = ib_face(args, entry);
  store_element(args->predicted, face.element,
                face.kept / face.aperture + face.change + face.friction * face.target);
}

typedef struct {
  Field velocity[AXES];
  Field defect; // single, except with FULL_PRECISION
  Field mass_source;
} StageDefect;

INLINE void stage_defect_cell(const StageDefect *args, Cell cell, int variant) {
  const Real value =
      mass_defect(args->velocity, args->mass_source, cell, variant & WITH_MASS_SOURCE);
  if (variant & FULL_PRECISION)
    store(args->defect, cell, value);
  else
    store_single(args->defect, cell, (float)value);
}

// This is the projection's correction. phi is `scale` times the potential.
typedef struct {
  Field potential; // single, except with FULL_PRECISION
  double scale;
  Field from[AXES], to[AXES]; // which may be the same
  double shift[AXES];         // 0 on an axis with walls
  Field aperture[AXES];       // scales the change of the velocity, with WITH_IB
  Field pressure, pressure_rate;
  PressureUpdate update;
  double pressure_shift, rate_shift;
} StageCorrect;

INLINE Real stage_potential(const StageCorrect *args, Cell cell, int variant) {
  return variant & FULL_PRECISION ? load(args->potential, cell)
                                  : (Real)load_single(args->potential, cell);
}

INLINE Real stage_corrected(const StageCorrect *args, Cell cell, int axis, int variant) {
  const Real drop =
      stage_potential(args, below(cell, axis), variant) - stage_potential(args, cell, variant);
  Real change =
      drop * ((Real)args->scale * metric(INV_GAP, cell, axis) * metric(FREE, cell, axis)) +
      (Real)args->shift[axis];
  if (variant & WITH_IB) change *= (Real)load_single(args->aperture[axis], cell);
  return load(args->from[axis], cell) + change;
}

// This kernel corrects the layer that holds the faces of a high outlet, in which only the normal
// velocity is an unknown.
typedef struct {
  StageCorrect correct;
  int axis, variant;
} StageCorrectFace;

INLINE void stage_correct_face_cell(const StageCorrectFace *args, Cell cell, int variant) {
  (void)variant;
  store(args->correct.to[args->axis], cell,
        stage_corrected(&args->correct, cell, args->axis, args->variant));
}

INLINE Real stage_next_pressure(const StageCorrect *args, Cell cell, Real phi, Real shift) {
  const Real change =
      (Real)args->update.p_from_rate * (Real)load_single(args->pressure_rate, cell) +
      (Real)args->update.p_from_potential * phi;
  return load(args->pressure, cell) + (change + shift);
}

INLINE Real stage_next_rate(const StageCorrect *args, Cell cell, Real phi, Real shift) {
  return (Real)args->update.rate_kept * (Real)load_single(args->pressure_rate, cell) +
         (Real)args->update.rate_from_potential * phi + shift;
}

// These are the volume integrals that the pressure and its rate would have after stage_correct, for
// a potential in single precision.
enum { STAGE_SUM_PRESSURE, STAGE_SUM_RATE, STAGE_SUMS };

INLINE void stage_means_cell(const StageCorrect *args, Cell cell, int variant, Terms *terms) {
  const Real volume = control_volume(cell, NO_AXIS),
             phi = (Real)args->scale * stage_potential(args, cell, variant);
  terms->sums[STAGE_SUM_PRESSURE] =
      (double)volume * (double)stage_next_pressure(args, cell, phi, 0);
  terms->sums[STAGE_SUM_RATE] = (double)volume * (double)(float)stage_next_rate(args, cell, phi, 0);
}

INLINE void stage_correct_cell(const StageCorrect *args, Cell cell, int variant) {
  Real velocity[AXES];
  FOR_EACH_AXIS(axis) {
    if (variant & UPDATE_VELOCITY) velocity[axis] = stage_corrected(args, cell, axis, variant);
  }
  if (variant & UPDATE_PRESSURE) {
    const Real phi = (Real)args->scale * stage_potential(args, cell, variant);
    const Real rate = stage_next_rate(args, cell, phi, (Real)args->rate_shift);
    store(args->pressure, cell, stage_next_pressure(args, cell, phi, (Real)args->pressure_shift));
    store_single(args->pressure_rate, cell, (float)rate);
  }
  FOR_EACH_AXIS(axis) {
    if (variant & UPDATE_VELOCITY) store(args->to[axis], cell, velocity[axis]);
  }
}

typedef struct {
  FlowFields flow;
  double convection_weight, diffusion_weight;
} StageRates;

// The sum is the kinetic energy, and the maxima are those of:
//
//   RATE_DIVERGENCE   div(u), which also shows any NaN
//   RATE_CONVECTION   sum(|u| / h)
//   RATE_EXPLICIT     convection_weight sum(|u| / h) + diffusion_weight sum(1 / h^2)
//   RATE_SPEED        any velocity component
enum { RATE_DIVERGENCE, RATE_CONVECTION, RATE_EXPLICIT, RATE_SPEED, RATE_MAXIMA };

INLINE void stage_rates_cell(const StageRates *args, Cell cell, int variant, Terms *terms) {
  Real convection = 0, diffusion = 0, speed = 0;
  FOR_EACH_AXIS(axis) {
    const Real low = magnitude(load(args->flow.velocity[axis], cell));
    const Real high = magnitude(load(args->flow.velocity[axis], above(cell, axis)));
    const Real inverse = metric(INV_WIDTH, cell, axis);
    convection += HALF * (low + high) * inverse;
    diffusion += inverse * inverse;
    speed = larger(speed, low);
  }
  terms->sums[0] = kinetic_energy(&args->flow, cell, variant);
  terms->maxima[RATE_DIVERGENCE] =
      mass_defect(args->flow.velocity, args->flow.mass_source, cell, variant & WITH_MASS_SOURCE);
  terms->maxima[RATE_CONVECTION] = convection;
  terms->maxima[RATE_EXPLICIT] =
      (Real)args->convection_weight * convection + (Real)args->diffusion_weight * diffusion;
  terms->maxima[RATE_SPEED] = speed;
}

// This kernel finds the volume integrals of the divergence times each of three potentials.
typedef struct {
  Field velocity[AXES], mass_source, potentials[AXES];
} DivergenceProducts;

INLINE void stage_divergence_products_cell(const DivergenceProducts *args, Cell cell, int variant,
                                           Terms *terms) {
  const double outflow =
      (double)control_volume(cell, NO_AXIS) *
      (double)mass_defect(args->velocity, args->mass_source, cell, variant & WITH_MASS_SOURCE);
  FOR_EACH_AXIS(axis) terms->sums[axis] = outflow * (double)load(args->potentials[axis], cell);
}

typedef struct {
  Field velocity[AXES];
  Box whole;
  uint64_t seed;
  double amplitude[AXES];
} Noise;

// The noise is uniformly distributed, and depends only on the seed and the global position.
INLINE void noise_cell(const Noise *args, Cell cell, int variant) {
  (void)variant;
  const uint64_t of_cell = hash_join(args->seed, (uint64_t)box_position(args->whole, cell.at));
  FOR_EACH_AXIS(axis) {
    const int32_t drawn = (int32_t)(hash_join(of_cell, (uint64_t)axis) >> 41) - (1 << 22);
    store(args->velocity[axis], cell,
          (Real)drawn * (Real)0x1p-22 * (Real)args->amplitude[axis] * metric(FREE, cell, axis));
  }
}
