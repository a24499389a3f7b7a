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
  CENTRED_KINDS,
} Centred;

INLINE int centred_components(int kind) {
  return kind == CENTRED_VELOCITY || kind == CENTRED_VORTICITY ? AXES : 1;
}

// What the stored values of a cell-centred field are counted from.
typedef struct {
  double value;
  Field region;           // single; if it has data, the datum is 0 outside the regions,
  const bool *has_offset; // and in those for which this is false
} Offset;

INLINE double offset_at(const Offset *offset, Cell cell) {
  if (!offset->region.data) return offset->value;
  const int region = (int)load_single(offset->region, cell);
  return region >= 0 && offset->has_offset[region] ? offset->value : 0;
}

// `dense` takes the cells of `box`, x running fastest and components side by side.
typedef struct {
  Field fields[AXES], dense;
  Box box;
  double scale;
  Offset offset;
} CopyCentred;

// A variant is the kind, plus CENTRED_KINDS times the precision of `dense`.
enum { CENTRED_VARIANTS = CENTRED_KINDS * (int)PRECISIONS };

INLINE void copy_centred_cell(const CopyCentred *args, Cell cell, int variant) {
  const int kind = variant % CENTRED_KINDS;
  const Precision precision = (Precision)(variant / CENTRED_KINDS);
  const int64_t first = box_position(args->box, cell.at) * centred_components(kind);
  FOR_EACH_AXIS(axis) {
    if (axis >= centred_components(kind)) continue;
    double value = kind == CENTRED_SCALAR     ? load(args->fields[0], cell)
                   : kind == CENTRED_VELOCITY ? centred_velocity(args->fields, axis, cell)
                   : kind == CENTRED_Q        ? q_criterion(args->fields, cell)
                                              : vorticity(args->fields, axis, cell);
    if (kind == CENTRED_SCALAR && sizeof(Real) < sizeof(double))
      value += offset_at(&args->offset, cell);
    const int64_t element = checked_element(args->dense, first + axis, precision);
    if (precision == PRECISION_DOUBLE)
      ((double *)args->dense.data)[element] = args->scale * value;
    else
      ((float *)args->dense.data)[element] = (float)(args->scale * value);
  }
}
