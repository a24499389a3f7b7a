#include "measure/loads.h"

#include "kernels/measure/deferred_sums.h"
#include "kernels/measure/table.h"
#include "measure/wall_motion_loads.h"

Status loads_create(Loads *loads, const Flow *flow, Storage *storage, Error *error) {
  const Case *config = flow->config;
  const int rows = case_surfaces_and_parts(config), parts = case_part_count(config);
  *loads = (Loads){.flow = flow};
  TRY_ALLOC(&storage->arena, loads->elements, rows, error);
  TRY_ALLOC(&storage->arena, loads->areas, rows, error);
  TRY_ALLOC(&storage->arena, loads->pressure_responses, rows, error);
  TRY_ALLOC(&storage->arena, loads->walls, config->surfaces.count, error);
  TRY_ALLOC(&storage->arena, loads->loads, config->surfaces.count, error);
  TRY_ALLOC(&storage->arena, loads->motion, 1, error);
  TRY_ALLOC(&storage->arena, loads->motion->constant, config->surfaces.count, error);
  TRY_ALLOC(&storage->arena, loads->motion->present, config->surfaces.count, error);
  TRY_ALLOC(&storage->arena, loads->sums, config->surfaces.count, error);
  TRY_ALLOC(&storage->arena, loads->of_parts, parts, error);
  TRY_ALLOC(&storage->arena, loads->part_sums, parts, error);
  return surface_elements_create(loads->elements, &flow->domain, error);
}

Load load_from_sums(const Reduction *sums, double density, double area) {
  Load load = {.mean_pressure = area > 0 ? density * reduction_sum(sums, LOAD_PRESSURE) / area : 0,
               .flow_rate = reduction_sum(sums, LOAD_FLOW)};
  for (int axis = 0; axis < AXES; axis++) {
    load.force[axis] = density * reduction_sum(sums, LOAD_FORCE + axis);
    load.torque[axis] = density * reduction_sum(sums, LOAD_TORQUE + axis);
  }
  return load;
}

void loads_start(Loads *loads) {
  for (int n = 0; n < case_surfaces_and_parts(loads->flow->config); n++) {
    const Reduction area = level_combine(&loads->flow->domain.level, loads->elements[n].area);
    loads->areas[n] = reduction_sum(&area, 0);
    const Reduction unit_load =
        level_combine(&loads->flow->domain.level, loads->elements[n].unit_load);
    loads->pressure_responses[n] = load_from_sums(&unit_load, 1, loads->areas[n]);
  }
}

typedef Reduction LoadKernel(Device *, Sweep, const SurfaceLoads *);

static void add_list(Reduction *sums, const Level *level, LoadKernel *reduce, ElementList list,
                     SurfaceLoads args) {
  if (list.count == 0) return;
  args.list = list.list;
  const Reduction part =
      reduce(level->device, sweep_over_list(list.count, args.grid.precision), &args);
  reduction_merge(sums, &part);
}

static bool is_opening_of_solid(const Surface *surface) {
  return surface->solid && boundary_is_permeable(surface->boundary);
}

// Such openings need a deeper halo.
static void exchange_pressure(const Flow *flow, const Field variables[FLOW_VARIABLES]) {
  level_exchange(&flow->domain.level, &variables[PRESSURE], 1, MAX_HALO_DEPTH);
}

static void add_open_cells(Reduction *sums, const Flow *flow, int surface,
                           const Field variables[FLOW_VARIABLES]) {
  const Surface *patch = &flow->config->surfaces.items[surface];
  const OpenCellLists *lists = &flow->bc.open_cells;
  if (!is_opening_of_solid(patch)) return;
  const OpenCells args = open_cells_arguments(lists, surface, variables, variables[PRESSURE]);
  const Reduction part = reduce_open_cell_loads(
      lists->level->device, open_cells_sweep(lists, surface, variables->precision), &args);
  reduction_merge(sums, &part);
}

SurfaceLoads loads_arguments(const Flow *flow, const Field variables[FLOW_VARIABLES]) {
  const Level *level = &flow->domain.level;
  SurfaceLoads args = {.grid = level_sweep(level, variables->precision),
                       .equation = flow_equation(flow),
                       .scheme = flow->models.scheme};
  if (viscosity_has_model(&flow->models.viscosity))
    args.eddy_viscosity = flow->models.viscosity.eddy;
  args.equation.pressure = variables[PRESSURE];
  for (int axis = 0; axis < AXES; axis++) {
    args.equation.velocity[axis] = variables[axis];
    args.equation.force[axis] += flow->solution.driving_acceleration[axis];
  }
  return args;
}

