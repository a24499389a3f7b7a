// Values at the cell centres, for output and statistics.
#pragma once

#include "kernels/physics/fluxes.h"

INLINE Real centred_velocity(const Field velocity[AXES], int component, Cell cell) {
  return HALF *
         (load(velocity[component], cell) + load(velocity[component], above(cell, component)));
}

// d u_component / d x_axis. Across a component, it is the mean over the cell's four edges.
INLINE Real velocity_gradient(const Field velocity[AXES], int component, int axis, Cell cell) {
  const Field field = velocity[component];
  if (component == axis) return face_slope(field, component, above(cell, axis), axis);
  Real sum = 0;
  UNROLLED for (int edge = 0; edge < 4; edge++) {
    sum +=
        face_slope(field, component, moved(moved(cell, component, edge / 2), axis, edge % 2), axis);
  }
  return HALF * HALF * sum;
}

INLINE Real vorticity(const Field velocity[AXES], int component, Cell cell) {
  const int next = (component + 1) % AXES, last = (component + 2) % AXES;
  return velocity_gradient(velocity, last, next, cell) -
         velocity_gradient(velocity, next, last, cell);
}

// Q = (|rotation|^2 - |strain|^2) / 2 = -sum(du_i/dx_j du_j/dx_i) / 2
INLINE Real q_criterion(const Field velocity[AXES], Cell cell) {
  Real sum = 0;
  FOR_EACH_AXIS(i) {
    FOR_EACH_AXIS(j)
      sum += velocity_gradient(velocity, i, j, cell) * velocity_gradient(velocity, j, i, cell);
  }
  return -HALF * sum;
}

// The first reads one cell-centred field, and the others a velocity.
typedef enum {
  CENTRED_SCALAR,
  CENTRED_VELOCITY,
  CENTRED_VORTICITY,
  CENTRED_Q,
  CENTRED_VARIANTS,
} Centred;

INLINE int centred_components(int variant) {
  return variant == CENTRED_VELOCITY || variant == CENTRED_VORTICITY ? AXES : 1;
}

// `dense` takes doubles for the cells of `box`, x running fastest and components side by side.
typedef struct {
  Field fields[AXES], dense;
  Box box;
  double scale;
} CopyCentred;

INLINE void copy_centred_cell(const CopyCentred *args, Cell cell, int variant) {
  const int64_t first = box_position(args->box, cell.at) * centred_components(variant);
  FOR_EACH_AXIS(axis) {
    if (axis >= centred_components(variant)) continue;
    const Real value = variant == CENTRED_SCALAR     ? load(args->fields[0], cell)
                       : variant == CENTRED_VELOCITY ? centred_velocity(args->fields, axis, cell)
                       : variant == CENTRED_Q        ? q_criterion(args->fields, cell)
                                                     : vorticity(args->fields, axis, cell);
    const int64_t element = checked_element(args->dense, first + axis, PRECISION_DOUBLE);
    ((double *)args->dense.data)[element] = args->scale * (double)value;
  }
}

// The products uu, vv, ww, uv, uw and vw.
enum { PRODUCTS = 6 };

INLINE int product_factor(int product, int which) {
  if (product < AXES) return product;
  return which == 0 ? (product == PRODUCTS - 1 ? 1 : 0) : (product == AXES ? 1 : 2);
}

// to = scale * from + weight * (the product of the centred velocities)
typedef struct {
  Field velocity[AXES], from[PRODUCTS], to[PRODUCTS];
  double scale, weight;
} AddProducts;

// Variant n does product n alone.
enum { ALL_PRODUCTS = PRODUCTS, PRODUCT_VARIANTS };

INLINE void add_products_cell(const AddProducts *args, Cell cell, int variant) {
  Real centred[AXES];
  FOR_EACH_AXIS(axis) centred[axis] = centred_velocity(args->velocity, axis, cell);
  UNROLLED for (int product = 0; product < PRODUCTS; product++) {
    if (variant != ALL_PRODUCTS && variant != product) continue;
    const Real value = centred[product_factor(product, 0)] * centred[product_factor(product, 1)];
    store(args->to[product], cell,
          (Real)args->scale * load(args->from[product], cell) + (Real)args->weight * value);
  }
}
