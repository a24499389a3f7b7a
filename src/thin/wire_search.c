#include "thin/wire_search.h"

#include "grid/periodic.h"
#include "thin/wire_section.h"

// The search for a formula's minimum halves its step, from half a cell, at most this many times.
enum { MOST_HALVINGS = 14, MOST_MOVES = 60 };

// A facet may span many planes, so its batches are short.
enum { FACET_BATCH = 32 };

typedef struct {
  int64_t key, order; // the cell and the axis, and the order in which the seeds were found
  double at[AXES];
} Seed;

typedef struct {
  SolidSet *solid_set;
  const Grid *grid;
  Box cells;
  int axis; // normal to the planes that are being seeded
  LIST_OF(Seed) seeds;
  WireList wires;
} Search;

// What a task of the search does for one item.
typedef struct {
  void (*visit)(Search *search, const void *subject, int64_t item);
  const void *subject;
} Visitor;

static void visit_batch(void *worker, void *context, Batch batch) {
  Search *search = worker;
  const Visitor *visitor = context;
  SolidSet *shared = search->solid_set, own = solid_set_fork(shared);
  search->solid_set = &own;
  for (int64_t n = batch.first; n < batch.end; n++) visitor->visit(search, visitor->subject, n);
  search->solid_set = shared;
  solid_set_join(shared, &own, batch.first);
}

// The visitor may add to `list`, which is one of the search's.
static void visit_all(Search *search, Visitor visitor, int64_t count, int64_t batch_size,
                      TaskList list) {
  tasks_run((Tasks){visit_batch, &visitor, count, batch_size, search, sizeof *search, {list}});
}

// A section needs a plane in which the grid has two dimensions.
static bool has_sections(const Grid *grid, int axis) {
  return !axis_is_flat(&grid->axis[(axis + 1) % AXES]) &&
         !axis_is_flat(&grid->axis[(axis + 2) % AXES]);
}

static void add_seed_of(Search *search, const int64_t cell[AXES], int axis,
                        const double point[AXES]) {
  LIST_ADD(
      &search->seeds,
      (Seed){AXES * box_position(search->cells, cell) + axis, 0, {point[0], point[1], point[2]}});
}

// Finds the cell that holds a point, and says whether it is one of those that are searched.
static bool is_searched(const Search *search, const double point[AXES], int64_t cell[AXES]) {
  for (int n = 0; n < AXES; n++) {
    const GridAxis *along = &search->grid->axis[n];
    const double at = wrapped_coordinate(along, point[n]);
    cell[n] = axis_cell_at(along, at);
    if (at < axis_node(along, 0) || at > axis_node(along, along->cells)) return false;
  }
  return box_contains(search->cells, cell);
}

// A box, a cylinder or a sphere holds the middle of its bounds.
static void seed_primitive(Search *search, const Bounds *bounds, int axis) {
  double point[AXES];
  int64_t cell[AXES];
  for (int n = 0; n < AXES; n++) {
    if (n != axis && isinf(bounds->lo[n])) return;
    point[n] = n == axis ? 0 : 0.5 * (bounds->lo[n] + bounds->hi[n]);
  }
  for (int64_t plane = search->cells.lo[axis]; plane < search->cells.hi[axis]; plane++) {
    point[axis] = axis_centre(&search->grid->axis[axis], plane);
    if (is_searched(search, point, cell)) add_seed_of(search, cell, axis, point);
  }
}

// The seed lies behind the middle of the facet's section with a plane.
static void seed_facet_section(Search *search, const double *const corners[3], int axis,
                               double plane) {
  double ends[2][AXES] = {{0}}, point[AXES];
  int count = 0;
  for (int n = 0; n < 3; n++) {
    const double *a = corners[n], *b = corners[(n + 1) % 3];
    if ((a[axis] > plane) == (b[axis] > plane)) continue;
    for (int k = 0; k < AXES; k++)
      ends[count][k] = a[k] + (plane - a[axis]) / (b[axis] - a[axis]) * (b[k] - a[k]);
    count++;
  }
  for (int n = 0; n < AXES; n++) point[n] = n == axis ? plane : 0.5 * (ends[0][n] + ends[1][n]);
  const int one = (axis + 1) % AXES, other = (axis + 2) % AXES;
  const int across =
      fabs(ends[1][one] - ends[0][one]) < fabs(ends[1][other] - ends[0][other]) ? one : other;
  int64_t cell[AXES];
  if (count == 2 && is_searched(search, point, cell) &&
      wire_centre_on_chord(search->solid_set, point, across) > 0)
    add_seed_of(search, cell, axis, point);
}