// Adds the shear on a solid or a part and, in the cut-cell form, on a boundary too.
static void add_shear(Reduction *sums, const Loads *loads, int row, SurfaceLoads args) {
  const VariableViscosity *viscosity = loads->flow->models.viscosity.variable;
  if (viscosity) {
    const Reduction drag = variable_viscosity_drag(viscosity, args.equation, row);
    reduction_merge(sums, &drag);
  } else {
    add_list(sums, &loads->flow->domain.level, reduce_face_loads, loads->elements[row].faces, args);
    thin_parts_add_loads(&loads->flow->bc.thin, &args.equation, row, sums);
  }
}

// As level_combine, with one all-reduce for all. The counts are summed with the rest, and set
// again.
static void combine_all(const Level *level, Reduction *sums, int64_t count) {
  if (level->world->ranks == 1) return;
  for (int64_t n = 0; n < count; n++) reduction_carry(&sums[n]);
  world_sum(level->world, (int64_t *)sums, count * (int64_t)(sizeof *sums / sizeof(int64_t)));
  for (int64_t n = 0; n < count; n++) sums[n].sum_count = LOAD_SUMS;
}

static void renew_motion_loads(MotionLoads *motion, const Flow *flow) {
  if (motion->evaluation == flow->bc.evaluations) return;
  if (motion->evaluation == 0) wall_motion_loads_add_constant(motion->constant, flow);
  memcpy(motion->present, motion->constant,
         (size_t)flow->config->surfaces.count * sizeof(Reduction));
  wall_motion_loads_add_present(motion->present, flow);
  motion->evaluation = flow->bc.evaluations;
}

// This rank's part of the sums is complete after device_collect_sums.
static void queue_sums(Reduction *sums, const Loads *loads, int surface,
                       const Field variables[FLOW_VARIABLES]) {
  const Flow *flow = loads->flow;
  const Level *level = &flow->domain.level;
  const SurfaceElements *elements = &loads->elements[surface];
  SurfaceLoads args = loads_arguments(flow, variables);
  *sums = elements->offset_load;
  device_defer_sums(level->device, sums);
  add_shear(sums, loads, surface, args);
  if (flow->models.viscosity.variable) args.equation.viscosity = 0;
  add_list(sums, level, reduce_box_loads, elements->box, args);
  add_list(sums, level, reduce_cell_loads, elements->cells, args);
  add_open_cells(sums, flow, surface, variables);
  reduction_merge(sums, &loads->motion->present[surface]);
}

// Measures the surfaces from `first` to before `end` that pass the test, or all if it is NULL.
static void measure_range(const Loads *loads, int first, int end, SurfaceTest *test,
                          const Field variables[FLOW_VARIABLES]) {
  const Flow *flow = loads->flow;
  const Surface *surfaces = flow->config->surfaces.items;
  renew_motion_loads(loads->motion, flow);
  bool has_opening = false;
  for (int n = first; n < end; n++)
    has_opening |= (!test || test(&surfaces[n])) && is_opening_of_solid(&surfaces[n]);
  if (has_opening) exchange_pressure(flow, variables);
  Reduction *sums = loads->sums;
  for (int n = first; n < end; n++)
    if (!test || test(&surfaces[n])) queue_sums(sums++, loads, n, variables);
  device_collect_sums(flow->domain.level.device);
  combine_all(&flow->domain.level, loads->sums, sums - loads->sums);
  sums = loads->sums;
  for (int n = first; n < end; n++)
    if (!test || test(&surfaces[n]))
      loads->loads[n] = load_from_sums(sums++, flow->config->fluid.density, loads->areas[n]);
}

const Load *loads_measure(const Loads *loads, int surface, const Field variables[FLOW_VARIABLES]) {
  measure_range(loads, surface, surface + 1, NULL, variables);
  return &loads->loads[surface];
}

