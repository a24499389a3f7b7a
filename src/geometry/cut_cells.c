#include "geometry/cut_cells.h"

#include <assert.h>

#include "geometry/checks.h"
#include "geometry/regions.h"
#include "geometry/wall_coefficient.h"
#include "shapes/fractions.h"

// A sliver of a face carries next to nothing, since the flow stands still at the wall, and would
// leave the pressure behind it ill defined. So it is closed.
static const double LEAST_APERTURE = 0.01, NEARLY_OPEN = 1 - 1e-5;

const Boundary *cut_cells_boundary_of(const CutCells *cut_cells, const int64_t at[AXES], int axis) {
  if (at[axis] > 0 && at[axis] < cut_cells->config->grid.axis[axis].cells) return NULL;
  return case_boundary_at(cut_cells->config, axis, at[axis] > 0, at);
}

double cut_cells_wetted_beside(const CutCells *cut_cells, const int64_t at[AXES], int staggered,
                               int axis, int side) {
  const GridAxis *across = &cut_cells->config->grid.axis[axis],
                 *along = &cut_cells->config->grid.axis[staggered];
  if (axis == staggered || across->periodic ||
      at[axis] != (side == SIDE_LOW ? 0 : across->cells - 1))
    return 1;
  double dry = 0;
  for (int by = -1; by <= 0; by++) {
    const Index3 face = index_beside(index_beside(at, staggered, by).at, axis, side);
    dry += 0.5 * axis_width(along, face.at[staggered]) *
           (1 - cut_cells_aperture(cut_cells, face.at, axis));
  }
  return fmax(1 - dry / axis_gap(along, at[staggered]), 0);
}

// Flat axes count only if all are.
bool cut_cells_is_shut(const CutCells *cut_cells, const int64_t at[AXES]) {
  const bool is_alone = box_cells(grid_box(&cut_cells->config->grid)) == 1;
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES;
    if (axis_is_flat(&cut_cells->config->grid.axis[axis]) && !is_alone) continue;
    if (cut_cells_aperture(cut_cells, index_beside(at, axis, face % SIDES).at, axis) > 0)
      return false;
  }
  return true;
}

bool cut_cells_is_cut(const CutCells *cut_cells, const int64_t at[AXES]) {
  for (int face = 0; face < AXES * SIDES; face++)
    if (cut_cells_aperture(cut_cells, index_beside(at, face / SIDES, face % SIDES).at,
                           face / SIDES) < 1)
      return true;
  return false;
}

int cut_cells_solid_of(CutCells *cut_cells, const int64_t at[AXES], int staggered) {
  const int last = cut_cells->config->solids.count - 1;
  if (last == 0) return last;
  double position[AXES];
  grid_position(&cut_cells->config->grid, at, staggered, position);
  int solid = solid_set_solid_near(&cut_cells->solid_set, position);
  const Box near = box_grown((Box){{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}},
                             cut_cells->level.layout.reach);
  FOR_EACH_CELL(cell, near) {
    if (solid == NO_SOLID && grid_control_volume(&cut_cells->config->grid, cell, NO_AXIS) > 0)
      solid = fraction_of(&cut_cells->solid_set, cell, NO_AXIS, 0).solid;
  }
  return solid == NO_SOLID ? last : solid;
}

// A face on a surface is as open as the less open of its two sides. A face of the box is seen a
// hair inside, where a round surface that only touches it has opened a chord: one that is half as
// long as at four times that depth.
static double find_aperture(SolidSet *solid_set, const CellFlags *flags, const int64_t at[AXES],
                            int axis) {
  const unsigned own = cell_flags_at(flags, at);
  const unsigned both = own | cell_flags_at(flags, index_beside(at, axis, -1).at);
  if (both & CELL_FILLED) return 0;
  if (!(both & CELL_CUT)) return both & CELL_SOLID ? 0 : 1;
  const double offset = own & CELL_FLUSH << axis ? 2 * solid_set->tolerance[axis] : 0;
  double aperture = fraction_of(solid_set, at, axis, offset).fluid;
  if (offset > 0) aperture = fmin(aperture, fraction_of(solid_set, at, axis, -offset).fluid);
  const GridAxis *along = &solid_set->config->grid.axis[axis];
  if (!along->periodic && at[axis] % along->cells == 0 && aperture > 0 && aperture < NEARLY_OPEN)
    aperture +=
        aperture -
        fraction_of(solid_set, at, axis, (at[axis] ? -4 : 4) * solid_set->tolerance[axis]).fluid;
  return aperture < LEAST_APERTURE ? 0 : aperture > NEARLY_OPEN ? 1 : aperture;
}

static void exchange_fields(const CutCells *cut_cells, const Field *fields, int count) {
  level_exchange(&cut_cells->level, fields, count, cut_cells->level.shape.halo_depth);
}

static void find_apertures(CutCells *cut_cells, const CellFlags *flags) {
  for (int axis = 0; axis < AXES; axis++) {
    const Box faces = level_points(&cut_cells->level, axis);
    FOR_EACH_CELL(at, faces)
      *cut_cells_entry(cut_cells, cut_cells->aperture[axis], at) =
          (float)find_aperture(&cut_cells->solid_set, flags, at, axis);
  }
  exchange_fields(cut_cells, cut_cells->aperture, AXES);
}