static void seed_facet(Search *search, const void *subject, int64_t item) {
  const TriMesh *mesh = subject;
  const int axis = search->axis;
  const GridAxis *along = &search->grid->axis[axis];
  const Facet *facet = &mesh->facets.items[item];
  const double *const corners[3] = {trimesh_corner(mesh, facet, 0), trimesh_corner(mesh, facet, 1),
                                    trimesh_corner(mesh, facet, 2)};
  const double lo = fmin(corners[0][axis], fmin(corners[1][axis], corners[2][axis]));
  const double hi = fmax(corners[0][axis], fmax(corners[1][axis], corners[2][axis]));
  for (int64_t plane = max_int(axis_cell_at(along, lo), search->cells.lo[axis]);
       plane < search->cells.hi[axis] && axis_centre(along, plane) < hi; plane++)
    if (axis_centre(along, plane) >= lo)
      seed_facet_section(search, corners, axis, axis_centre(along, plane));
}

// A formula's values at the cell centres, with the sign that makes its solid negative.
typedef struct {
  const Grid *grid;
  const Solid *solid;
  Box box;
  float *values;
} Levels;

// It is infinite outside the box, and where the formula has no value.
static double level_at(const Levels *levels, const double point[AXES]) {
  double wrapped[AXES], value;
  for (int n = 0; n < AXES; n++) {
    const GridAxis *along = &levels->grid->axis[n];
    wrapped[n] = wrapped_coordinate(along, point[n]);
    if (wrapped[n] < axis_node(along, 0) || wrapped[n] > axis_node(along, along->cells))
      return INFINITY;
  }
  Error ignored;
  if (formula_evaluate(levels->solid->shape.level_set, wrapped, 0, &value, &ignored) != STATUS_OK)
    return INFINITY;
  return levels->solid->invert ? -value : value;
}

// Whether a centre is the lowest of its neighbours in a plane, and low enough to be near a root. Of
// equal ones, the first counts.
static bool is_pit(const Levels *levels, const int64_t at[AXES], int axis) {
  const float own = levels->values[box_position(levels->box, at)];
  float highest = own;
  for (int n = 0; n < 2 * SIDES; n++) {
    const Index3 other = index_beside(at, (axis + 1 + n / SIDES) % AXES, outward(n % SIDES));
    const float value = levels->values[box_position(levels->box, other.at)];
    if (n % SIDES == SIDE_LOW ? value <= own : value < own) return false;
    if (isfinite(value)) highest = (float)fmax(highest, value);
  }
  return own <= 0 || own < 2 * (highest - own);
}

// A compass search in the plane. It returns whether it has reached the solid.
static bool descend(const Levels *levels, const int64_t at[AXES], int axis, double point[AXES]) {
  grid_position(levels->grid, at, NO_AXIS, point);
  double best = level_at(levels, point), step = 0.5;
  for (int moves = 0, halvings = 0; best >= 0 && moves < MOST_MOVES && halvings < MOST_HALVINGS;
       moves++) {
    const double before = best, start[AXES] = {point[0], point[1], point[2]};
    for (int n = 0; n < 3 * 3; n++) {
      const int offsets[2] = {n / 3 - 1, n % 3 - 1};
      double trial[AXES] = {start[0], start[1], start[2]};
      for (int k = 0; k < 2; k++) {
        const int across = (axis + 1 + k) % AXES;
        trial[across] += offsets[k] * step * axis_width(&levels->grid->axis[across], at[across]);
      }
      const double value = level_at(levels, trial);
      if (value >= best) continue;
      best = value;
      memcpy(point, trial, sizeof trial);
    }
    if (best == before) step *= 0.5, halvings++;
  }
  return best < 0;
}

static void seed_row(Search *search, const void *levels, int64_t row) {
  double point[AXES];
  FOR_EACH_CELL_OF_BATCH(at, search->cells, ((Batch){row, row + 1}))
    if (is_pit(levels, at, search->axis) && descend(levels, at, search->axis, point))
      add_seed_of(search, at, search->axis, point);
}

static Status seed_formula(Search *search, const Solid *solid, Arena *scratch, Error *error) {
  const Grid *grid = search->grid;
  Levels levels = {grid, solid,
                   box_grown(search->cells, (int64_t[]){!axis_is_flat(&grid->axis[0]),
                                                        !axis_is_flat(&grid->axis[1]),
                                                        !axis_is_flat(&grid->axis[2])})};
  TRY_ALLOC(scratch, levels.values, box_cells(levels.box), error);
  FOR_EACH_CELL_IN_THREADS(at, levels.box) {
    double point[AXES];
    const Index3 cell = wrapped_index(grid, at);
    grid_position(grid, cell.at, NO_AXIS, point);
    levels.values[box_position(levels.box, at)] =
        box_contains(grid_box(grid), cell.at) ? (float)level_at(&levels, point) : INFINITY;
  }
  const Tasks rows = tasks_over_rows(search->cells, (Tasks){0});
  for (search->axis = 0; search->axis < AXES; search->axis++)
    if (has_sections(grid, search->axis))
      visit_all(search, (Visitor){seed_row, &levels}, rows.count, rows.batch_size,
                (TaskList)TASK_LIST(&search->seeds));
  return STATUS_OK;
}

