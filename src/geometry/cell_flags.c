#include "geometry/cell_flags.h"

#include "grid/periodic.h"

// Two surfaces are the sides of a plate if the product of their normals is below this.
static const double OPPOSED = -0.5;

// A plate that is meant to be one cell thick is not thin for its rounding.
static const double NEARLY = 0.999;

enum { CALM_CELLS = MAX_HALO_DEPTH + 1, CALM_BLOCK = 8 };

typedef struct {
  CellFlags *flags;
  SolidSet *solid_set;
  int axis;
  int64_t at[AXES]; // the row of cells; a line along an edge follows its low corner
  bool is_edge;
} Row;

// The cells around the line at one index along it, and their periodic images.
static void mark(const Row *row, int64_t index, unsigned bits) {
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

static void mark_crossing(const Row *row, double at) {
  const GridAxis *along = &row->solid_set->config->grid.axis[row->axis];
  const int64_t node = nearest_node(along, at);
  mark(row, axis_cell_at(along, at), CELL_CUT);
  if (fabs(at - along->nodes[node]) > row->solid_set->tolerance[row->axis]) return;
  mark(row, node - 1, CELL_CUT);
  mark(row, node, CELL_CUT | CELL_FLUSH << row->axis);
}

static void note_place(int64_t *last, const Grid *grid, Index3 cell) {
  for (int n = 0; n < AXES; n++)
    cell.at[n] = min_int(axis_wrap(&grid->axis[n], cell.at[n]), grid->axis[n].cells - 1);
  *last = max_int(*last, 1 + box_position(grid_box(grid), cell.at));
}

// The two crossings may be the sides of a plate or of a gap. No fluid passes a plate if every line
// between two centres is stopped where it meets its middle.
static void mark_plate(const Row *row, const Crossing pair[2]) {
  const Grid *grid = &row->solid_set->config->grid;
  const GridAxis *along = &grid->axis[row->axis];
  const double middle = 0.5 * (pair[0].at + pair[1].at);
  if (dot(pair[0].normal, pair[1].normal) > OPPOSED || !is_in_box(row, middle)) return;
  Index3 cell = index_beside(row->at, row->axis, 0);
  cell.at[row->axis] = axis_cell_at(along, middle + row->solid_set->tolerance[row->axis]);
  double extents[AXES]; // of the cell across the plate, in the same unit as the thickness
  for (int n = 0; n < AXES; n++)
    extents[n] = fabs(pair[1].normal[n] - pair[0].normal[n]) *
                 axis_width(&grid->axis[n], min_int(cell.at[n], grid->axis[n].cells - 1));
  const double thickness =
      (pair[1].at - pair[0].at) * fabs(pair[1].normal[row->axis] - pair[0].normal[row->axis]);
  if (!(thickness < NEARLY * sqrt(dot(extents, extents)))) return;
  note_place(&(pair->enters ? row->flags->thin : row->flags->narrow)[pair->solid], grid, cell);
  if (!row->is_edge && pair->enters) mark(row, cell.at[row->axis], CELL_FILLED | CELL_CUT);
}

static void mark_centres(const Row *row, const Trace *trace) {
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

static void follow_row(const Row *row, bool marks_centres) {
  const Grid *grid = &row->solid_set->config->grid;
  const GridAxis *along = &grid->axis[row->axis];
  double point[AXES];
  for (int n = 0; n < AXES; n++)
    point[n] = axis_position(&grid->axis[n], axis_wrap(&grid->axis[n], row->at[n]), row->is_edge) +
               (row->is_edge ? row->solid_set->tolerance[n] : 0);
  const Trace *trace =
      solid_set_trace(row->solid_set, ray_through(point, row->axis, axis_node(along, -2),
                                                  axis_node(along, along->cells + 2)));
  if (marks_centres) mark_centres(row, trace);
  for (int64_t n = 0; n < trace->crossings.count; n++) {
    const Crossing *crossing = &trace->crossings.items[n];
    if (is_in_box(row, crossing->at)) mark_crossing(row, crossing->at);
    if (n + 1 < trace->crossings.count) mark_plate(row, crossing);
  }
}

static void follow_rows(CellFlags *flags, SolidSet *solid_set, int axis, bool is_edge,
                        bool marks_centres) {
  Box rows = flags->box;
  for (int n = 0; n < AXES; n++)
    rows.hi[n] += is_edge && !axis_is_flat(&solid_set->config->grid.axis[n]);
  rows = box_with_range(rows, axis, 0, 1);
  FOR_EACH_CELL(at, rows)
    follow_row(&(Row){flags, solid_set, axis, {at[0], at[1], at[2]}, is_edge}, marks_centres);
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
    if (fabs(wall_distance(wall, centre)) > NEARLY * reach) continue;
    if (first && dot(first->normal, wall->normal) < OPPOSED) return true;
    if (!first) first = wall;
  }
  return false;
}

static void flag_regular_block(CellFlags *flags, const Layout *layout, Box block) {
  const int64_t *reach = layout->reach;
  const Box around = box_grown(
      block, (int64_t[]){CALM_CELLS * reach[0], CALM_CELLS * reach[1], CALM_CELLS * reach[2]});

  unsigned all = 0;
  FOR_EACH_CELL(at, around) all |= flags->bits[box_position(flags->box, at)];
  if (all & CELL_CUT) return;
  FOR_EACH_CELL(at, block) flags->bits[box_position(flags->box, at)] |= CELL_REGULAR;
}

// This only saves time, so it may differ between ranks.
static void flag_regular(CellFlags *flags, const Layout *layout) {
  Box blocks = {{0}, {0}};
  for (int axis = 0; axis < AXES; axis++)
    blocks.hi[axis] = divide_up(box_extent(flags->box, axis), CALM_BLOCK);
  FOR_EACH_CELL(at, blocks) {
    Box block;
    for (int axis = 0; axis < AXES; axis++) {
      block.lo[axis] =
          flags->box.lo[axis] + CALM_CELLS * layout->reach[axis] + CALM_BLOCK * at[axis];
      block.hi[axis] = min_int(block.lo[axis] + CALM_BLOCK,
                               flags->box.hi[axis] - CALM_CELLS * layout->reach[axis]);
    }
    if (box_cells(block) > 0) flag_regular_block(flags, layout, block);
  }
}

// A facet in the open fluid, with no touched cell around it, is of a part that lies between lines.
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
    if (!is_missed || !box_contains(owned, cell.at) || cell_flags_at(flags, cell.at)) continue;
    FOR_EACH_CELL(at, around) is_missed &= !cell_flags_at(flags, at);
    if (is_missed) note_place(&flags->missed[solid], grid, cell);
  }
}

Status cell_flags_find(CellFlags *flags, SolidSet *solid_set, const Level *level, Arena *arena,
                       Error *error) {
  const Case *config = solid_set->config;
  const Box owned = level->owned;
  *flags = (CellFlags){.box = owned};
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
    follow_rows(flags, solid_set, axis, false, axis == first_axis);
    follow_rows(flags, solid_set, axis, true, false);
  }
  FOR_EACH_CELL(at, flags->box) {
    uint16_t *bits = &flags->bits[box_position(flags->box, at)];
    if (*bits & CELL_SOLID && *bits & CELL_CUT && has_two_sides(solid_set, at))
      *bits |= CELL_FILLED;
  }
  for (int n = 0; n < config->solids.count; n++)
    if (!config->solids.items[n].invert) find_missed_parts(flags, solid_set, n, owned);
  flag_regular(flags, &level->layout);
  return solid_set_status(solid_set, error);
}
