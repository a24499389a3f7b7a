#include "geometry/regions.h"

#include <assert.h>
#include <inttypes.h>

#include "base/union_find.h"
#include "shapes/voxels.h"

// A region of at most this many cells is a crevice, whatever it touches.
enum { CREVICE_CELLS = 4 };

// An undriven region at the box's faces is kept if it has this fraction of the largest one's cells.
static const double NOTABLE_FRACTION = 0.01;

// A winding counts the periods along each driven axis as a digit in this base.
static const double WINDING_BASE = 0x1p17;

// How many cells a region has, and how many of them are at an outlet, at a surface that drives the
// flow or a scalar, at a wall that moves, at the box's faces, and on a way round a driven axis.
typedef struct {
  int64_t cells, at_outlets, driven, stirred, at_box, winding;
} RegionCounts;

// The highest number of the openings that a region touches, and INT32_MAX less the lowest; or
// zeros.
typedef struct {
  int64_t highest, below_limit;
} OpeningRange;

// A region's label is the global index of its first cell.
typedef struct {
  CutCells *cut_cells;
  Box owned;
  int threads;
  Field labels; // double; -1 in cells without fluid
  // Only with an image: by how many periods a cell must be moved to join its label's cell. A region
  // leads round a periodic axis if two ways to a cell disagree on that.
  Field windings;
  int64_t *parents; // the union-find forest of the rank's own cells
  LIST_OF(int64_t) own_labels;
  int64_t count, *all_labels; // the labels of all ranks, in rising order
  RegionCounts *counts;
  OpeningRange *openings;
  int64_t *numbers; // of each label in cut_cells->regions, or NO_REGION
  Arena arena;
} Labelling;

static double *entry_of(const Labelling *labelling, Field field, const int64_t at[AXES]) {
  return (double *)field.data + layout_index(&labelling->cut_cells->level.layout, at);
}

static double *label_at(const Labelling *labelling, const int64_t at[AXES]) {
  return entry_of(labelling, labelling->labels, at);
}

// It changes no parent, so threads may call it at once.
static int64_t root_position(const Labelling *labelling, int64_t position) {
  while (labelling->parents[position] != position) position = labelling->parents[position];
  return position;
}

static Index3 root_of(const Labelling *labelling, const int64_t at[AXES]) {
  Index3 root;
  box_cell(labelling->owned, root_position(labelling, box_position(labelling->owned, at)), root.at);
  return root;
}

// Joins a cell with the one below it, if that lies within a box. Most have one parent already.
INLINE void join_below(const Labelling *labelling, const int64_t at[AXES], int axis,
                       const Box *within) {
  if (at[axis] <= within->lo[axis] || cut_cells_aperture(labelling->cut_cells, at, axis) == 0)
    return;
  int64_t *parents = labelling->parents;
  const int64_t own = box_position(labelling->owned, at),
                below = box_position(labelling->owned, index_beside(at, axis, -1).at);
  if (parents[own] != parents[below]) union_find_join(parents, own, below);
}

static Box slab_of(const Labelling *labelling, int thread) {
  const Box owned = labelling->owned;
  return box_with_range(owned, 2, owned.lo[2] + box_extent(owned, 2) * thread / labelling->threads,
                        owned.lo[2] + box_extent(owned, 2) * (thread + 1) / labelling->threads);
}

// A parent comes before its children, so one pass makes each parent a root.
static void label_slab(const Labelling *labelling, Box slab) {
  const Box whole = grid_box(&labelling->cut_cells->config->grid);
  int64_t *parents = labelling->parents;
  FOR_EACH_CELL(at, slab) {
    const int64_t position = box_position(labelling->owned, at);
    const bool continues_row =
        at[0] > slab.lo[0] && cut_cells_aperture(labelling->cut_cells, at, 0) > 0;
    parents[position] = continues_row ? parents[position - 1] : position;
    if (!continues_row && cut_cells_is_closed(labelling->cut_cells, at)) continue;
    *label_at(labelling, at) = (double)box_position(whole, at);
    join_below(labelling, at, 1, &slab);
    join_below(labelling, at, 2, &slab);
  }
  const int64_t first = box_position(labelling->owned, slab.lo), end = first + box_cells(slab);
  for (int64_t n = first; n < end; n++) parents[n] = parents[parents[n]];
}