// Closes all faces of the cells that are in no region.
static void close_dead_cells(CutCells *cut_cells) {
  for (int axis = 0; axis < AXES; axis++) {
    const Box faces = level_points(&cut_cells->level, axis);
    const GridAxis *along = &cut_cells->config->grid.axis[axis];
    FOR_EACH_CELL(at, faces) {
      const bool is_last = !along->periodic && at[axis] == along->cells;
      if (cut_cells_region(cut_cells, index_beside(at, axis, -is_last).at) == NO_REGION)
        *cut_cells_entry(cut_cells, cut_cells->aperture[axis], at) = 0;
    }
  }
  exchange_fields(cut_cells, cut_cells->aperture, AXES);
}

// The components of a wall's vector add up if they are faces of a box.
static void add_wall(CutCells *cut_cells, CutCell cell, bool is_slanted) {
  const double *normal = cell.normal;
  cell.area =
      is_slanted ? sqrt(dot(normal, normal)) : fabs(normal[0]) + fabs(normal[1]) + fabs(normal[2]);
  LIST_ADD(&cut_cells->cells, cell);
}

// Takes the walls of other solids out of the cell's, and lists them on their own.
static void add_secondary_cells(CutCells *cut_cells, CutCell *host, const Fraction *fraction) {
  const Walls near = solid_set_walls_near(&cut_cells->solid_set, fraction->inside);
  for (int n = -1; n < near.count; n++) {
    CutCell secondary = {{host->at[0], host->at[1], host->at[2]},
                         n < 0 ? fraction->other_solid : near.walls[n].solid,
                         true};
    bool is_new = secondary.solid != NO_SOLID && secondary.solid != host->solid &&
                  (n < 0 || secondary.solid != fraction->other_solid);
    for (int earlier = 0; earlier < n; earlier++)
      is_new &= near.walls[earlier].solid != secondary.solid;
    if (is_new)
      wall_area_vector(&cut_cells->solid_set, secondary.at, secondary.solid, secondary.normal);
    if (dot(secondary.normal, secondary.normal) == 0) continue;
    for (int axis = 0; axis < AXES; axis++) host->normal[axis] -= secondary.normal[axis];
    add_wall(cut_cells, secondary, fraction->is_slanted);
  }
}

// Returns the cell's share of fluid. The open parts of its faces and the walls enclose that, which
// gives the walls' area as a vector.
static double add_cut_cell(CutCells *cut_cells, const int64_t at[AXES]) {
  const Fraction fraction = fraction_of(&cut_cells->solid_set, at, NO_AXIS, 0);
  CutCell cell = {{at[0], at[1], at[2]},
                  fraction.solid == NO_SOLID ? cut_cells_solid_of(cut_cells, at, NO_AXIS)
                                             : fraction.solid};
  for (int axis = 0; axis < AXES; axis++)
    cell.normal[axis] = grid_face_area(&cut_cells->config->grid, at, axis) *
                        (cut_cells_aperture(cut_cells, at, axis) -
                         cut_cells_aperture(cut_cells, index_beside(at, axis, 1).at, axis));
  if (cut_cells->config->solids.count > 1) add_secondary_cells(cut_cells, &cell, &fraction);
  add_wall(cut_cells, cell, fraction.is_slanted);
  return fmin(fmax(fraction.fluid, 1e-6), 1);
}

static void find_fractions(CutCells *cut_cells, const CellFlags *flags) {
  const Level *level = &cut_cells->level;
  Reduction volume = {.sum_count = 1};
  level_fill(level, &cut_cells->solid_fraction, 1, 1);
  FOR_EACH_CELL(at, level->owned) {
    if (cut_cells_region(cut_cells, at) == NO_REGION) continue;
    const double fluid =
        !(cell_flags_at(flags, at) & CELL_REGULAR) && cut_cells_is_cut(cut_cells, at)
            ? add_cut_cell(cut_cells, at)
            : 1;
    *cut_cells_entry(cut_cells, cut_cells->solid_fraction, at) = (float)(1 - fluid);
    reduction_add(&volume, 0,
                  cut_cells_fluid_fraction(cut_cells, at) *
                      grid_control_volume(&level->shape.grid, at, NO_AXIS));
  }
  exchange_fields(cut_cells, &cut_cells->solid_fraction, 1);
  volume = level_combine(level, volume);
  cut_cells->fluid_volume = reduction_sum(&volume, 0);
}

// Whether the stencil of a face, within the box, has another aperture than this one.
static bool sees_other_than(const CutCells *cut_cells, const int64_t at[AXES], int staggered,
                            double aperture, int reach) {
  const Box whole = grid_points(&cut_cells->config->grid, staggered);
  for (int axis = 0; axis < AXES; axis++) {
    for (int by = -reach; by <= reach; by++) {
      const Index3 other = index_beside(at, axis, by);
      const bool is_in_box = cut_cells->config->grid.axis[axis].periodic ||
                             (other.at[axis] >= 0 && other.at[axis] < whole.hi[axis]);
      if (is_in_box && cut_cells_aperture(cut_cells, other.at, staggered) != aperture) return true;
    }
  }
  return false;
}

