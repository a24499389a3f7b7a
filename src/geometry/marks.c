#include "geometry/marks.h"

#include "geometry/periodic.h"

// Two surfaces are the sides of a plate if the product of their normals is below this.
static const double OPPOSED = -0.5;

// A plate that is meant to be one cell thick is not thin for its rounding.
static const double NEARLY = 0.999;

enum { CALM_CELLS = MAX_HALO_DEPTH + 1, CALM_BLOCK = 8 };

typedef struct {
  Marks *marks;
  Scene *scene;
  int axis;
  int64_t at[AXES]; // the row of cells; a line along an edge follows its low corner
  bool is_edge;
} Row;

// The cells around the line at one index along it, and their periodic images.
static void mark(const Row *row, int64_t index, unsigned bits) {
  const GridAxis *along = &row->scene->spec->grid.axis[row->axis];
  Box cells;
  for (int n = 0; n < AXES; n++) {
    cells.lo[n] = row->at[n] - row->is_edge;
    cells.hi[n] = row->at[n] + 1;
  }
  cells = box_with_range(cells, row->axis, -along->periodic, along->periodic + 1);
  FOR_EACH_CELL(image, cells) {
    Place cell = place_beside(image, row->axis, 0);
    cell.at[row->axis] = axis_wrap(along, index) + image[row->axis] * along->cells;
    if (box_contains(row->marks->box, cell.at))
      row->marks->bits[box_position(row->marks->box, cell.at)] |= (uint16_t)bits;
  }
}

static bool is_in_box(const Row *row, double at) {
  const double slack = 2 * row->scene->tolerance[row->axis];
  return at >= row->scene->box.lo[row->axis] - slack && at <= row->scene->box.hi[row->axis] + slack;
}

static int64_t nearest_node(const GridAxis *along, double at) {
  const int64_t cell = axis_cell_at(along, at);
  return at < axis_centre(along, cell) ? cell : cell + 1;
}

static void mark_crossing(const Row *row, double at) {
  const GridAxis *along = &row->scene->spec->grid.axis[row->axis];
  const int64_t node = nearest_node(along, at);
  mark(row, axis_cell_at(along, at), MARK_TOUCHED);
  if (fabs(at - along->nodes[node]) > row->scene->tolerance[row->axis]) return;
  mark(row, node - 1, MARK_TOUCHED);
  mark(row, node, MARK_TOUCHED | MARK_FLUSH << row->axis);
}

static void note_place(int64_t *last, const Grid *grid, Place cell) {
  for (int n = 0; n < AXES; n++)
    cell.at[n] = min_int(axis_wrap(&grid->axis[n], cell.at[n]), grid->axis[n].cells - 1);
  *last = max_int(*last, 1 + box_position(grid_box(grid), cell.at));
}

// The two crossings may be the sides of a plate or of a gap. No fluid passes a plate if every line
// between two centres is stopped where it meets its middle.
static void mark_plate(const Row *row, const Crossing pair[2]) {
  const Grid *grid = &row->scene->spec->grid;
  const GridAxis *along = &grid->axis[row->axis];
  const double middle = 0.5 * (pair[0].at + pair[1].at);
  if (dot(pair[0].normal, pair[1].normal) > OPPOSED || !is_in_box(row, middle)) return;
  Place cell = place_beside(row->at, row->axis, 0);
  cell.at[row->axis] = axis_cell_at(along, middle + row->scene->tolerance[row->axis]);
  double extents[AXES]; // of the cell across the plate, in the same unit as the thickness
  for (int n = 0; n < AXES; n++)
    extents[n] = fabs(pair[1].normal[n] - pair[0].normal[n]) *
                 axis_width(&grid->axis[n], min_int(cell.at[n], grid->axis[n].cells - 1));
  const double thickness =
      (pair[1].at - pair[0].at) * fabs(pair[1].normal[row->axis] - pair[0].normal[row->axis]);
  if (!(thickness < NEARLY * sqrt(dot(extents, extents)))) return;
  note_place(&(pair->enters ? row->marks->thin : row->marks->narrow)[pair->solid], grid, cell);
  if (!row->is_edge && pair->enters) mark(row, cell.at[row->axis], MARK_FILLED | MARK_TOUCHED);
}