static Status label_own_cells(Labelling *labelling, Error *error) {
  const Level *level = &labelling->cut_cells->level;
  const Box owned = labelling->owned;
  labelling->labels = level_field(level, PRECISION_DOUBLE);
  level_fill(level, &labelling->labels, 1, -1);
  if (case_image(labelling->cut_cells->config))
    level_cleared_fields(level, PRECISION_DOUBLE, &labelling->windings, 1);
  TRY(device_status(level->device, error));
  TRY_ALLOC(&labelling->arena, labelling->parents, box_cells(owned), error);
#pragma omp parallel for num_threads(labelling->threads)
  for (int thread = 0; thread < labelling->threads; thread++)
    label_slab(labelling, slab_of(labelling, thread));
  for (int thread = 1; thread < labelling->threads; thread++) {
    const Box slab = slab_of(labelling, thread);
    const Box layer = box_with_range(slab, 2, slab.lo[2], min_int(slab.lo[2] + 1, slab.hi[2]));
    FOR_EACH_CELL(at, layer) join_below(labelling, at, 2, &owned);
  }
  return STATUS_OK;
}

// The rank's outermost cells on one side; there are none along a flat axis.
static Box layer_at(const Labelling *labelling, int axis, int side) {
  const int64_t edge = side == SIDE_LOW ? labelling->owned.lo[axis] : labelling->owned.hi[axis] - 1;
  return box_with_range(labelling->owned, axis, edge,
                        edge + !axis_is_flat(&labelling->cut_cells->config->grid.axis[axis]));
}

static bool leads_to_halo(const Labelling *labelling, const int64_t at[AXES], int axis, int side) {
  return *label_at(labelling, index_beside(at, axis, outward(side)).at) >= 0 &&
         cut_cells_aperture(labelling->cut_cells, index_beside(at, axis, side).at, axis) > 0;
}

static bool is_pushed_along(const Case *config, int axis) {
  return config->grid.axis[axis].periodic && (config->fluid.bulk_velocity[axis] != 0 ||
                                              !formula_is_zero(config->fluid.acceleration[axis]));
}

// The winding that a cell has by way of its neighbour in the halo.
static double winding_from(const Labelling *labelling, const int64_t at[AXES], int axis, int side) {
  const Case *config = labelling->cut_cells->config;
  const Index3 beyond = index_beside(at, axis, outward(side));
  double period =
      is_pushed_along(config, axis) && !box_contains(grid_box(&config->grid), beyond.at);
  for (int n = 0; n < axis; n++) period *= WINDING_BASE;
  return *entry_of(labelling, labelling->windings, beyond.at) - outward(side) * period;
}

// Returns whether a lower label came in from the halo.
static bool merge_from_halo(const Labelling *labelling, int axis, int side) {
  const Box layer = layer_at(labelling, axis, side);
  bool has_changed = false;
  FOR_EACH_CELL(at, layer) {
    if (!leads_to_halo(labelling, at, axis, side)) continue;
    const double beyond = *label_at(labelling, index_beside(at, axis, outward(side)).at);
    const Index3 root = root_of(labelling, at);
    if (beyond >= *label_at(labelling, root.at)) continue;
    has_changed = true;
    *label_at(labelling, root.at) = beyond;
    if (labelling->windings.data)
      *entry_of(labelling, labelling->windings, root.at) = winding_from(labelling, at, axis, side);
  }
  return has_changed;
}

typedef struct {
  const Labelling *labelling;
  Field field;
  Box cells;
} RootCopy;

static void copy_from_roots_in(void *worker, void *context, Batch batch) {
  (void)worker;
  const RootCopy job = *(RootCopy *)context;
  const Labelling *labelling = job.labelling;
  int64_t last_parent = -1;
  double value = 0;
  FOR_EACH_CELL_OF_BATCH(at, job.cells, batch) {
    const int64_t position = box_position(labelling->owned, at),
                  parent = labelling->parents[position];
    if (parent == position) continue;
    if (parent != last_parent) value = *entry_of(labelling, job.field, root_of(labelling, at).at);
    last_parent = parent;
    *entry_of(labelling, job.field, at) = value;
  }
}

