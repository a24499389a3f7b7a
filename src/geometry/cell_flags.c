#include "geometry/cell_flags.h"

#include <assert.h>

#include "grid/periodic.h"

// Two surfaces are the sides of a plate if the cosine between their normals is below this.
static const double OPPOSED_COSINE = -0.5;

// A wall that meets a face of the box at a smaller cosine than this makes a corner, and no gap.
static const double PARALLEL_COSINE = 0.999;

// The walls of a slit are parallel within this cosine.
static const double SLIT_COSINE = 0.9999;

// Beside a slanted sheet a slit has whole cells, which may not touch unless it is so many wide.
static const double LEAST_STEPPED_SLIT = 1;

// Rounding must not make a plate of exactly one cell count as thinner than a cell.
static const double ALMOST_ONE = 0.999;

enum { REGULAR_MARGIN = MAX_HALO_DEPTH + 1, REGULAR_BLOCK = 8 };

typedef struct {
  CellFlags *flags;
  SolidSet *solid_set;
  int axis;
  int64_t at[AXES]; // the row of cells; a ray along an edge follows its low corner
  bool is_edge;
} Row;

// Sets flags in the cells that touch the ray at one index along it, and in their periodic images.
static void flag_cells(const Row *row, int64_t index, unsigned bits) {
  const GridAxis *along = &row->solid_set->config->grid.axis[row->axis];
  Box cells;
  for (int n = 0; n < AXES; n++) {
    cells.lo[n] = row->at[n] - row->is_edge;
    cells.hi[n] = row->at[n] + 1;
  }
  cells = box_with_range(cells, row->axis, -along->periodic, along->periodic + 1);
  FOR_EACH_CELL(image, cells) {
    Index3 cell = index_beside(image, row->axis, 0);
    cell.at[row->axis] = axis_wrap(along, index) + image[row->axis] * along->cells;
    if (box_contains(row->flags->box, cell.at))
      row->flags->bits[box_position(row->flags->box, cell.at)] |= (uint16_t)bits;
  }
}

static bool is_in_box(const Row *row, double at) {
  const double slack = 2 * row->solid_set->tolerance[row->axis];
  return at >= row->solid_set->box.lo[row->axis] - slack &&
         at <= row->solid_set->box.hi[row->axis] + slack;
}

static int64_t nearest_node(const GridAxis *along, double at) {
  const int64_t cell = axis_cell_at(along, at);
  return at < axis_centre(along, cell) ? cell : cell + 1;
}

static void flag_crossing(const Row *row, double at) {
  const GridAxis *along = &row->solid_set->config->grid.axis[row->axis];
  const int64_t node = nearest_node(along, at);
  flag_cells(row, axis_cell_at(along, at), CELL_CUT);
  if (fabs(at - along->nodes[node]) > row->solid_set->tolerance[row->axis]) return;
  flag_cells(row, node - 1, CELL_CUT);
  flag_cells(row, node, CELL_CUT | CELL_FLUSH << row->axis);
}

static void record_last_cell(int64_t *last, const Grid *grid, Index3 cell) {
  for (int n = 0; n < AXES; n++)
    cell.at[n] = min_int(axis_wrap(&grid->axis[n], cell.at[n]), grid->axis[n].cells - 1);
  *last = max_int(*last, 1 + box_position(grid_box(grid), cell.at));
}

static bool is_finer(FineSlit one, FineSlit other) {
  if (one.margin != other.margin) return one.margin < other.margin;
  if (one.width != other.width) return one.width < other.width;
  return one.needed_cell != other.needed_cell ? one.needed_cell < other.needed_cell
                                              : one.cell < other.cell;
}

// Whether the solid on either side of a gap ends within a distance along the ray.
static bool has_thin_side(const Trace *trace, const Crossing pair[2], double distance) {
  for (int64_t n = 0; n + 1 < trace->crossings.count; n++) {
    const Crossing *plate = &trace->crossings.items[n];
    if (plate->enters && plate[1].at - plate[0].at < distance &&
        (plate[1].at == pair[0].at || plate[0].at == pair[1].at))
      return true;
  }
  return false;
}

