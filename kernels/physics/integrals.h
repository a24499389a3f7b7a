// Integrals over time. They are double whatever Real is, or a long one would lose its later terms.
#pragma once

#include "kernels/physics/centred.h"

INLINE double load_double(Field field, Cell cell) {
  return ((const double *)field.data)[checked_index(field, cell, PRECISION_DOUBLE)];
}

INLINE void store_double(Field field, Cell cell, double value) {
  ((double *)field.data)[checked_index(field, cell, PRECISION_DOUBLE)] = value;
}

// The products uu, vv, ww, uv, uw and vw.
enum { PRODUCTS = 6 };

INLINE int product_factor(int product, int which) {
  if (product < AXES) return product;
  return which == 0 ? (product == PRODUCTS - 1 ? 1 : 0) : (product == AXES ? 1 : 2);
}

// integral += weight * (the product of the centred velocities)
typedef struct {
  Field velocity[AXES], integrals[PRODUCTS];
  double weight;
} AddProducts;

INLINE void add_products_cell(const AddProducts *args, Cell cell, int variant) {
  (void)variant;
  double centred[AXES];
  FOR_EACH_AXIS(axis) centred[axis] = centred_velocity(args->velocity, axis, cell);
  UNROLLED for (int product = 0; product < PRODUCTS; product++) {
    const double value = centred[product_factor(product, 0)] * centred[product_factor(product, 1)];
    store_double(args->integrals[product], cell,
                 load_double(args->integrals[product], cell) + args->weight * value);
  }
}

// One variable, or a factor of a product, which is centred along its `staggered` axis.
typedef struct {
  Field field;
  int staggered;
} Factor;

INLINE double factor_value(Factor factor, Cell cell) {
  const Real own = load(factor.field, cell);
  if (factor.staggered == NO_AXIS) return own;
  return HALF * (own + load(factor.field, above(cell, factor.staggered)));
}

// scale * integral + weight * (the first factor, or the product of both) - (that of the means)
typedef struct {
  Field integral;
  Factor factors[2], means[2];
  double scale, weight;
  Field to; // takes the result, in the flow's precision
} Integrate;

// The first three variants fill `to`, and the others change the integral. To INTEGRATE_PRODUCT is
// added the first factor's axis, or AXES if it has none; the second then has none.
enum {
  INTEGRATE_MEAN,
  INTEGRATE_MEAN_PRODUCT,
  INTEGRATE_COVARIANCE,
  INTEGRATE_VALUE,
  INTEGRATE_PRODUCT,
  INTEGRATE_VARIANTS = INTEGRATE_PRODUCT + AXES + 1
};

INLINE void integrate_cell(const Integrate *args, Cell cell, int variant) {
  Factor first = args->factors[0], second = args->factors[1];
  if (variant >= INTEGRATE_PRODUCT) { // Constant axes let the loop vectorise.
    first.staggered = variant < INTEGRATE_PRODUCT + AXES ? variant - INTEGRATE_PRODUCT : NO_AXIS;
    second.staggered = NO_AXIS;
  }
  const double term = variant == INTEGRATE_MEAN || variant == INTEGRATE_VALUE
                          ? (double)load(first.field, cell)
                          : factor_value(first, cell) * factor_value(second, cell);
  double sum = args->scale * load_double(args->integral, cell) + args->weight * term;
  if (variant == INTEGRATE_COVARIANCE)
    sum -= factor_value(args->means[0], cell) * factor_value(args->means[1], cell);
  if (variant >= INTEGRATE_VALUE)
    store_double(args->integral, cell, sum);
  else
    store(args->to, cell, (Real)sum);
}
