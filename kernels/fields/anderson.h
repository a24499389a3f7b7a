// Anderson acceleration of an iteration x -> g(x), whose step is f = g(x) - x (Walker & Ni 2011):
//
//   x_next = g - sum(weight_n dg_n),   with the weights that minimise |f - sum(weight_n df_n)|
//
// dg (`image_change`) and df (`step_change`) are differences between successive iterations. They
// are kept in single precision, newest first. The norm leaves out the pressure. Between iterations,
// the newest slot holds the parts of the next differences that are known already: x_next - g, and
// -f.
#pragma once

#include "kernels/access.h"
#include "kernels/reduction.h"
#include "kernels/variant.h"

// A kernel takes the differences of a batch of iterations at once.
enum { ANDERSON_BATCH = 4, ANDERSON_VARIABLES = AXES + 1 };

typedef struct {
  Field before[ANDERSON_VARIABLES]; // x
  Field after[ANDERSON_VARIABLES];  // g
  Field image_change[ANDERSON_BATCH][ANDERSON_VARIABLES];
  Field step_change[ANDERSON_BATCH][AXES];
  Field next_image_change[ANDERSON_VARIABLES], next_step_change[AXES];
  double weights[ANDERSON_BATCH];
  double scale;     // converts a scalar's step to a velocity, for the norm
  float most_shift; // of x_next from g, FOR_SCALAR
} AndersonFields;

// The unknowns are the velocity and the pressure or, with FOR_SCALAR, one scalar.
INLINE int anderson_variables(int variant) { return variant & FOR_SCALAR ? 1 : ANDERSON_VARIABLES; }

// This many of them enter the norm. A scalar does so only WITH_NORM.
INLINE int anderson_measured(int variant) {
  return variant & FOR_SCALAR ? (variant & WITH_NORM) != 0 : (int)AXES;
}

// The sums are df_0 . df_n for each n, and then df_0 . f.
enum { ANDERSON_STEP_SUM = ANDERSON_BATCH, ANDERSON_SUMS };

// Completes the newest differences.
INLINE void anderson_record_cell(const AndersonFields *args, Cell cell, int variant, Terms *terms) {
  UNROLLED for (int sum = 0; sum < ANDERSON_SUMS; sum++) terms->sums[sum] = 0;
  UNROLLED for (int variable = 0; variable < anderson_variables(variant); variable++) {
    float step = (float)(load(args->after[variable], cell) - load(args->before[variable], cell));
    const Field image_change = args->image_change[0][variable];
    store_single(image_change, cell, load_single(image_change, cell) + step);
    if (variable >= anderson_measured(variant)) continue;
    if (variant & FOR_SCALAR) step *= (float)args->scale;
    const float newest = load_single(args->step_change[0][variable], cell) + step;
    store_single(args->step_change[0][variable], cell, newest);
    terms->sums[0] += (double)newest * (double)newest;
    UNROLLED for (int n = 1; n < ANDERSON_BATCH; n++) {
      terms->sums[n] += (double)newest * (double)load_single(args->step_change[n][variable], cell);
    }
    terms->sums[ANDERSON_STEP_SUM] += (double)newest * (double)step;
  }
}

// Sums the products of `next_step_change` with a batch of older differences.
INLINE void anderson_products_cell(const AndersonFields *args, Cell cell, int variant,
                                   Terms *terms) {
  UNROLLED for (int n = 0; n < ANDERSON_BATCH; n++) {
    terms->sums[n] = 0;
    UNROLLED for (int variable = 0; variable < anderson_measured(variant); variable++) {
      terms->sums[n] += (double)load_single(args->next_step_change[variable], cell) *
                        (double)load_single(args->step_change[n][variable], cell);
    }
  }
}

INLINE float anderson_weighted_sum(const AndersonFields *args, Cell cell, int variable) {
  float sum = 0;
  UNROLLED for (int n = 0; n < ANDERSON_BATCH; n++) {
    sum += (float)args->weights[n] * load_single(args->image_change[n][variable], cell);
  }
  return sum;
}

// Folds a batch of dg into `next_image_change`, which may be one of them.
INLINE void anderson_fold_cell(const AndersonFields *args, Cell cell, int variant) {
  UNROLLED for (int variable = 0; variable < anderson_variables(variant); variable++) {
    store_single(args->next_image_change[variable], cell,
                 anderson_weighted_sum(args, cell, variable));
  }
}

// Moves to x_next, and begins the next differences. Maximum n is the larger of |f| and |x_next - x|
// for variable n.
INLINE void anderson_mix_cell(const AndersonFields *args, Cell cell, int variant, Terms *terms) {
  FOR_EACH_AXIS(axis) terms->maxima[axis] = 0;
  UNROLLED for (int variable = 0; variable < anderson_variables(variant); variable++) {
    float shift = -anderson_weighted_sum(args, cell, variable);
    if (variant & FOR_SCALAR)
      shift = shift > args->most_shift    ? args->most_shift
              : shift < -args->most_shift ? -args->most_shift
                                          : shift;
    const Real image = load(args->after[variable], cell);
    const Real step = image - load(args->before[variable], cell);
    store(args->after[variable], cell, image + (Real)shift);
    store_single(args->next_image_change[variable], cell, shift);
    if (variable >= AXES) continue;
    terms->maxima[variable] = larger(magnitude(step), magnitude(step + (Real)shift));
    if (variable >= anderson_measured(variant)) continue;
    const float scale = variant & FOR_SCALAR ? (float)args->scale : 1;
    store_single(args->next_step_change[variable], cell, -((float)step * scale));
  }
}