// Walls that only touch each other are no slit. `cell_size` is along the normal.
static void record_slit(const Row *row, const Crossing pair[2], Index3 cell, double cell_size) {
  const double cosine = fabs(pair->normal[row->axis]), width = (pair[1].at - pair[0].at) * cosine;
  if (dot(pair[0].normal, pair[1].normal) > -SLIT_COSINE ||
      width <= 10 * row->solid_set->tolerance[row->axis])
    return;
  const bool is_in_steps =
      cosine < 1 - 1e-9 && has_thin_side(&row->solid_set->trace, pair, cell_size / cosine);
  FineSlit slit = {width / cell_size / (is_in_steps ? LEAST_STEPPED_SLIT : LEAST_SLIT), width,
                   width * (is_in_steps ? 0.25 : 10)};
  record_last_cell(&slit.cell, &row->solid_set->config->grid, cell);
  slit.cell--;
  if (is_finer(slit, row->flags->finest_slit)) row->flags->finest_slit = slit;
}

// The bits of positive numbers have their order. Each member is compared among the ranks that are
// still in the running.
void cell_flags_combine_slits(CellFlags *flags, const World *world) {
  int64_t words[4];
  static_assert(sizeof words == sizeof(FineSlit), "a slit has four words");
  memcpy(words, &flags->finest_slit, sizeof words);
  bool is_finest = true;
  for (int n = 0; n < COUNT_OF(words); n++) {
    int64_t negated = is_finest ? -words[n] : INT64_MIN;
    world_max(world, &negated, 1);
    is_finest &= words[n] == -negated;
    words[n] = -negated;
  }
  memcpy(&flags->finest_slit, words, sizeof words);
}

static void flag_sheet(const Row *row, const Crossing pair[2]) {
  const GridAxis *along = &row->solid_set->config->grid.axis[row->axis];
  const double slack = 8 * row->solid_set->tolerance[row->axis];
  const int64_t last = axis_cell_at(along, pair[1].at + slack);
  for (int64_t index = axis_cell_at(along, pair[0].at - slack); index <= last; index++)
    flag_cells(row, index, CELL_THIN | CELL_CUT);
}

// Handles two successive crossings that are the sides of a thin plate or a narrow gap. A plate that
// is no sheet is made watertight by filling each cell in which a ray through the centres meets its
// mid-surface.
static void flag_thin_feature(const Row *row, const Crossing pair[2]) {
  const Grid *grid = &row->solid_set->config->grid;
  const GridAxis *along = &grid->axis[row->axis];
  const double middle = 0.5 * (pair[0].at + pair[1].at);
  if (dot(pair[0].normal, pair[1].normal) > OPPOSED_COSINE || !is_in_box(row, middle)) return;
  Index3 cell = index_beside(row->at, row->axis, 0);
  cell.at[row->axis] = axis_cell_at(along, middle + row->solid_set->tolerance[row->axis]);
  double extents[AXES]; // of the cell along the plate's normal, scaled as the thickness is
  for (int n = 0; n < AXES; n++)
    extents[n] = fabs(pair[1].normal[n] - pair[0].normal[n]) *
                 axis_width(&grid->axis[n], min_int(cell.at[n], grid->axis[n].cells - 1));
  const double thickness =
      (pair[1].at - pair[0].at) * fabs(pair[1].normal[row->axis] - pair[0].normal[row->axis]);
  if (!(thickness < ALMOST_ONE * sqrt(dot(extents, extents)))) return;
  record_last_cell(&(pair->enters ? row->flags->thin : row->flags->narrow)[pair->solid], grid,
                   cell);
  const bool is_modelled =
      solid_models_thin_parts(&row->solid_set->config->solids.items[pair->solid]);
  if (!pair->enters && is_modelled) record_slit(row, pair, cell, 0.5 * sqrt(dot(extents, extents)));
  if (!pair->enters) return;
  if (is_modelled)
    flag_sheet(row, pair);
  else if (!row->is_edge)
    flag_cells(row, cell.at[row->axis], CELL_FILLED | CELL_CUT);
}

// A gap may also lie between a solid and a face of the box that no fluid crosses.
static void flag_gap_at_box(const Row *row, const Trace *trace, int side) {
  const SolidSet *solid_set = row->solid_set;
  const int64_t count = trace->crossings.count;
  if (count == 0 || solid_set->config->grid.axis[row->axis].periodic ||
      boundary_is_permeable(case_boundary_at(solid_set->config, row->axis, side, row->at)))
    return;
  Crossing pair[2];
  pair[1 - side] = trace->crossings.items[side == SIDE_LOW ? 0 : count - 1];
  if (pair[1 - side].enters != (side == SIDE_LOW)) return;
  pair[side] = (Crossing){(side == SIDE_LOW ? solid_set->box.lo : solid_set->box.hi)[row->axis],
                          .solid = pair[1 - side].solid};
  pair[side].normal[row->axis] = -outward(side);
  if (fabs(pair[1 - side].normal[row->axis]) > PARALLEL_COSINE) flag_thin_feature(row, pair);
}

