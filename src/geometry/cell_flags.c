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

enum { REGULAR_MARGIN = MAX_HALO_DEPTH + 1 };

// Shifted left by an axis, this flag marks the cells that have a cut one within the margin, along
// that axis and those before it. It is cleared once the regular cells are known.
enum { CELL_NEAR = CELL_FLUSH << AXES };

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
    if (!box_contains(row->flags->box, cell.at)) continue;
    uint16_t *flags = &row->flags->bits[box_position(row->flags->box, cell.at)];
#pragma omp atomic
    *flags |= (uint16_t)bits;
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
  const int64_t own = 1 + box_position(grid_box(grid), cell.at);
  int64_t known;
#pragma omp atomic read
  known = *last;
  if (own <= known) return;
#pragma omp critical
  if (own > *last) {
#pragma omp atomic write
    *last = own;
  }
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
#pragma omp critical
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

// The context of this file's tasks.
typedef struct {
  CellFlags *flags;
  SolidSet *solid_set;
  Box box; // where the rays begin, or else the rank's own cells
  int axis, solid;
  bool is_edge, flags_centres;
} Flagging;

static void trace_rows_in(void *worker, void *context, Batch batch) {
  (void)worker;
  const Flagging *job = context;
  SolidSet own = solid_set_fork(job->solid_set);
  for (int64_t n = batch.first; n < batch.end; n++) {
    Row row = {job->flags, &own, job->axis, .is_edge = job->is_edge};
    box_cell(job->box, n, row.at);
    trace_row(&row, job->flags_centres);
  }
  solid_set_join(job->solid_set, &own, batch.first);
}

static void trace_rows(Flagging job) {
  Box rows = job.flags->box;
  for (int n = 0; n < AXES; n++)
    rows.hi[n] += job.is_edge && !axis_is_flat(&job.solid_set->config->grid.axis[n]);
  job.box = box_with_range(rows, job.axis, 0, 1);
  tasks_run((Tasks){trace_rows_in, &job, box_cells(job.box), RAY_BATCH});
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

static void fill_two_sided(void *worker, void *context, Batch batch) {
  (void)worker;
  const Flagging *job = context;
  const Box box = job->flags->box;
  SolidSet own = solid_set_fork(job->solid_set);
  FOR_EACH_CELL_OF_BATCH(at, box, batch) {
    uint16_t *bits = &job->flags->bits[box_position(box, at)];
    if ((*bits & (CELL_SOLID | CELL_CUT | CELL_THIN)) == (CELL_SOLID | CELL_CUT) &&
        has_two_sides(&own, at))
      *bits |= CELL_FILLED;
  }
  solid_set_join(job->solid_set, &own, batch.first);
}

// Spreads the nearness to cut cells along an axis, within a box that is whole along it.
static void spread_nearness(const CellFlags *flags, Box cells, int axis) {
  const unsigned from = axis == 0 ? CELL_CUT : CELL_NEAR << (axis - 1), to = CELL_NEAR << axis;
  const int64_t step = box_position(flags->box, index_beside(flags->box.lo, axis, 1).at);
  FOR_EACH_CELL(at, cells) {
    uint16_t *bits = &flags->bits[box_position(flags->box, at)];
    if (!(*bits & from)) continue;
    const int64_t last = min_int(REGULAR_MARGIN, cells.hi[axis] - 1 - at[axis]);
    for (int64_t by = max_int(-REGULAR_MARGIN, cells.lo[axis] - at[axis]); by <= last; by++)
      bits[by * step] |= (uint16_t)to;
  }
}

// CELL_REGULAR only lets later stages skip work, so it may depend on the partition.
static void flag_regular(const CellFlags *flags, const Grid *grid) {
  const Box box = flags->box;
  Box known = box; // the cells whose margin holds no cell of the grid without flags
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    if (axis_is_flat(along)) continue;
    if (along->periodic || box.lo[axis] > 0) known.lo[axis] += REGULAR_MARGIN;
    if (along->periodic || box.hi[axis] < along->cells) known.hi[axis] -= REGULAR_MARGIN;
  }
  for (int axis = 0; axis < AXES; axis++) {
    const int shared = axis == 2 ? 1 : 2;
#pragma omp parallel for
    for (int64_t n = box.lo[shared]; n < box.hi[shared]; n++)
      spread_nearness(flags, box_with_range(box, shared, n, n + 1), axis);
  }
  FOR_EACH_CELL_IN_THREADS(at, box) {
    uint16_t *bits = &flags->bits[box_position(box, at)];
    const bool is_regular = !(*bits & CELL_NEAR << (AXES - 1)) && box_contains(known, at);
    *bits = (uint16_t)((*bits & (CELL_NEAR - 1)) | (is_regular ? CELL_REGULAR : 0));
  }
}

// A facet in open fluid with no flagged cell around it belongs to a feature that lies between rays.
static void find_missed_parts(void *worker, void *context, Batch batch) {
  (void)worker;
  const Flagging *job = context;
  const CellFlags *flags = job->flags;
  const SolidSet *solid_set = job->solid_set;
  const Grid *grid = &solid_set->config->grid;
  const TriMesh *mesh = &solid_set->bodies[job->solid].mesh;
  for (int64_t n = batch.first; n < batch.end; n++) {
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
    if (!is_missed || !box_contains(job->box, cell.at) || cell_flags_at(flags, cell.at) ||
        wire_set_at(&solid_set->wires, grid, centre))
      continue;
    FOR_EACH_CELL(at, around) is_missed &= !cell_flags_at(flags, at);
    if (is_missed) record_last_cell(&flags->missed[job->solid], grid, cell);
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
    trace_rows((Flagging){flags, solid_set, .axis = axis, .flags_centres = axis == first_axis});
    trace_rows((Flagging){flags, solid_set, .axis = axis, .is_edge = true});
  }
  tasks_run(tasks_over_rows(flags->box, (Tasks){fill_two_sided, &(Flagging){flags, solid_set}}));
  for (int n = 0; n < config->solids.count; n++)
    if (!config->solids.items[n].invert)
      tasks_run((Tasks){find_missed_parts, &(Flagging){flags, solid_set, owned, .solid = n},
                        solid_set->bodies[n].mesh.facets.count, RAY_BATCH});
  flag_regular(flags, &config->grid);
  return solid_set_status(solid_set, error);
}