static void mark_centres(const Row *row, const Trace *trace) {
  const GridAxis *along = &row->scene->spec->grid.axis[row->axis];
  const Box box = row->marks->box;
  bool is_solid = trace->solid != NO_SOLID;
  Place cell = place_beside(row->at, row->axis, 0);
  int64_t *index = &cell.at[row->axis], next = 0;
  for (*index = box.lo[row->axis]; *index < box.hi[row->axis]; ++*index) {
    while (next < trace->crossings.count &&
           trace->crossings.items[next].at < axis_centre(along, *index))
      is_solid = trace->crossings.items[next++].enters;
    if (is_solid) row->marks->bits[box_position(box, cell.at)] |= MARK_SOLID;
  }
}

static void follow_row(const Row *row, bool marks_centres) {
  const Grid *grid = &row->scene->spec->grid;
  const GridAxis *along = &grid->axis[row->axis];
  double point[AXES];
  for (int n = 0; n < AXES; n++)
    point[n] = axis_position(&grid->axis[n], axis_wrap(&grid->axis[n], row->at[n]), row->is_edge) +
               (row->is_edge ? row->scene->tolerance[n] : 0);
  const Trace *trace =
      scene_trace(row->scene, segment_through(point, row->axis, axis_node(along, -2),
                                              axis_node(along, along->cells + 2)));
  if (marks_centres) mark_centres(row, trace);
  for (int64_t n = 0; n < trace->crossings.count; n++) {
    const Crossing *crossing = &trace->crossings.items[n];
    if (is_in_box(row, crossing->at)) mark_crossing(row, crossing->at);
    if (n + 1 < trace->crossings.count) mark_plate(row, crossing);
  }
}

static void follow_rows(Marks *marks, Scene *scene, int axis, bool is_edge, bool marks_centres) {
  Box rows = marks->box;
  for (int n = 0; n < AXES; n++) rows.hi[n] += is_edge && !axis_is_flat(&scene->spec->grid.axis[n]);
  rows = box_with_range(rows, axis, 0, 1);
  FOR_EACH_CELL(at, rows)
    follow_row(&(Row){marks, scene, axis, {at[0], at[1], at[2]}, is_edge}, marks_centres);
}

// A slanted plate that is a little thicker than a cell may leave fluid in two opposite corners.
static bool has_two_sides(Scene *scene, const int64_t at[AXES]) {
  const Grid *grid = &scene->spec->grid;
  double centre[AXES];
  grid_position(grid, wrapped_place(grid, at).at, NO_AXIS, centre);
  const Walls near = scene_walls_near(scene, centre);
  const Wall *first = NULL;
  for (const Wall *wall = near.walls; wall < near.walls + near.count; wall++) {
    double reach = 0;
    for (int n = 0; n < AXES; n++)
      reach += 0.5 * fabs(wall->normal[n]) * axis_width(&grid->axis[n], at[n]);
    if (fabs(wall_distance(wall, centre)) > NEARLY * reach) continue;
    if (first && dot(first->normal, wall->normal) < OPPOSED) return true;
    if (!first) first = wall;
  }
  return false;
}

static void mark_calm_block(Marks *marks, const Layout *layout, Box block) {
  const int64_t *reach = layout->reach;
  const Box around = box_grown(
      block, (int64_t[]){CALM_CELLS * reach[0], CALM_CELLS * reach[1], CALM_CELLS * reach[2]});

  unsigned all = 0;
  FOR_EACH_CELL(at, around) all |= marks->bits[box_position(marks->box, at)];
  if (all & MARK_TOUCHED) return;
  FOR_EACH_CELL(at, block) marks->bits[box_position(marks->box, at)] |= MARK_CALM;
}

