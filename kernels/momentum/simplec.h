// One SIMPLEC step (Van Doormaal & Raithby 1984), in correction form. The residuals r and div(u)
// are those of the case's scheme, in the flow's precision. The corrections need not be exact, so
// they use the upwind operator (deferred correction; Khosla & Rubin 1974) and single precision:
//
//   (a + 1 / d) du - sum(a_nb du_nb) = r,   a = sum(a_nb)
//   1 / d = a (1 / relaxation - 1) + 1 / tau + nu wall_coeff
//   div(d grad(p')) = div(u + du)
//   u += du - d grad(p'),   p += p' - nu div(u + du)
#pragma once

#include "kernels/momentum/equation.h"
#include "kernels/reduction.h"

typedef struct {
  Momentum equation;
  SimplecFields work;
  Damping damping;
} SimplecStart;

typedef struct {
  float residual, a_nb, frozen, is_free, wall_coeff;
} SimplecTerms;

INLINE SimplecTerms simplec_terms(const Momentum *equation, int component, Cell cell, int variant) {
  Real sum = 0;
  FOR_EACH_AXIS(axis) {
    const Real viscosity = (Real)equation->viscosity;
    sum += upwind_coeff(component, equation->velocity, cell, axis, SIDE_LOW, viscosity) +
           upwind_coeff(component, equation->velocity, cell, axis, SIDE_HIGH, viscosity);
  }
  const SimplecTerms terms = {
      (float)momentum_residual(equation, component, cell, variant), (float)sum,
      (float)load(equation->velocity[component], cell),
      (float)momentum_mask(equation, component, cell, variant),
      variant & WITH_IB ? (float)momentum_wall_coeff(equation, component, cell) : 0};
  return terms;
}

// Stores the residual, the coefficient d, and a Jacobi step for du.
INLINE void simplec_keep(const SimplecStart *args, int axis, Cell cell, SimplecTerms terms,
                         int variant) {
  float surplus = terms.a_nb * (float)args->damping.excess + (float)args->damping.inverse_time;
  if (variant & WITH_IB) surplus += terms.wall_coeff;
  store_single(args->work.frozen[axis], cell, terms.frozen);
  store_single(args->work.residual[axis], cell, terms.residual);
  store_single(args->work.change[axis], cell, terms.residual / (terms.a_nb + surplus));
  store_single(args->work.d_coeff[axis], cell, terms.is_free / surplus);
}

// WITH_IB, the sweep includes the layer of a high outlet's faces.
INLINE float simplec_first_defect(const Momentum *equation, Cell cell, int variant) {
  const Real defect =
      mass_defect(equation->velocity, equation->ib.mass_source, cell, (variant & WITH_IB) != 0);
  return !(variant & WITH_IB) || control_volume(cell, NO_AXIS) > 0 ? (float)defect : 0;
}

// The stores come last, so that the compiler can share loads among the components.
INLINE void simplec_start_cell(const SimplecStart *args, Cell cell, int variant) {
  SimplecTerms terms[AXES];
  FOR_EACH_AXIS(axis) terms[axis] = simplec_terms(&args->equation, axis, cell, variant);
  store_single(args->work.defect, cell, simplec_first_defect(&args->equation, cell, variant));
  FOR_EACH_AXIS(axis) simplec_keep(args, axis, cell, terms[axis], variant);
}

// This kernel follows simplec_start in an implicit step in pseudo time: r += (u_old - u) / step. It
// replaces the Jacobi step by a smaller one, which the sweeps make up for.
typedef struct {
  Field velocity[AXES], old_velocity[AXES];
  SimplecFields work;
  Damping damping;
  double inverse_step;
} SimplecInertia;

INLINE void simplec_inertia_cell(const SimplecInertia *args, Cell cell, int variant) {
  (void)variant;
  const float fraction = (float)(args->damping.excess / (1 + args->damping.excess));
  FOR_EACH_AXIS(axis) {
    const float d_coeff = load_single(args->work.d_coeff[axis], cell);
    const Real lag = load(args->old_velocity[axis], cell) - load(args->velocity[axis], cell);
    const float residual = load_single(args->work.residual[axis], cell) +
                           (d_coeff > 0 ? (float)args->inverse_step : 0) * (float)lag;
    store_single(args->work.residual[axis], cell, residual);
    store_single(args->work.change[axis], cell, fraction * d_coeff * residual);
  }
}

typedef struct {
  SimplecFields work;
  Damping damping;
  double viscosity;
} SimplecRelax;

