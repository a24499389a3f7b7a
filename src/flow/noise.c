#include "flow/noise.h"

// Noise of unit size that keeps no more variance than this is all rounding.
static const double LEAST_VARIANCE[PRECISIONS] = {1e-12, 1e-6};

// Of unit size, and zero on closed faces.
static void draw(const Flow *flow, const Field noise[AXES]) {
  const Level *level = &flow->level;
  const Grid *grid = &flow->spec->grid;
  const Conditions *conditions = &flow->conditions;
  const Sweep sweep = level_sweep(level, noise->precision);
  Noise args = {{noise[0], noise[1], noise[2]}, grid_box(grid), (uint64_t)flow->spec->initial.seed};
  for (int axis = 0; axis < AXES; axis++)
    args.amplitude[axis] = axis_is_flat(&grid->axis[axis]) ? 0 : 1;
  level_fill(level, noise, AXES, 0);
  launch_noise(level->device, sweep, &args);
  for (int axis = 0; axis < AXES && conditions->has_obstacles; axis++)
    launch_shift_open(level->device, with_variant(sweep, 1),
                      &(ShiftOpen){noise[axis], conditions->obstacles.aperture[axis]});
  level_exchange(level, noise, AXES, 1);
}

void noise_add(Stages *stages) {
  const Flow *flow = stages->flow;
  const Level *level = &flow->level;
  const Grid *grid = &flow->spec->grid;
  const Field *noise = stages->predicted;
  const Sweep sweep = level_sweep(level, noise->precision);
  draw(flow, noise);
  stages_project(stages, noise, 1e-12 * sqrt(grid_stiffness(grid)));
  const FlowFields fields = {{noise[0], noise[1], noise[2]}};
  const Tally totals = level_combine(level, reduce_flow_totals(level->device, sweep, &fields));
  double mean[AXES], variance = 2 * tally_sum(&totals, TOTAL_ENERGY) / flow->survey.fluid_volume;
  int components = 0;
  for (int axis = 0; axis < AXES; axis++) {
    components += !axis_is_flat(&grid->axis[axis]);
    mean[axis] = grid->axis[axis].periodic && flow->spec->solids.count == 0
                     ? tally_sum(&totals, axis) / grid_volume(grid)
                     : 0;
    variance -= mean[axis] * mean[axis];
  }
  if (!(variance > LEAST_VARIANCE[noise->precision]))
    return; // Such a grid has no room for an eddy.
  const double scale = flow->spec->initial.noise / sqrt(variance / components);
  for (int axis = 0; axis < AXES; axis++)
    launch_blend(level->device, with_box(sweep, level_unknowns(level, axis)),
                 &(Blend){{flow->variables[axis], noise[axis]},
                          {1, scale},
                          -scale * mean[axis],
                          flow->variables[axis]});
  flow_complete_velocity(flow);
}