// This only saves time, so it may differ between ranks.
static void mark_calm(Marks *marks, const Layout *layout) {
  Box blocks = {{0}, {0}};
  for (int axis = 0; axis < AXES; axis++)
    blocks.hi[axis] = divide_up(box_extent(marks->box, axis), CALM_BLOCK);
  FOR_EACH_CELL(at, blocks) {
    Box block;
    for (int axis = 0; axis < AXES; axis++) {
      block.lo[axis] =
          marks->box.lo[axis] + CALM_CELLS * layout->reach[axis] + CALM_BLOCK * at[axis];
      block.hi[axis] = min_int(block.lo[axis] + CALM_BLOCK,
                               marks->box.hi[axis] - CALM_CELLS * layout->reach[axis]);
    }
    if (box_cells(block) > 0) mark_calm_block(marks, layout, block);
  }
}

// A facet in the open fluid, with no touched cell around it, is of a part that lies between lines.
static void find_missed_parts(Marks *marks, const Scene *scene, int solid, Box owned) {
  const Grid *grid = &scene->spec->grid;
  const Mesh *mesh = &scene->bodies[solid].mesh;
  for (int64_t n = 0; n < mesh->facets.count; n++) {
    double centre[AXES];
    mesh_facet_centre(mesh, &mesh->facets.items[n], centre);
    Place cell;
    Box around;
    bool is_missed = true;
    for (int axis = 0; axis < AXES; axis++) {
      cell.at[axis] = axis_cell_at(&grid->axis[axis], centre[axis]);
      around.lo[axis] = cell.at[axis] - 1;
      around.hi[axis] = cell.at[axis] + 2;
      is_missed &= centre[axis] > scene->box.lo[axis] + scene->tolerance[axis] &&
                   centre[axis] < scene->box.hi[axis] - scene->tolerance[axis] &&
                   !axis_is_flat(&grid->axis[axis]);
    }
    if (!is_missed || !box_contains(owned, cell.at) || marks_at(marks, cell.at)) continue;
    FOR_EACH_CELL(at, around) is_missed &= !marks_at(marks, at);
    if (is_missed) note_place(&marks->missed[solid], grid, cell);
  }
}

Status marks_find(Marks *marks, Scene *scene, const Level *level, Arena *arena, Error *error) {
  const Case *spec = scene->spec;
  const Box owned = level->owned;
  *marks = (Marks){.box = owned};
  int first_axis = 0;
  for (int axis = AXES - 1; axis >= 0; axis--) {
    const GridAxis *along = &spec->grid.axis[axis];
    if (axis_is_flat(along)) continue;
    marks->box.lo[axis] -= along->periodic || owned.lo[axis] > 0;
    marks->box.hi[axis] += along->periodic || owned.hi[axis] < along->cells;
    first_axis = axis;
  }
  TRY_TAKE(arena, marks->bits, box_cells(marks->box), error);
  TRY_TAKE(arena, marks->thin, spec->solids.count, error);
  TRY_TAKE(arena, marks->narrow, spec->solids.count, error);
  TRY_TAKE(arena, marks->missed, spec->solids.count, error);
  for (int axis = first_axis; axis < AXES; axis++) {
    if (axis > first_axis && axis_is_flat(&spec->grid.axis[axis])) continue;
    follow_rows(marks, scene, axis, false, axis == first_axis);
    follow_rows(marks, scene, axis, true, false);
  }
  FOR_EACH_CELL(at, marks->box) {
    uint16_t *bits = &marks->bits[box_position(marks->box, at)];
    if (*bits & MARK_SOLID && *bits & MARK_TOUCHED && has_two_sides(scene, at))
      *bits |= MARK_FILLED;
  }
  for (int n = 0; n < spec->solids.count; n++)
    if (!spec->solids.items[n].invert) find_missed_parts(marks, scene, n, owned);
  mark_calm(marks, &level->layout);
  return scene_status(scene, error);
}