static void add_cut_face(CutCells *cut_cells, const int64_t at[AXES], int axis) {
  CutFace face = {{at[0], at[1], at[2]}, axis, NO_SOLID, cut_cells_aperture(cut_cells, at, axis)};
  const bool is_closed = face.aperture == 0;
  for (int n = 0; n < AXES * SIDES && !is_closed; n++)
    face.covered_coeff += wall_covered_coeff(cut_cells, &face, n / SIDES, n % SIDES);
  if (face.covered_coeff == 0 &&
      !sees_other_than(cut_cells, at, axis, is_closed ? 0 : 1,
                       is_closed ? cut_cells->level.shape.velocity_depth : 1))
    return;
  const Boundary *boundary = cut_cells_boundary_of(cut_cells, at, axis);
  if (boundary_fixes_normal_velocity(boundary)) return;
  if (!is_closed) wall_coefficient_find(cut_cells, &face);
  if (face.aperture == 1 && face.wall_coeff == 0 && face.covered_coeff == 0) return;
  if (face.solid == NO_SOLID) face.solid = cut_cells_solid_of(cut_cells, at, axis);
  LIST_ADD(&cut_cells->faces, face);
}

static Status find_cuts(CutCells *cut_cells, const CellFlags *flags, Error *error) {
  find_fractions(cut_cells, flags);
  for (int axis = 0; axis < AXES; axis++) {
    const Box faces = level_points(&cut_cells->level, axis);
    FOR_EACH_CELL(at, faces) {
      if (!(cell_flags_at(flags, at) & CELL_REGULAR)) add_cut_face(cut_cells, at, axis);
    }
  }
  TRY(LIST_CHECK(&cut_cells->cells, error));
  TRY(LIST_CHECK(&cut_cells->faces, error));
  return solid_set_status(&cut_cells->solid_set, error);
}

static Status take_memory(CutCells *cut_cells, const LevelShape *shape, World *world,
                          Error *error) {
  TRY(solid_set_create(&cut_cells->solid_set, cut_cells->config, error));
  TRY(device_open(&cut_cells->host, DEVICE_CPU, 0, world->threads, error));
  TRY(level_create(&cut_cells->level, shape, world, &cut_cells->host, &cut_cells->arena, error));
  level_cleared_fields(&cut_cells->level, PRECISION_SINGLE, cut_cells->aperture, AXES);
  level_fields(&cut_cells->level, PRECISION_SINGLE, &cut_cells->solid_fraction, 1);
  level_fields(&cut_cells->level, PRECISION_SINGLE, &cut_cells->region, 1);
  return device_status(&cut_cells->host, error);
}

static Status look_closely(CutCells *cut_cells, const CellFlags *flags, Text *warnings,
                           Error *error) {
  find_apertures(cut_cells, flags);
  TRY(regions_find(cut_cells, warnings, error));
  close_dead_cells(cut_cells);
  TRY(world_agree(cut_cells->level.world, find_cuts(cut_cells, flags, error), error));
  return geometry_check(cut_cells, flags, warnings, error);
}

Status cut_cells_open_box(CutCells *cut_cells, const Case *config, Error *error) {
  *cut_cells = (CutCells){.config = config, .fluid_volume = grid_volume(&config->grid)};
  LIST_ADD(&cut_cells->regions,
           (Region){.has_outlet = case_has_boundary(config, boundary_is_outlet)});
  return LIST_CHECK(&cut_cells->regions, error);
}

Status cut_cells_create(CutCells *cut_cells, const Case *config, const LevelShape *shape,
                        World *world, Text *warnings, Error *error) {
  if (config->solids.count == 0)
    return world_agree(world, cut_cells_open_box(cut_cells, config, error), error);
  *cut_cells = (CutCells){.config = config};
  Arena scratch = {0};
  CellFlags flags;
  Status status = take_memory(cut_cells, shape, world, error);
  if (status == STATUS_OK)
    status = cell_flags_find(&flags, &cut_cells->solid_set, &cut_cells->level, &scratch, error);
  Status agreed = world_agree(world, status, error);
  assert(status == STATUS_OK || agreed != STATUS_OK);
  if (agreed == STATUS_OK) agreed = look_closely(cut_cells, &flags, warnings, error);
  arena_release(&scratch);
  return agreed;
}

void cut_cells_drop_fields(CutCells *cut_cells) {
  device_close(&cut_cells->host);
  memset(cut_cells->aperture, 0, sizeof cut_cells->aperture);
  cut_cells->solid_fraction = cut_cells->region = (Field){0};
}

void cut_cells_release(CutCells *cut_cells) {
  cut_cells_drop_fields(cut_cells);
  solid_set_release(&cut_cells->solid_set);
  free(cut_cells->faces.items);
  free(cut_cells->cells.items);
  free(cut_cells->regions.items);
  arena_release(&cut_cells->arena);
  *cut_cells = (CutCells){0};
}