static Status seed_solid(Search *search, int n, Error *error) {
  const Solid *solid = &search->solid_set->config->solids.items[n];
  const Body *body = &search->solid_set->bodies[n];
  if (!wires_are_sought(search->solid_set->config, solid)) return STATUS_OK;
  if (solid->shape.level_set) {
    Arena scratch = {0};
    const Status status = seed_formula(search, solid, &scratch, error);
    arena_release(&scratch);
    return status;
  }
  for (int axis = 0; axis < AXES; axis++) {
    if (!has_sections(search->grid, axis)) continue;
    search->axis = axis;
    if (body->mesh.facets.count > 0)
      visit_all(search, (Visitor){seed_facet, &body->mesh}, body->mesh.facets.count, FACET_BATCH,
                (TaskList)TASK_LIST(&search->seeds));
    else if (!solid->invert)
      seed_primitive(search, &body->bounds, axis);
  }
  return STATUS_OK;
}

static int compare_seeds(const void *one, const void *other) {
  const Seed *a = one, *b = other;
  return a->key != b->key ? ORDER_OF(a->key, b->key) : ORDER_OF(a->order, b->order);
}

// Whether a point of the element's plane lies in its section.
static bool is_in_section(const Wire *wire, const double point[AXES]) {
  const double offset[AXES] = {point[0] - wire->centre[0], point[1] - wire->centre[1],
                               point[2] - wire->centre[2]};
  const double lengthwise = dot(offset, wire->direction);
  return dot(offset, offset) - lengthwise * lengthwise <= wire->reach * wire->reach;
}

// The first seed of each cell and axis measures them all.
static void measure_cell(Search *search, const void *subject, int64_t first) {
  (void)subject;
  const Seed *seeds = search->seeds.items;
  WireList *wires = &search->wires;
  if (first > 0 && seeds[first].key == seeds[first - 1].key) return;
  const int64_t first_of_cell = wires->count;
  for (int64_t n = first; n < search->seeds.count && seeds[n].key == seeds[first].key; n++) {
    bool is_new = true;
    for (int64_t k = first_of_cell; k < wires->count; k++)
      is_new &= !is_in_section(&wires->items[k], seeds[n].at);
    Wire wire;
    if (is_new && wire_measure(search->solid_set, seeds[n].at, (int)(seeds[n].key % AXES), &wire))
      LIST_ADD(wires, wire);
  }
}

static void measure_seeds(Search *search) {
  for (int64_t n = 0; n < search->seeds.count; n++) search->seeds.items[n].order = n;
  LIST_SORT(&search->seeds, compare_seeds);
  visit_all(search, (Visitor){measure_cell}, search->seeds.count, RAY_BATCH,
            (TaskList)TASK_LIST(&search->wires));
}

Status wire_search(SolidSet *solid_set, Box cells, WireList *wires, Error *error) {
  Search search = {solid_set, &solid_set->config->grid, cells, .wires = *wires};
  Status status = STATUS_OK;
  for (int n = 0; n < solid_set->config->solids.count && status == STATUS_OK; n++)
    status = seed_solid(&search, n, error);
  measure_seeds(&search);
  *wires = search.wires;
  free(search.seeds.items);
  TRY(status);
  TRY(LIST_CHECK(&search.seeds, error));
  return LIST_CHECK(wires, error);
}

static int compare_wires(const void *one, const void *other) {
  const Wire *a = one, *b = other;
  const int across = (int)(a->axis + 1) % AXES;
  if (a->axis != b->axis) return ORDER_OF(a->axis, b->axis);
  if (a->plane != b->plane) return ORDER_OF(a->plane, b->plane);
  if (a->centre[across] != b->centre[across]) return ORDER_OF(a->centre[across], b->centre[across]);
  for (int n = 0; n < AXES; n++) {
    if (a->centre[n] != b->centre[n]) return ORDER_OF(a->centre[n], b->centre[n]);
    if (a->direction[n] != b->direction[n]) return ORDER_OF(a->direction[n], b->direction[n]);
  }
  return a->radius != b->radius ? ORDER_OF(a->radius, b->radius) : ORDER_OF(a->reach, b->reach);
}

int64_t wires_drop_repeated(Wire *wires, int64_t count) {
  sort_items(wires, count, sizeof *wires, compare_wires);
  int64_t kept = 0;
  for (const Wire *wire = wires; wire < wires + count; wire++) {
    const int across = (int)(wire->axis + 1) % AXES;
    bool is_new = true;
    for (int64_t n = kept - 1; n >= 0 && is_new; n--) {
      const Wire *earlier = &wires[n];
      if (earlier->axis != wire->axis || earlier->plane != wire->plane ||
          wire->centre[across] - earlier->centre[across] > wire->reach)
        break;
      is_new = !is_in_section(earlier, wire->centre);
    }
    if (is_new) wires[kept++] = *wire;
  }
  return kept;
}
