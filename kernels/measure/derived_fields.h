// Values at the cell centres, for output and statistics.
#pragma once

#include "kernels/gradients.h"
#include "kernels/measure/types.h"
#include "kernels/momentum/open_flow.h"

INLINE Real vorticity(const Field velocity[AXES], int component, Cell cell) {
  const int next = (component + 1) % AXES, last = (component + 2) % AXES;
  return velocity_gradient(velocity, last, next, cell) -
         velocity_gradient(velocity, next, last, cell);
}

// The Q-criterion of Hunt, Wray & Moin (1988):
//
//   Q = (|rotation|^2 - |strain|^2) / 2 = -sum(du_i/dx_j du_j/dx_i) / 2
INLINE Real q_criterion(const Field velocity[AXES], Cell cell) {
  Real sum = 0;
  FOR_EACH_AXIS(i) {
    FOR_EACH_AXIS(j)
      sum += velocity_gradient(velocity, i, j, cell) * velocity_gradient(velocity, j, i, cell);
  }
  return -HALF * sum;
}

INLINE double offset_at(const Offset *offset, Cell cell) {
  if (!offset->region.data) return offset->value;
  const int region = (int)load_single(offset->region, cell);
  return region >= 0 && offset->has_offset[region] ? offset->value : 0;
}

// `dense` receives the cells of `box`, with x running fastest and the components interleaved.
typedef struct {
  Centred kind;
  Field fields[AXES];
  Field dense; // in either precision
  Box box;
  double scale;
  Offset offset;
} CopyCentred;

INLINE void copy_centred_cell(const CopyCentred *args, Cell cell, int variant) {
  (void)variant;
  const Centred kind = args->kind;
  const Precision precision = args->dense.precision;
  const int64_t first = box_position(args->box, cell.at) * centred_components(kind);
  FOR_EACH_AXIS(axis) {
    if (axis >= centred_components(kind)) continue;
    double value = kind == CENTRED_SCALAR     ? load(args->fields[0], cell)
                   : kind == CENTRED_VELOCITY ? centred_velocity(args->fields, axis, cell)
                   : kind == CENTRED_Q        ? q_criterion(args->fields, cell)
                                              : vorticity(args->fields, axis, cell);
    if (kind == CENTRED_SCALAR && args->offset.value != 0) value += offset_at(&args->offset, cell);
    const int64_t element = checked_element(args->dense, first + axis, precision);
    if (precision == PRECISION_DOUBLE)
      ((double *)args->dense.data)[element] = args->scale * value;
    else
      ((float *)args->dense.data)[element] = (float)(args->scale * value);
  }
}

typedef struct {
  Sweep grid;
  const OpenCell *cells;
  CopyCentred copy; // of the velocity
} OpenVelocity;

// A cell's mean velocity is the sum of its outflows times their offsets from its centre, over its
// volume. This kernel follows copy_centred, and adds the term of an inlet or an outlet of a solid.
INLINE void add_open_velocity_cell(const OpenVelocity *args, Cell entry, int variant) {
  (void)variant;
  const OpenCell *open = &args->cells[entry.index];
  const CopyCentred *copy = &args->copy;
  const int64_t at[AXES] = {open->at[0], open->at[1], open->at[2]};
  if (!open->is_main || !box_contains(copy->box, at)) return;
  const double speed = -copy->scale * open->distance *
                       (double)divergence(copy->fields, sweep_cell_at(&args->grid, open->at));
  FOR_EACH_AXIS(axis) {
    const int64_t element = checked_element(copy->dense, box_position(copy->box, at) * AXES + axis,
                                            copy->dense.precision);
    if (copy->dense.precision == PRECISION_DOUBLE)
      ((double *)copy->dense.data)[element] += speed * open->normal[axis];
    else
      ((float *)copy->dense.data)[element] += (float)(speed * open->normal[axis]);
  }
}
