#include "transient/noise.h"

#include "kernels/fields/table.h"
#include "kernels/momentum/table.h"
#include "rk3/pressure_solve.h"

// If projected noise of unit amplitude has at most this variance, only rounding error is left: the
// grid has no room for an eddy.
static const double LEAST_VARIANCE[PRECISIONS] = {1e-12, 1e-6};

// The noise has unit amplitude, and is zero on closed faces.
static void fill_with_white_noise(const Flow *flow, const Field noise[AXES]) {
  const Level *level = &flow->domain.level;
  const Grid *grid = &flow->config->grid;
  const FlowBC *bc = &flow->bc;
  const Sweep sweep = level_sweep(level, noise->precision);
  Noise args = {.velocity = {noise[0], noise[1], noise[2]},
                .whole = grid_box(grid),
                .seed = (uint64_t)flow->config->initial.seed};
  for (int axis = 0; axis < AXES; axis++)
    args.amplitude[axis] = axis_is_flat(&grid->axis[axis]) ? 0 : 1;
  level_fill(level, noise, AXES, 0);
  launch_noise(level->device, sweep, &args);
  for (int axis = 0; axis < AXES && bc->has_ib; axis++)
    launch_scale_by_aperture(
        level->device, sweep,
        &(ByAperture){.velocity = noise[axis], .aperture = bc->ib.aperture[axis]});
  level_exchange(level, noise, AXES, 1);
}

// Removes the mean of the noise along periodic axes, scales it, and adds it to the velocity.
static void add_scaled(Flow *flow, const Field noise[AXES]) {
  const Level *level = &flow->domain.level;
  const Grid *grid = &flow->config->grid;
  const Sweep sweep = level_sweep(level, noise->precision);
  const FlowFields fields = {.velocity = {noise[0], noise[1], noise[2]}};
  const Reduction totals = level_combine(level, reduce_flow_totals(level->device, sweep, &fields));
  double mean[AXES],
      variance = 2 * reduction_sum(&totals, TOTAL_ENERGY) / flow->domain.cut_cells.fluid_volume;
  int components = 0;
  for (int axis = 0; axis < AXES; axis++) {
    components += !axis_is_flat(&grid->axis[axis]);
    mean[axis] = grid->axis[axis].periodic && flow->config->solids.count == 0
                     ? reduction_sum(&totals, axis) / grid_volume(grid)
                     : 0;
    variance -= mean[axis] * mean[axis];
  }
  if (!(variance > LEAST_VARIANCE[noise->precision])) return;
  const double scale = flow->config->initial.noise / sqrt(variance / components);
  for (int axis = 0; axis < AXES; axis++)
    launch_blend(level->device, with_box(sweep, level_unknowns(level, axis)),
                 &(Blend){.from = {flow->solution.variables[axis], noise[axis]},
                          .weights = {1, scale},
                          .constant = -scale * mean[axis],
                          .to = flow->solution.variables[axis]});
  flow_fill_velocity_ghosts(flow);
}

void noise_add(Rk3 *rk3) {
  const Field *noise = workspace_borrow(rk3->workspace, SCRATCH_VELOCITY, __func__);
  fill_with_white_noise(rk3->flow, noise);
  pressure_project(rk3, noise, 1e-12 * sqrt(grid_stiffness(&rk3->flow->config->grid)));
  add_scaled(rk3->flow, noise);
  workspace_return(rk3->workspace, SCRATCH_VELOCITY, __func__);
}