static void flag_centres(const Row *row, const Trace *trace) {
  const GridAxis *along = &row->solid_set->config->grid.axis[row->axis];
  const Box box = row->flags->box;
  bool is_solid = trace->solid != NO_SOLID;
  Index3 cell = index_beside(row->at, row->axis, 0);
  int64_t *index = &cell.at[row->axis], next = 0;
  for (*index = box.lo[row->axis]; *index < box.hi[row->axis]; ++*index) {
    while (next < trace->crossings.count &&
           trace->crossings.items[next].at < axis_centre(along, *index))
      is_solid = trace->crossings.items[next++].enters;
    if (is_solid) row->flags->bits[box_position(box, cell.at)] |= CELL_SOLID;
  }
}

static void trace_row(const Row *row, bool flags_centres) {
  const Grid *grid = &row->solid_set->config->grid;
  const GridAxis *along = &grid->axis[row->axis];
  double point[AXES];
  for (int n = 0; n < AXES; n++)
    point[n] = axis_position(&grid->axis[n], axis_wrap(&grid->axis[n], row->at[n]), row->is_edge) +
               (row->is_edge ? row->solid_set->tolerance[n] : 0);
  const Trace *trace =
      solid_set_trace(row->solid_set, ray_through(point, row->axis, axis_node(along, -2),
                                                  axis_node(along, along->cells + 2)));
  if (flags_centres) flag_centres(row, trace);
  for (int64_t n = 0; n < trace->crossings.count; n++) {
    const Crossing *crossing = &trace->crossings.items[n];
    if (is_in_box(row, crossing->at)) flag_crossing(row, crossing->at);
    if (n + 1 < trace->crossings.count) flag_thin_feature(row, crossing);
  }
  for (int side = 0; side < SIDES; side++) flag_gap_at_box(row, trace, side);
}

static void trace_rows(CellFlags *flags, SolidSet *solid_set, int axis, bool is_edge,
                       bool flags_centres) {
  Box rows = flags->box;
  for (int n = 0; n < AXES; n++)
    rows.hi[n] += is_edge && !axis_is_flat(&solid_set->config->grid.axis[n]);
  rows = box_with_range(rows, axis, 0, 1);
  FOR_EACH_CELL(at, rows)
    trace_row(&(Row){flags, solid_set, axis, {at[0], at[1], at[2]}, is_edge}, flags_centres);
}

// A slanted plate that is a little thicker than a cell may leave fluid in two opposite corners.
static bool has_two_sides(SolidSet *solid_set, const int64_t at[AXES]) {
  const Grid *grid = &solid_set->config->grid;
  double centre[AXES];
  grid_position(grid, wrapped_index(grid, at).at, NO_AXIS, centre);
  const WallPlanes near = solid_set_walls_near(solid_set, centre);
  const WallPlane *first = NULL;
  for (const WallPlane *wall = near.walls; wall < near.walls + near.count; wall++) {
    double reach = 0;
    for (int n = 0; n < AXES; n++)
      reach += 0.5 * fabs(wall->normal[n]) * axis_width(&grid->axis[n], at[n]);
    if (fabs(wall_distance(wall, centre)) > ALMOST_ONE * reach) continue;
    if (first && dot(first->normal, wall->normal) < OPPOSED_COSINE) return true;
    if (!first) first = wall;
  }
  return false;
}

static void flag_regular_block(CellFlags *flags, const Layout *layout, Box block) {
  const int64_t *reach = layout->reach;
  const Box around =
      box_grown(block, (int64_t[]){REGULAR_MARGIN * reach[0], REGULAR_MARGIN * reach[1],
                                   REGULAR_MARGIN * reach[2]});

  unsigned all = 0;
  FOR_EACH_CELL(at, around) all |= flags->bits[box_position(flags->box, at)];
  if (all & CELL_CUT) return;
  FOR_EACH_CELL(at, block) flags->bits[box_position(flags->box, at)] |= CELL_REGULAR;
}