const Load *loads_measure_some(const Loads *loads, SurfaceTest *test,
                               const Field variables[FLOW_VARIABLES]) {
  measure_range(loads, 0, loads->flow->config->surfaces.count, test, variables);
  return loads->loads;
}

Load loads_of_pressure(const Loads *loads, int surface, const Field variables[FLOW_VARIABLES]) {
  const Flow *flow = loads->flow;
  const Level *level = &flow->domain.level;
  const SurfaceElements *elements = &loads->elements[surface];
  SurfaceLoads args = loads_arguments(flow, variables);
  args.equation.viscosity = 0;
  if (is_opening_of_solid(&flow->config->surfaces.items[surface]))
    exchange_pressure(flow, variables);
  Reduction sums = elements->offset_load;
  add_list(&sums, level, reduce_box_loads, elements->box, args);
  add_list(&sums, level, reduce_cell_loads, elements->cells, args);
  add_open_cells(&sums, flow, surface, variables);
  sums = level_combine(level, sums);
  return load_from_sums(&sums, flow->config->fluid.density, loads->areas[surface]);
}

const Load *loads_measure_all(const Loads *loads, const Field variables[FLOW_VARIABLES]) {
  return loads_measure_some(loads, NULL, variables);
}

const PartLoad *loads_measure_parts(const Loads *loads, const Field variables[FLOW_VARIABLES]) {
  const Flow *flow = loads->flow;
  const Level *level = &flow->domain.level;
  const int count = case_part_count(flow->config);
  if (count == 0) return loads->of_parts;
  const SurfaceLoads args = loads_arguments(flow, variables);
  for (int n = 0; n < count; n++) loads->part_sums[n] = (Reduction){.sum_count = LOAD_SUMS};
  wall_motion_loads_add_parts(loads->part_sums, flow);
  for (int n = 0; n < count; n++) {
    const int row = part_row(flow->config, n);
    const double density = flow->config->fluid.density;
    Reduction of_pressure = loads->elements[row].offset_load, *sums = &loads->part_sums[n];
    add_list(&of_pressure, level, reduce_cell_loads, loads->elements[row].cells, args);
    add_shear(sums, loads, row, args);
    reduction_merge(sums, &of_pressure);
    *sums = level_combine(level, *sums);
    loads->of_parts[n].load = load_from_sums(sums, density, loads->areas[row]);
    of_pressure.sum_count = LOAD_FORCE + AXES;
    of_pressure = level_combine(level, of_pressure);
    for (int axis = 0; axis < AXES; axis++)
      loads->of_parts[n].pressure_force[axis] =
          density * reduction_sum(&of_pressure, LOAD_FORCE + axis);
  }
  return loads->of_parts;
}

bool loads_are_linear(const Flow *flow) {
  return flow->config->solids.count == 0 && !flow->models.viscosity.variable &&
         !case_has_boundary(flow->config, boundary_is_permeable);
}

const WallUnits *loads_measure_walls(const Loads *loads) {
  const Case *config = loads->flow->config;
  const VariableViscosity *viscosity = loads->flow->models.viscosity.variable;
  if (!viscosity || config->fluid.turbulence == TURBULENCE_NONE) return NULL;
  for (int n = 0; n < config->surfaces.count; n++)
    if (surface_is_wall(&config->surfaces.items[n]))
      loads->walls[n] = variable_viscosity_wall_units(viscosity, n);
  return loads->walls;
}

double loads_y_plus(const Loads *loads, int surface) {
  const Flow *flow = loads->flow;
  const Level *level = &flow->domain.level;
  const Surface *wall = &flow->config->surfaces.items[surface];
  if (!surface_is_wall(wall) || (wall->solid && wall->moves)) return 0;
  const ElementList list =
      wall->solid ? loads->elements[surface].cells : loads->elements[surface].box;
  const SurfaceLoads args = {.grid = level_sweep(level, flow->solution.variables->precision),
                             .equation = flow_equation(flow),
                             .list = list.list};
  LoadKernel *reduce = wall->solid ? reduce_solid_wall_units : reduce_box_wall_units;
  const Reduction sums = level_combine(
      level, reduce(level->device, sweep_over_list(list.count, args.grid.precision), &args));
  return reduction_sum(&sums, 0) > 0 ? reduction_sum(&sums, 1) / reduction_sum(&sums, 0) : 0;
}
