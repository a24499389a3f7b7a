#include "boundary/open_cells.h"

#include "geometry/patch_openings.h"
#include "kernels/momentum/table.h"
#include "shapes/zone_shape.h"

// The inner cell's centre should lie this many cells from the patch.
static const double INNER_DISTANCE = 1.5;

// The pressure of an inner cell is from the last iteration or step, which is stable only if its
// weight is well below 1.
static const double MOST_REACH = 0.5;

static const double LEAST_INNER_FLUID = 0.3;

// A zone that ends on the patch holds at least this fraction of a path to it.
static const double MOST_OF_A_PATH = 0.999;

// Finds the point of the patch's plane that is nearest to a cell's centre. Returns the distance,
// which is positive in the fluid.
static double find_foot(const Grid *grid, const OpenCell *open, const CutCell *cut,
                        const int64_t at[AXES], double foot[AXES]) {
  grid_position(grid, at, NO_AXIS, foot);
  const double distance = dot(open->normal, cut->centroid) - dot(open->normal, foot);
  for (int axis = 0; axis < AXES; axis++) foot[axis] += distance * open->normal[axis];
  return distance;
}

static bool may_be_inner(const CutCells *cut_cells, const CutCell *cut, const int64_t at[AXES]) {
  return grid_control_volume(&cut_cells->config->grid, at, NO_AXIS) > 0 &&
         cut_cells_fluid_fraction(cut_cells, at) > LEAST_INNER_FLUID &&
         cut_cells_region(cut_cells, at) == cut_cells_region(cut_cells, cut->at) &&
         !cut_cells_is_outlet(cut_cells, at);
}

// Without a fit cell in the halo's reach, the cell is its own inner one, with no weight.
static void find_inner(const CutCells *cut_cells, OpenCell *open, OpenCellPlace *place) {
  const Grid *grid = &cut_cells->config->grid;
  const CutCell *cut = place->cut;
  const double own = open->distance = find_foot(grid, open, cut, cut->at, place->feet[0]);
  double spans[AXES], least = INFINITY;
  Box around;
  for (int axis = 0; axis < AXES; axis++) {
    const int64_t reach = MAX_HALO_DEPTH * cut_cells->level.layout.reach[axis];
    spans[axis] = open->normal[axis] * axis_width(&grid->axis[axis], cut->at[axis]);
    around.lo[axis] = cut->at[axis] - reach;
    around.hi[axis] = cut->at[axis] + reach + 1;
  }
  memcpy(place->feet[1], place->feet[0], sizeof place->feet[0]);
  FOR_EACH_CELL(at, around) {
    double foot[AXES];
    const double distance = find_foot(grid, open, cut, at, foot);
    if (!(fabs(own) < MOST_REACH * distance) || !may_be_inner(cut_cells, cut, at)) continue;
    const double excess = 0.5 * (distance - INNER_DISTANCE * sqrt(dot(spans, spans)));
    double squares = excess * excess;
    for (int axis = 0; axis < AXES; axis++)
      squares += (foot[axis] - place->feet[0][axis]) * (foot[axis] - place->feet[0][axis]);
    if (squares >= least) continue;
    least = squares;
    open->reach = own / distance;
    for (int axis = 0; axis < AXES; axis++) open->inner[axis] = (int32_t)at[axis];
    memcpy(place->feet[1], foot, sizeof foot);
  }
}

static void add_cell(const OpenCellLists *lists, const CutCell *cut, int64_t number) {
  OpenCell *open = &lists->cells[number];
  *open = (OpenCell){.at = NARROWED(cut->at),
                     .inner = NARROWED(cut->at),
                     .area = cut->area,
                     .is_main = cut->is_main_opening};
  const double length = sqrt(dot(cut->normal, cut->normal));
  for (int axis = 0; axis < AXES && length > 0; axis++)
    open->normal[axis] = cut->normal[axis] / length;
  lists->places[number].cut = cut;
  find_inner(lists->cut_cells, open, &lists->places[number]);
}

// The fraction that a zone holds of a path along the axes from the inner cell's centre to the
// patch.
static double share_of_path(ZoneShape *shape, const OpenCell *open, const CutCell *cut) {
  double point[AXES], length = 0, inside = 0;
  grid_position(&shape->config.grid, (int64_t[]){open->inner[0], open->inner[1], open->inner[2]},
                NO_AXIS, point);
  for (int axis = 0; axis < AXES; axis++) {
    const double lo = fmin(point[axis], cut->centroid[axis]);
    const double hi = fmax(point[axis], cut->centroid[axis]);
    if (hi > lo) inside += zone_shape_chord(shape, ray_through(point, axis, lo, hi));
    length += hi - lo;
    point[axis] = cut->centroid[axis];
  }
  return length > 0 ? inside / length : 0;
}

static void drop_inner(OpenCell *open, OpenCellPlace *place) {
  open->reach = 0;
  memcpy(open->inner, open->at, sizeof open->inner);
  memcpy(place->feet[1], place->feet[0], sizeof place->feet[0]);
}