// CELL_REGULAR only lets later stages skip work, so it may depend on the partition.
static void flag_regular(CellFlags *flags, const Layout *layout) {
  Box blocks = {{0}, {0}};
  for (int axis = 0; axis < AXES; axis++)
    blocks.hi[axis] = divide_up(box_extent(flags->box, axis), REGULAR_BLOCK);
  FOR_EACH_CELL(at, blocks) {
    Box block;
    for (int axis = 0; axis < AXES; axis++) {
      block.lo[axis] =
          flags->box.lo[axis] + REGULAR_MARGIN * layout->reach[axis] + REGULAR_BLOCK * at[axis];
      block.hi[axis] = min_int(block.lo[axis] + REGULAR_BLOCK,
                               flags->box.hi[axis] - REGULAR_MARGIN * layout->reach[axis]);
    }
    if (box_cells(block) > 0) flag_regular_block(flags, layout, block);
  }
}

// A facet in open fluid with no flagged cell around it belongs to a feature that lies between rays.
static void find_missed_parts(CellFlags *flags, const SolidSet *solid_set, int solid, Box owned) {
  const Grid *grid = &solid_set->config->grid;
  const TriMesh *mesh = &solid_set->bodies[solid].mesh;
  for (int64_t n = 0; n < mesh->facets.count; n++) {
    double centre[AXES];
    trimesh_facet_centre(mesh, &mesh->facets.items[n], centre);
    Index3 cell;
    Box around;
    bool is_missed = true;
    for (int axis = 0; axis < AXES; axis++) {
      cell.at[axis] = axis_cell_at(&grid->axis[axis], centre[axis]);
      around.lo[axis] = cell.at[axis] - 1;
      around.hi[axis] = cell.at[axis] + 2;
      is_missed &= centre[axis] > solid_set->box.lo[axis] + solid_set->tolerance[axis] &&
                   centre[axis] < solid_set->box.hi[axis] - solid_set->tolerance[axis] &&
                   !axis_is_flat(&grid->axis[axis]);
    }
    if (!is_missed || !box_contains(owned, cell.at) || cell_flags_at(flags, cell.at) ||
        wire_set_at(&solid_set->wires, grid, centre))
      continue;
    FOR_EACH_CELL(at, around) is_missed &= !cell_flags_at(flags, at);
    if (is_missed) record_last_cell(&flags->missed[solid], grid, cell);
  }
}

Status cell_flags_find(CellFlags *flags, SolidSet *solid_set, const Level *level, Arena *arena,
                       Error *error) {
  const Case *config = solid_set->config;
  const Box owned = level->owned;
  *flags = (CellFlags){.box = owned, .finest_slit = {INFINITY}};
  int first_axis = 0;
  for (int axis = AXES - 1; axis >= 0; axis--) {
    const GridAxis *along = &config->grid.axis[axis];
    if (axis_is_flat(along)) continue;
    flags->box.lo[axis] -= along->periodic || owned.lo[axis] > 0;
    flags->box.hi[axis] += along->periodic || owned.hi[axis] < along->cells;
    first_axis = axis;
  }
  TRY_ALLOC(arena, flags->bits, box_cells(flags->box), error);
  TRY_ALLOC(arena, flags->thin, config->solids.count, error);
  TRY_ALLOC(arena, flags->narrow, config->solids.count, error);
  TRY_ALLOC(arena, flags->missed, config->solids.count, error);
  for (int axis = first_axis; axis < AXES; axis++) {
    if (axis > first_axis && axis_is_flat(&config->grid.axis[axis])) continue;
    trace_rows(flags, solid_set, axis, false, axis == first_axis);
    trace_rows(flags, solid_set, axis, true, false);
  }
  FOR_EACH_CELL(at, flags->box) {
    uint16_t *bits = &flags->bits[box_position(flags->box, at)];
    if (*bits & CELL_SOLID && *bits & CELL_CUT && !(*bits & CELL_THIN) &&
        has_two_sides(solid_set, at))
      *bits |= CELL_FILLED;
  }
  for (int n = 0; n < config->solids.count; n++)
    if (!config->solids.items[n].invert) find_missed_parts(flags, solid_set, n, owned);
  flag_regular(flags, &level->layout);
  return solid_set_status(solid_set, error);
}