static void copy_from_roots(const Labelling *labelling, Field field, Box cells) {
  tasks_run(
      tasks_over_rows(cells, (Tasks){copy_from_roots_in, &(RootCopy){labelling, field, cells}}));
}

static void spread_labels(const Labelling *labelling) {
  const Level *level = &labelling->cut_cells->level;
  const Field fields[] = {labelling->labels, labelling->windings};
  for (int64_t has_changed = 1; has_changed;) {
    for (int n = 0; n < COUNT_OF(fields) && fields[n].data; n++) {
      for (int face = 0; face < AXES * SIDES; face++)
        copy_from_roots(labelling, fields[n], layer_at(labelling, face / SIDES, face % SIDES));
      level_exchange(level, &fields[n], 1, 1);
    }
    has_changed = 0;
    for (int face = 0; face < AXES * SIDES; face++)
      has_changed |= merge_from_halo(labelling, face / SIDES, face % SIDES);
    world_max(level->world, &has_changed, 1);
  }
  copy_from_roots(labelling, labelling->labels, labelling->owned);
}

static int compare_labels(const void *one, const void *other) {
  return ORDER_OF(*(const int64_t *)one, *(const int64_t *)other);
}

// Lists the labels of the regions whose first cell this rank owns.
static void list_own_labels(void *worker, void *context, Batch batch) {
  (void)context;
  Labelling *labelling = worker;
  const Box whole = grid_box(&labelling->cut_cells->config->grid), owned = labelling->owned;
  FOR_EACH_CELL_OF_BATCH(at, owned, batch)
    if (*label_at(labelling, at) == (double)box_position(whole, at))
      LIST_ADD(&labelling->own_labels, box_position(whole, at));
}

static Status allocate_tables(Labelling *labelling, Error *error) {
  TRY(LIST_CHECK(&labelling->own_labels, error));
  TRY_ALLOC(&labelling->arena, labelling->all_labels, labelling->count, error);
  TRY_ALLOC(&labelling->arena, labelling->counts, labelling->count, error);
  TRY_ALLOC(&labelling->arena, labelling->openings, labelling->count, error);
  TRY_ALLOC(&labelling->arena, labelling->numbers, labelling->count, error);
  return STATUS_OK;
}

static Status gather_labels(Labelling *labelling, Error *error) {
  const World *world = labelling->cut_cells->level.world;
  tasks_run(
      tasks_over_rows(labelling->owned, (Tasks){list_own_labels, .worker = labelling,
                                                .worker_bytes = sizeof *labelling,
                                                .lists = {TASK_LIST(&labelling->own_labels)}}));
  labelling->count = labelling->own_labels.count;
  const int64_t before = world_exclusive_sum(world, labelling->count);
  world_sum(world, &labelling->count, 1);
  const Status status = allocate_tables(labelling, error);
  TRY(world_agree(world, status, error));
  assert(status == STATUS_OK);
  for (int64_t n = 0; n < labelling->own_labels.count; n++)
    labelling->all_labels[before + n] = labelling->own_labels.items[n];
  world_sum(world, labelling->all_labels, labelling->count);
  sort_items(labelling->all_labels, labelling->count, sizeof *labelling->all_labels,
             compare_labels);
  return STATUS_OK;
}

static int64_t index_of(const Labelling *labelling, const int64_t at[AXES]) {
  const int64_t label = (int64_t)*label_at(labelling, at);
  if (label < 0) return NO_REGION;
  const int64_t *found = bsearch(&label, labelling->all_labels, (size_t)labelling->count,
                                 sizeof label, compare_labels);
  return found ? found - labelling->all_labels : NO_REGION;
}

// Along a flat axis, every region is an infinite duct that a force can drive.
static bool is_forced_along(const Case *config, int axis) {
  return config->fluid.has_bulk_velocity[axis] || case_is_buoyant(config, axis) ||
         !formula_is_zero(config->fluid.acceleration[axis]) ||
         !formula_is_zero(config->initial.velocity[axis]);
}