// The pressure has a kink at the edge of a porous zone or a fan, so no line may be laid across it.
static Status stop_at_zone(const OpenCellLists *lists, const Zone *zone, Error *error) {
  ZoneShape shape;
  Status status = zone_shape_create(&shape, lists->cut_cells->config, zone, error);
  for (int64_t n = 0; n < lists->count && status == STATUS_OK; n++) {
    OpenCellPlace *place = &lists->places[n];
    const double share = share_of_path(&shape, &lists->cells[n], place->cut);
    if (share >= MOST_OF_A_PATH)
      place->is_in_zone = true;
    else if (share > 0)
      drop_inner(&lists->cells[n], place);
  }
  if (status == STATUS_OK) status = solid_set_status(&shape.set, error);
  zone_shape_release(&shape);
  return status;
}

// Stiff zones bear such pressures that the inner cell's lag would upset the free fluid.
static Status stop_at_zones(const OpenCellLists *lists, Error *error) {
  const Case *config = lists->cut_cells->config;
  for (int n = 0; n < config->zones.count && lists->count > 0; n++)
    if (zone_has_force(&config->zones.items[n]))
      TRY(stop_at_zone(lists, &config->zones.items[n], error));
  for (int64_t n = 0; n < lists->count && config->has_stiff_zones; n++)
    if (!lists->places[n].is_in_zone) drop_inner(&lists->cells[n], &lists->places[n]);
  return STATUS_OK;
}

// Returns -1 for a wall.
static int64_t opening_of(const CutCells *cut_cells, const CutCell *cut) {
  if (!boundary_is_permeable(cut_cell_surface(cut_cells->config, cut)->boundary)) return -1;
  return patch_opening_near(cut_cells, cut->surface, cut->centroid);
}

// Sorts the cells by their openings, by counting. The openings are in the order of their surfaces.
Status open_cells_create(OpenCellLists *lists, const Level *level, const CutCells *cut_cells,
                         const IBFields *ib, Arena *arena, Error *error) {
  const Case *config = cut_cells->config;
  const CutCell *cuts = cut_cells->cells.items;
  const int64_t openings = cut_cells->openings.count;
  const int64_t count = openings > 0 ? cut_cells->cells.count : 0;
  *lists = (OpenCellLists){level, cut_cells, ib};
  TRY_ALLOC(arena, lists->firsts, config->surfaces.count + 1, error);
  TRY_ALLOC(arena, lists->opening_firsts, openings + 1, error);
  for (int64_t n = 0; n < count; n++) {
    const int64_t opening = opening_of(cut_cells, &cuts[n]);
    if (opening < 0) continue;
    lists->opening_firsts[opening]++;
    lists->firsts[cuts[n].surface + 1]++;
  }
  for (int n = 0; n < config->surfaces.count; n++) lists->firsts[n + 1] += lists->firsts[n];
  for (int64_t n = 0; n < openings; n++) lists->opening_firsts[n + 1] += lists->opening_firsts[n];
  lists->count = lists->opening_firsts[openings];
  TRY_ALLOC(arena, lists->cells, lists->count, error);
  TRY_ALLOC(arena, lists->places, lists->count, error);
  for (int64_t n = count - 1; n >= 0; n--) {
    const int64_t opening = opening_of(cut_cells, &cuts[n]);
    if (opening >= 0) add_cell(lists, &cuts[n], --lists->opening_firsts[opening]);
  }
  TRY(stop_at_zones(lists, error));
  lists->uploaded =
      device_clone(level->device, lists->cells, lists->count * (int64_t)sizeof(OpenCell));
  return STATUS_OK;
}

OpenCells open_cells_arguments(const OpenCellLists *lists, int surface, const Field velocity[AXES],
                               Field pressure) {
  const Boundary *patch = lists->cut_cells->config->surfaces.items[surface].boundary;
  OpenCells args = {.grid = level_sweep(lists->level, velocity->precision),
                    .cells = lists->count > 0 ? lists->uploaded + lists->firsts[surface] : NULL,
                    .pressure = pressure,
                    .mass_source = lists->ib->mass_source,
                    .is_outlet = boundary_is_outlet(patch)};
  memcpy(args.velocity, velocity, sizeof args.velocity);
  memcpy(args.aperture, lists->ib->aperture, sizeof args.aperture);
  return args;
}

Sweep open_cells_sweep(const OpenCellLists *lists, int surface, Precision precision) {
  return sweep_over_list(lists->firsts[surface + 1] - lists->firsts[surface], precision);
}

OpeningFlows open_cells_opening_flows(const OpenCellLists *lists, int64_t opening,
                                      const Field velocity[AXES]) {
  const int64_t *firsts = &lists->opening_firsts[opening];
  OpenCells args = open_cells_arguments(lists, lists->cut_cells->openings.items[opening].surface,
                                        velocity, (Field){0});
  if (lists->count > 0) args.cells = lists->uploaded + firsts[0];
  const Sweep sweep = sweep_over_list(firsts[1] - firsts[0], velocity->precision);
  const Level *level = lists->level;
  const Reduction gross =
      level_combine(level, reduce_outlet_cell_flows(level->device, sweep, &args));
  const Reduction net =
      level_combine(level, reduce_outlet_cell_net_flow(level->device, sweep, &args));
  return (OpeningFlows){reduction_sum(&gross, OUTLET_INFLOW), reduction_sum(&gross, OUTLET_OUTFLOW),
                        reduction_sum(&net, 0)};
}

void open_cells_clear_outlets(const Level *level, const IBFields *ib, Field field) {
  if (!level->shape.has_outlet_cells) return;
  launch_clear_outlet_cells(level->device, level_sweep(level, field.precision),
                            &(OutletCellMask){.field = field, .outlet_cells = ib->outlet_cells});
}
