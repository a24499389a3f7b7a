// Time integrals for statistics. They are double whatever Real is, since a long integral would
// otherwise lose its later terms.
#pragma once

#include "kernels/gradients.h"
#include "kernels/measure/types.h"
#include "kernels/variant.h"

INLINE double load_double(Field field, Cell cell) {
  return ((const double *)field.data)[checked_index(field, cell, PRECISION_DOUBLE)];
}

INLINE void store_double(Field field, Cell cell, double value) {
  ((double *)field.data)[checked_index(field, cell, PRECISION_DOUBLE)] = value;
}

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

// This is a variable, or a factor of a product. It is interpolated to the cell centre along its
// `staggered` axis.
typedef struct {
  Field field;
  int staggered;
} Factor;

INLINE double factor_value(Factor factor, Cell cell) {
  const Real own = load(factor.field, cell);
  if (factor.staggered == NO_AXIS) return own;
  return HALF * (own + load(factor.field, above(cell, factor.staggered)));
}

// These kernels compute scale * integral + weight * (the first factor, or the product of both). The
// covariance subtracts the product of the means from that.
typedef struct {
  Field integral;
  Factor factors[2], means[2];
  double scale, weight;
  Field to; // takes the result, in the flow's precision
} Integrate;

INLINE double integral_with(const Integrate *args, Cell cell, double term) {
  return args->scale * load_double(args->integral, cell) + args->weight * term;
}

INLINE double product_of(const Factor factors[2], Cell cell) {
  return factor_value(factors[0], cell) * factor_value(factors[1], cell);
}

INLINE void integrate_value_cell(const Integrate *args, Cell cell, int variant) {
  (void)variant;
  store_double(args->integral, cell, integral_with(args, cell, load(args->factors[0].field, cell)));
}

// The first factor is staggered on the variant's axis, if that has one, and the second on none.
// Constant axes let the loop vectorise.
INLINE void integrate_product_cell(const Integrate *args, Cell cell, int variant) {
  const Factor factors[2] = {{args->factors[0].field, variant_axis(variant)},
                             {args->factors[1].field, NO_AXIS}};
  store_double(args->integral, cell, integral_with(args, cell, product_of(factors, cell)));
}

// These three kernels fill `to`, and leave the integral as it is.
INLINE void time_mean_cell(const Integrate *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, (Real)integral_with(args, cell, load(args->factors[0].field, cell)));
}

INLINE void time_mean_product_cell(const Integrate *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, (Real)integral_with(args, cell, product_of(args->factors, cell)));
}

INLINE void time_covariance_cell(const Integrate *args, Cell cell, int variant) {
  (void)variant;
  const double mean_product = integral_with(args, cell, product_of(args->factors, cell));
  store(args->to, cell, (Real)(mean_product - product_of(args->means, cell)));
}