static bool has_scalar_condition(const Case *config, int surface) {
  for (int n = 0; n < config->equations.count; n++)
    if (condition_passes(case_condition(config, n, surface))) return true;
  return false;
}

// What successive cells of one region add to its counts.
typedef struct {
  int64_t index; // of its label
  RegionCounts counts;
  OpeningRange openings;
} Tally;

// A boundary has an opening on each of its faces of the box, or one on a solid.
static void count_surface(const Case *config, Tally *tally, int surface, int face) {
  const Surface *own = &config->surfaces.items[surface];
  const bool is_opening = boundary_is_permeable(own->boundary);
  tally->counts.driven += own->moves || is_opening || has_scalar_condition(config, surface);
  tally->counts.stirred += own->moves && !is_opening;
  if (!is_opening) return;
  OpeningRange *range = &tally->openings;
  const int64_t number = 1 + (int64_t)surface * AXES * SIDES + face;
  range->highest = max_int(range->highest, number);
  range->below_limit = max_int(range->below_limit, INT32_MAX - number);
}

static void count_cell(CutCells *cut_cells, const int64_t at[AXES], Tally *tally) {
  const Case *config = cut_cells->config;
  RegionCounts *counts = &tally->counts;
  counts->cells++;
  if ((config->solids_move || config->equations.count > 0) && cut_cells_is_cut(cut_cells, at)) {
    const Surface *surface = cut_cells_surface_of(cut_cells, at, NO_AXIS);
    count_surface(config, tally, (int)(surface - config->surfaces.items), 0);
  }
  bool is_inner = true;
  for (int axis = 0; axis < AXES; axis++)
    is_inner &= at[axis] > 0 && at[axis] < config->grid.axis[axis].cells - 1;
  for (int face = 0; face < AXES * SIDES && !is_inner; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const GridAxis *along = &config->grid.axis[axis];
    if (at[axis] != (side == SIDE_LOW ? 0 : along->cells - 1) ||
        cut_cells_aperture(cut_cells, index_beside(at, axis, side).at, axis) == 0)
      continue;
    counts->at_box += !axis_is_flat(along) || is_forced_along(config, axis);
    counts->winding += axis_is_flat(along) && is_pushed_along(config, axis);
    const Boundary *boundary = case_boundary_at(config, axis, side, at);
    if (!boundary) continue;
    counts->at_outlets += boundary_is_outlet(boundary);
    count_surface(config, tally, boundary->surface, face);
  }
}

static void count_windings(const Labelling *labelling, int axis) {
  const Box layer = layer_at(labelling, axis, SIDE_LOW);
  FOR_EACH_CELL(at, layer)
    if (leads_to_halo(labelling, at, axis, SIDE_LOW) &&
        winding_from(labelling, at, axis, SIDE_LOW) !=
            *entry_of(labelling, labelling->windings, at))
      labelling->counts[index_of(labelling, at)].winding++;
}

static void add_tally(const Labelling *labelling, const Tally *tally) {
  if (tally->index == NO_REGION) return;
  RegionCounts *counts = &labelling->counts[tally->index];
  OpeningRange *range = &labelling->openings[tally->index];
#pragma omp critical
  {
    counts->cells += tally->counts.cells;
    counts->at_outlets += tally->counts.at_outlets;
    counts->driven += tally->counts.driven;
    counts->stirred += tally->counts.stirred;
    counts->at_box += tally->counts.at_box;
    counts->winding += tally->counts.winding;
    range->highest = max_int(range->highest, tally->openings.highest);
    range->below_limit = max_int(range->below_limit, tally->openings.below_limit);
  }
}

static void count_cells_in(void *worker, void *context, Batch batch) {
  const Labelling *labelling = context;
  const Box owned = labelling->owned;
  Tally tally = {NO_REGION};
  FOR_EACH_CELL_OF_BATCH(at, owned, batch) {
    const double label = *label_at(labelling, at);
    if (label < 0) continue;
    if (tally.index == NO_REGION || label != (double)labelling->all_labels[tally.index]) {
      add_tally(labelling, &tally);
      tally = (Tally){index_of(labelling, at)};
    }
    count_cell(worker, at, &tally);
  }
  add_tally(labelling, &tally);
}

