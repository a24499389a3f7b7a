// The sums over a porous sample that Darcy's law needs.
#pragma once

#include "kernels/gradients.h"
#include "kernels/reduction.h"

typedef struct {
  Field velocity[AXES], pressure;
  Field solid_fraction; // single
  int axis;             // of a plane of faces
  int pressure_at;      // -1 for the pressure below those faces, and 0 for that above
  double weight[AXES];  // the part of the acceleration that a head balances within that plane
} Darcy;

enum { SAMPLE_VOLUME = AXES, SAMPLE_FLUID, SAMPLE_SUMS };

// The volume integrals of the velocity, of 1 and of the fluid fraction.
INLINE void sample_integrals_cell(const Darcy *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  const double volume = control_volume(cell, NO_AXIS);
  FOR_EACH_AXIS(axis)
    terms->sums[axis] = volume * (double)centred_velocity(args->velocity, axis, cell);
  terms->sums[SAMPLE_VOLUME] = volume;
  terms->sums[SAMPLE_FLUID] = volume * (1 - (double)load_single(args->solid_fraction, cell));
}

enum { PLANE_FLOW, PLANE_WORK, PLANE_SUMS };

// The integrals of u and of p u over a plane of faces, with p less its hydrostatic head.
INLINE void plane_work_cell(const Darcy *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  const int axis = args->axis;
  const double flow = (double)metric(WIDTH, cell, (axis + 1) % AXES) *
                      (double)metric(WIDTH, cell, (axis + 2) % AXES) *
                      (double)load(args->velocity[axis], cell);
  double pressure = load(args->pressure, args->pressure_at < 0 ? below(cell, axis) : cell);
  FOR_EACH_AXIS(along)
    pressure -= args->weight[along] *
                ((double)metric(NODE, cell, along) + 0.5 * (double)metric(WIDTH, cell, along));
  terms->sums[PLANE_FLOW] = flow;
  terms->sums[PLANE_WORK] = flow * pressure;
}
