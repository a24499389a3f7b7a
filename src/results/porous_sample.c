#include "results/porous_sample.h"

#include "fas/flow_nullspace.h"
#include "kernels/measure/table.h"
#include "shapes/voxels.h"

enum { ENTRANCE_PARTS = 4 }; // An inlet disturbs the first of this many parts of the sample.

// The cells whose centres lie in the image.
static Box cells_of(const Grid *grid, const Shape *shape) {
  Box cells = {{0}, {0}};
  for (int axis = 0; axis < AXES; axis++) {
    for (int64_t n = 0; n < grid->axis[axis].cells; n++) {
      cells.lo[axis] += axis_centre(&grid->axis[axis], n) < shape->min[axis];
      cells.hi[axis] += axis_centre(&grid->axis[axis], n) < shape->max[axis];
    }
  }
  return cells;
}

static Sweep sweep_within(const Level *level, Box own, Box wanted, Precision precision) {
  for (int axis = 0; axis < AXES; axis++) {
    own.lo[axis] = max_int(own.lo[axis], wanted.lo[axis]);
    own.hi[axis] = max_int(min_int(own.hi[axis], wanted.hi[axis]), own.lo[axis]);
  }
  return with_box(level_sweep(level, precision), own);
}

typedef struct {
  double pressure, position;
} End;

// The pressure at one end of the sample, weighted by the flow. It is that of an outlet there, or
// else that of the last layer of cells. An inlet forces fluid into pores that would take little, so
// where one touches the sample, the part of it that is disturbed is left out.
static End measure_end(const Flow *flow, Darcy args, Box cells, int side) {
  const Level *level = &flow->domain.level;
  const int axis = args.axis;
  const GridAxis *along = &flow->config->grid.axis[axis];
  const BoxFace *box_face = &flow->config->faces[axis][side];
  int64_t face = side == SIDE_LOW ? cells.lo[axis] : cells.hi[axis];
  const bool is_inlet = face == side * along->cells && face_has(box_face, boundary_is_inlet);
  const bool is_outlet =
      face == side * along->cells && !is_inlet && face_has(box_face, boundary_is_outlet);
  if (is_inlet) face -= outward(side) * (box_extent(cells, axis) / ENTRANCE_PARTS);
  args.pressure_at = is_outlet ? side - 1 : -side;
  const Sweep sweep =
      sweep_within(level, level_points(level, axis), box_with_range(cells, axis, face, face + 1),
                   args.pressure.precision);
  const Reduction sums = level_combine(level, reduce_plane_work(level->device, sweep, &args));
  return (End){reduction_sum(&sums, PLANE_WORK) / reduction_sum(&sums, PLANE_FLOW),
               is_outlet ? axis_node(along, face) : axis_centre(along, face - side)};
}

static double pressure_gradient(const Flow *flow, Darcy args, Box cells, int axis,
                                const FlowMeans *force) {
  const GridAxis *along = &flow->config->grid.axis[axis];
  if (along->periodic && box_extent(cells, axis) == along->cells) return 0;
  args.axis = axis;
  for (int across = 0; across < AXES; across++)
    if (across != axis && !flow->config->grid.axis[across].periodic)
      args.weight[across] = force->mean[across];
  const End low = measure_end(flow, args, cells, SIDE_LOW);
  const End high = measure_end(flow, args, cells, SIDE_HIGH);
  return (high.pressure - low.pressure) / (high.position - low.position);
}

// Of the axes with openings at both ends, the one with the fastest flow; or NO_AXIS.
static int open_axis(const Case *config, const double velocity[AXES]) {
  int best = NO_AXIS;
  for (int axis = 0; axis < AXES; axis++)
    if (face_has(&config->faces[axis][SIDE_LOW], boundary_is_permeable) &&
        face_has(&config->faces[axis][SIDE_HIGH], boundary_is_permeable) &&
        (best == NO_AXIS || fabs(velocity[axis]) > fabs(velocity[best])))
      best = axis;
  return best;
}

// Darcy's law is q = k G / nu, for the superficial velocity q and the mean of G = f - grad(p).
// Along G, the permeability is therefore
//
//   k = nu (q . G) / (G . G)
//
// G has components only along the axes on which fluid is driven through the sample.
static double find_permeability(const Flow *flow, Darcy args, Box cells,
                                const double velocity[AXES]) {
  const Case *config = flow->config;
  if (config->fluid.turbulence != TURBULENCE_NONE || case_is_non_newtonian(config) ||
      config->solids_move || case_is_buoyant(config, NO_AXIS) || case_has_zone(config, zone_is_fan))
    return NAN;
  const FlowMeans force = mean_body_force(flow);
  double drive[AXES] = {0, 0, 0};
  for (int axis = 0; axis < AXES; axis++) {
    const double acceleration = force.mean[axis] + flow->solution.driving_acceleration[axis];
    if (config->grid.axis[axis].periodic ? acceleration != 0 : axis == open_axis(config, velocity))
      drive[axis] = acceleration - pressure_gradient(flow, args, cells, axis, &force);
  }
  return config->fluid.viscosity * dot(velocity, drive) / dot(drive, drive);
}

PorousSample porous_sample_measure(const Flow *flow, const Field variables[FLOW_VARIABLES]) {
  const Level *level = &flow->domain.level;
  const Solid *solid = case_image(flow->config);
  const Box cells = cells_of(&flow->config->grid, &solid->shape);
  if (box_cells(cells) == 0) return (PorousSample){NAN, NAN, NAN};
  const Darcy args = {.velocity = {variables[0], variables[1], variables[2]},
                      .pressure = variables[PRESSURE],
                      .solid_fraction = flow->domain.solid_fraction};
  const Sweep sweep = sweep_within(level, level->owned, cells, variables->precision);
  const Reduction sums = level_combine(level, reduce_sample_integrals(level->device, sweep, &args));
  const double volume = reduction_sum(&sums, SAMPLE_VOLUME);
  double velocity[AXES];
  for (int axis = 0; axis < AXES; axis++) velocity[axis] = reduction_sum(&sums, axis) / volume;
  const double porosity = voxels_porosity(solid, &flow->domain.cut_cells.solid_set.box);
  // Another solid, such as a sleeve around a core, would count as part of the sample.
  if (flow->config->solids.count > 1) return (PorousSample){porosity, NAN, NAN};
  return (PorousSample){.porosity = porosity,
                        .connected_porosity =
                            fmin(reduction_sum(&sums, SAMPLE_FLUID) / volume, porosity),
                        .permeability = find_permeability(flow, args, cells, velocity)};
}