static void count_cells(Labelling *labelling) {
  cut_cells_run_tasks(labelling->cut_cells,
                      tasks_over_rows(labelling->owned, (Tasks){count_cells_in, labelling}));
  for (int axis = 0; axis < AXES && labelling->windings.data; axis++)
    count_windings(labelling, axis);
  world_max(labelling->cut_cells->level.world, (int64_t *)labelling->openings,
            labelling->count * (int64_t)(sizeof(OpeningRange) / sizeof(int64_t)));
  world_sum(labelling->cut_cells->level.world, (int64_t *)labelling->counts,
            labelling->count * (int64_t)(sizeof(RegionCounts) / sizeof(int64_t)));
}

static bool is_driven(const RegionCounts *counts) {
  return counts->driven && counts->cells > CREVICE_CELLS;
}

static void report_pockets(const Labelling *labelling, Text *warnings) {
  const Grid *grid = &labelling->cut_cells->config->grid;
  int64_t pockets = 0, cells = 0, largest = 0;
  for (int64_t n = 0; n < labelling->count; n++) {
    if (labelling->numbers[n] != NO_REGION) continue;
    if (pockets++ == 0 || labelling->counts[n].cells > labelling->counts[largest].cells)
      largest = n;
    cells += labelling->counts[n].cells;
  }
  if (labelling->count - pockets > 1)
    text_append(warnings, "the solids seal the fluid into %" PRId64 " separate regions\n",
                labelling->count - pockets);
  if (pockets == 0) return;
  text_append(warnings,
              "%" PRId64 " sealed pocket%s of fluid, with %" PRId64 " cell%s, count%s as "
              "solid; %s begins at ",
              pockets, pockets == 1 ? "" : "s", cells, cells == 1 ? "" : "s",
              pockets == 1 ? "s" : "", pockets == 1 ? "it" : "the largest");
  grid_append_cell(grid, labelling->all_labels[largest], warnings);
  text_append(warnings, "\n");
}

static bool leads_through(const Labelling *labelling, int64_t n) {
  const OpeningRange range = labelling->openings[n];
  return labelling->counts[n].winding > 0 ||
         (range.highest > 0 && range.highest != INT32_MAX - range.below_limit);
}

static Status refuse_impermeable(const Case *config, const Bounds *box, Error *error) {
  Text text = {0};
  int openings = 0;
  for (int n = 0; n < config->boundaries.count; n++) {
    const Boundary *boundary = &config->boundaries.items[n];
    for (int face = 0; face < AXES * SIDES && boundary_is_permeable(boundary); face++)
      openings += boundary->on ? face == 0 : boundary->faces[face];
  }
  for (int axis = 0; axis < AXES; axis++)
    if (is_pushed_along(config, axis))
      text_append(&text, "%s %c", text.length ? " or" : "along", AXIS_NAMES[axis]);
  if (text.length == 0 && openings < 2) return STATUS_OK;
  text_append(&text, "%s, so its permeability is 0. Its porosity is %.4g. ",
              text.length ? "" : "from one opening to another",
              voxels_porosity(case_image(config), box));
  voxels_describe_values(case_image(config), &text);
  error_describe(error, "%s: no path of connected pores leads through [solid %s] %s", config->path,
                 case_image(config)->name, text_string(&text));
  text_release(&text);
  return STATUS_BAD_INPUT;
}