// This is a Gauss-Seidel update of du on the three low faces of a cell, and runs over one colour.
// WITH_IB, d accounts for the wall friction and the prescribed faces.
INLINE void simplec_relax_cell(const SimplecRelax *args, Cell cell, int variant) {
  const SimplecFields *work = &args->work;
  Real change[AXES];
  FOR_EACH_AXIS(component) {
    Real a_nb = 0, off_diagonal = load(work->residual[component], cell);
    FOR_EACH_AXIS(axis) {
      UNROLLED for (int side = 0; side < SIDES; side++) {
        const Real coeff =
            upwind_coeff(component, work->frozen, cell, axis, side, (Real)args->viscosity);
        a_nb += coeff;
        off_diagonal += coeff * load(work->change[component], moved(cell, axis, 2 * side - 1));
      }
    }
    const Real surplus = a_nb * (Real)args->damping.excess + (Real)args->damping.inverse_time;
    const Real d_coeff = variant & WITH_IB ? load(work->d_coeff[component], cell) : 0;
    change[component] = variant & WITH_IB
                            ? d_coeff * off_diagonal / (d_coeff * a_nb + 1)
                            : metric(FREE, cell, component) * off_diagonal / (a_nb + surplus);
  }
  FOR_EACH_AXIS(axis) store(work->change[axis], cell, change[axis]);
}

typedef struct {
  SimplecFields work;
} SimplecDefect;

INLINE void simplec_defect_cell(const SimplecDefect *args, Cell cell, int variant) {
  (void)variant;
  const SimplecFields *work = &args->work;
  store(work->defect, cell, load(work->defect, cell) + divergence(work->change, cell));
}

typedef struct {
  Field velocity[AXES], pressure;
  SimplecFields work;
  double viscosity;
  Field viscosities; // single; it replaces `viscosity` WITH_EDDY_VISCOSITY
} SimplecCorrect;

// The term in nu is the rotational correction of projection methods (Timmermans et al. 1996). Where
// viscosity dominates, it removes the short waves of the pressure's error, which p' alone
// underestimates severalfold.
INLINE void simplec_correct_cell(const SimplecCorrect *args, Cell cell, int variant) {
  const SimplecFields *work = &args->work;
  const Real own = load_single(work->correction, cell);
  FOR_EACH_AXIS(axis) {
    const Real drop = (Real)load_single(work->correction, below(cell, axis)) - own;
    const Real increment =
        (Real)load_single(work->d_coeff[axis], cell) * drop * metric(INV_GAP, cell, axis);
    const Real change = (Real)load_single(work->change[axis], cell) + increment;
    store(args->velocity[axis], cell, load(args->velocity[axis], cell) + change);
  }
  const Real viscosity = variant & WITH_EDDY_VISCOSITY ? (Real)load_single(args->viscosities, cell)
                                                       : (Real)args->viscosity;
  const Real rotational = viscosity * (Real)load_single(work->defect, cell);
  store(args->pressure, cell, load(args->pressure, cell) + (own - rotational));
}

// This kernel finds the volume integrals of u + du and of d. They give the change in the driving
// acceleration that restores the bulk velocity.
typedef struct {
  Field velocity[AXES];
  SimplecFields work;
} SimplecBulk;

enum { BULK_FLOW = 0, BULK_D_COEFF = AXES, BULK_SUMS = 2 * AXES };

INLINE void simplec_bulk_cell(const SimplecBulk *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  FOR_EACH_AXIS(axis) {
    const double volume = control_volume(cell, axis);
    const double change = load_single(args->work.change[axis], cell);
    terms->sums[BULK_FLOW + axis] = volume * ((double)load(args->velocity[axis], cell) + change);
    terms->sums[BULK_D_COEFF + axis] = volume * (double)load_single(args->work.d_coeff[axis], cell);
  }
}

typedef struct {
  SimplecFields work;
  double acceleration[AXES];
} SimplecDrive;

// du += d * (the change in the driving acceleration)
INLINE void simplec_drive_cell(const SimplecDrive *args, Cell cell, int variant) {
  (void)variant;
  FOR_EACH_AXIS(axis) {
    const Real increment = load(args->work.d_coeff[axis], cell) * (Real)args->acceleration[axis];
    store(args->work.change[axis], cell, load(args->work.change[axis], cell) + increment);
  }
}

// This kernel follows simplec_start. Its sums are the volume integrals of the squared residuals, in
// which any NaN shows. Its maxima are the largest Jacobi step and velocity component.
typedef struct {
  SimplecFields work;
} SimplecNorms;

INLINE void simplec_norms_cell(const SimplecNorms *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  const double defect = load_single(args->work.defect, cell);
  terms->sums[NORM_CONTINUITY] = (double)control_volume(cell, NO_AXIS) * defect * defect;
  Real step = 0, speed = 0;
  FOR_EACH_AXIS(axis) {
    const double residual = load_single(args->work.residual[axis], cell);
    terms->sums[axis] = (double)control_volume(cell, axis) * residual * residual;
    step = larger(step, magnitude(load_single(args->work.change[axis], cell)));
    speed = larger(speed, magnitude(load_single(args->work.frozen[axis], cell)));
  }
  terms->maxima[NORM_JACOBI_STEP] = step;
  terms->maxima[NORM_SPEED] = speed;
}