// Where fluid flows through an image, a region is kept only if it leads through or is stirred.
// Otherwise a region is kept if a surface drives its flow or a scalar, if it reaches the box's
// faces and is not tiny, or if it is the largest and no region is driven.
static Status choose_regions(Labelling *labelling, Error *error) {
  CutCells *cut_cells = labelling->cut_cells;
  int64_t largest = 0;
  bool any_is_driven = false, is_permeated = false;
  for (int64_t n = 0; n < labelling->count; n++) {
    if (labelling->counts[n].cells > labelling->counts[largest].cells) largest = n;
    any_is_driven |= is_driven(&labelling->counts[n]);
    is_permeated |= case_image(cut_cells->config) && leads_through(labelling, n);
  }
  if (case_image(cut_cells->config) && !is_permeated)
    TRY(refuse_impermeable(cut_cells->config, &cut_cells->solid_set.box, error));
  for (int64_t n = 0; n < labelling->count; n++) {
    const RegionCounts *counts = &labelling->counts[n];
    const bool is_notable =
        counts->cells > CREVICE_CELLS &&
        (double)counts->cells >= NOTABLE_FRACTION * (double)labelling->counts[largest].cells;
    const bool stays = is_permeated
                           ? leads_through(labelling, n) || (counts->stirred && is_driven(counts))
                           : is_driven(counts) || (counts->at_box && is_notable) ||
                                 (n == largest && !any_is_driven);
    labelling->numbers[n] = stays ? cut_cells->regions.count : NO_REGION;
    Region region = {.has_outlet = counts->at_outlets > 0};
    box_cell(grid_box(&cut_cells->config->grid), labelling->all_labels[n], region.first.at);
    if (stays) LIST_ADD(&cut_cells->regions, region);
  }
  return LIST_CHECK(&cut_cells->regions, error);
}

static void number_cells(void *worker, void *context, Batch batch) {
  (void)worker;
  const Labelling *labelling = context;
  const CutCells *cut_cells = labelling->cut_cells;
  const Box owned = labelling->owned;
  double last_label = -1;
  float region = NO_REGION;
  FOR_EACH_CELL_OF_BATCH(at, owned, batch) {
    if (*label_at(labelling, at) != last_label) {
      const int64_t index = index_of(labelling, at);
      region = index == NO_REGION ? NO_REGION : (float)labelling->numbers[index];
      last_label = *label_at(labelling, at);
    }
    *cut_cells_entry(cut_cells, cut_cells->region, at) = region;
  }
}

// A cell without a label is closed already, except along a flat axis.
static bool may_have_open_dead_cells(const Labelling *labelling) {
  for (int axis = 0; axis < AXES; axis++)
    if (axis_is_flat(&labelling->cut_cells->config->grid.axis[axis])) return true;
  return labelling->cut_cells->regions.count < labelling->count;
}

// Closes all faces of the cells that belong to no region.
static void close_dead_cells(CutCells *cut_cells) {
  for (int axis = 0; axis < AXES; axis++) {
    const Box faces = level_points(&cut_cells->level, axis);
    const GridAxis *along = &cut_cells->config->grid.axis[axis];
    FOR_EACH_CELL_IN_THREADS(at, faces) {
      const bool is_last = !along->periodic && at[axis] == along->cells;
      if (cut_cells_region(cut_cells, index_beside(at, axis, -is_last).at) == NO_REGION)
        *cut_cells_entry(cut_cells, cut_cells->aperture[axis], at) = 0;
    }
  }
  level_exchange(&cut_cells->level, cut_cells->aperture, AXES, cut_cells->level.shape.halo_depth);
}

static Status label_regions(Labelling *labelling, Text *warnings, Error *error) {
  CutCells *cut_cells = labelling->cut_cells;
  const Level *level = &cut_cells->level;
  const Status status = label_own_cells(labelling, error);
  TRY(world_agree(level->world, status, error));
  assert(status == STATUS_OK);
  spread_labels(labelling);
  TRY(gather_labels(labelling, error));
  count_cells(labelling);
  TRY(world_agree(level->world, choose_regions(labelling, error), error));
  if (!case_image(cut_cells->config)) report_pockets(labelling, warnings);
  level_fill(level, &cut_cells->region, 1, NO_REGION);
  tasks_run(tasks_over_rows(labelling->owned, (Tasks){number_cells, labelling}));
  level_exchange(level, &cut_cells->region, 1, level->shape.halo_depth);
  if (may_have_open_dead_cells(labelling)) close_dead_cells(cut_cells);
  return STATUS_OK;
}

Status regions_find(CutCells *cut_cells, Text *warnings, Error *error) {
  Labelling labelling = {cut_cells, cut_cells->level.owned, cut_cells->level.world->threads};
  const Status status = label_regions(&labelling, warnings, error);
  free(labelling.own_labels.items);
  arena_release(&labelling.arena);
  return status;
}
