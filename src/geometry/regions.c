#include "geometry/regions.h"

#include <assert.h>
#include <inttypes.h>

#include "base/union_find.h"

// A region of at most this many cells is a crevice, whatever it touches.
enum { CREVICE_CELLS = 4 };

// An undriven region at the box's faces is kept if it has this fraction of the largest one's cells.
static const double NOTABLE_FRACTION = 0.01;

// How many cells a region has, and how many of them are at an outlet, at a surface that drives the
// flow or a scalar, and at the box's faces.
typedef struct {
  int64_t cells, at_outlets, driven, at_box;
} RegionCounts;

// A region's label is the global index of its first cell.
typedef struct {
  CutCells *cut_cells;
  Box owned;
  Field labels;               // double; -1 in cells without fluid
  int64_t *parents;           // the union-find forest of the rank's own cells
  int64_t count, *all_labels; // the labels of all ranks, in rising order
  RegionCounts *counts;
  int64_t *numbers; // of each label in cut_cells->regions, or NO_REGION
  Arena arena;
} Labelling;

static double *label_at(const Labelling *labelling, const int64_t at[AXES]) {
  return (double *)labelling->labels.data + layout_index(&labelling->cut_cells->level.layout, at);
}

static double *root_label(const Labelling *labelling, const int64_t at[AXES]) {
  const int64_t position = box_position(labelling->owned, at),
                root = union_find_root(labelling->parents, position);
  int64_t place[AXES];
  if (root != position) box_cell(labelling->owned, root, place);
  return label_at(labelling, root == position ? at : place);
}

static Status label_own_cells(Labelling *labelling, Error *error) {
  const CutCells *cut_cells = labelling->cut_cells;
  const Box owned = labelling->owned, whole = grid_box(&cut_cells->config->grid);
  labelling->labels = level_field(&cut_cells->level, PRECISION_DOUBLE);
  level_fill(&cut_cells->level, &labelling->labels, 1, -1);
  TRY(device_status(cut_cells->level.device, error));
  TRY_ALLOC(&labelling->arena, labelling->parents, box_cells(owned), error);
  FOR_EACH_CELL(at, owned) {
    const int64_t position = box_position(owned, at);
    labelling->parents[position] = position;
    if (!cut_cells_is_closed(cut_cells, at))
      *label_at(labelling, at) = (double)box_position(whole, at);
    for (int axis = 0; axis < AXES; axis++)
      if (at[axis] > owned.lo[axis] && cut_cells_aperture(cut_cells, at, axis) > 0)
        union_find_join(labelling->parents, position,
                        box_position(owned, index_beside(at, axis, -1).at));
  }
  return STATUS_OK;
}

// Returns whether a lower label came in from the halo.
static bool merge_from_halo(const Labelling *labelling, int axis, int side) {
  const int64_t edge = side == SIDE_LOW ? labelling->owned.lo[axis] : labelling->owned.hi[axis] - 1;
  const Box layer = box_with_range(labelling->owned, axis, edge, edge + 1);
  bool has_changed = false;
  if (axis_is_flat(&labelling->cut_cells->config->grid.axis[axis])) return false;
  FOR_EACH_CELL(at, layer) {
    const double beyond = *label_at(labelling, index_beside(at, axis, outward(side)).at);
    if (beyond < 0 ||
        cut_cells_aperture(labelling->cut_cells, index_beside(at, axis, side).at, axis) == 0)
      continue;
    double *own = root_label(labelling, at);
    has_changed |= beyond < *own;
    *own = fmin(*own, beyond);
  }
  return has_changed;
}

static void spread_labels(const Labelling *labelling) {
  const Level *level = &labelling->cut_cells->level;
  for (int64_t has_changed = 1; has_changed;) {
    FOR_EACH_CELL(at, labelling->owned) *label_at(labelling, at) = *root_label(labelling, at);
    level_exchange(level, &labelling->labels, 1, 1);
    has_changed = 0;
    for (int face = 0; face < AXES * SIDES; face++)
      has_changed |= merge_from_halo(labelling, face / SIDES, face % SIDES);
    world_max(level->world, &has_changed, 1);
  }
}

static int compare_labels(const void *one, const void *other) {
  return ORDER_OF(*(const int64_t *)one, *(const int64_t *)other);
}

// Counts the regions whose first cell this rank owns, and stores their labels unless `labels` is
// NULL.
static int64_t list_own_labels(const Labelling *labelling, int64_t *labels) {
  const Box whole = grid_box(&labelling->cut_cells->config->grid);
  int64_t count = 0;
  FOR_EACH_CELL(at, labelling->owned) {
    if (*label_at(labelling, at) != (double)box_position(whole, at)) continue;
    if (labels) labels[count] = box_position(whole, at);
    count++;
  }
  return count;
}

static Status allocate_tables(Labelling *labelling, Error *error) {
  TRY_ALLOC(&labelling->arena, labelling->all_labels, labelling->count, error);
  TRY_ALLOC(&labelling->arena, labelling->counts, labelling->count, error);
  TRY_ALLOC(&labelling->arena, labelling->numbers, labelling->count, error);
  return STATUS_OK;
}

static Status gather_labels(Labelling *labelling, Error *error) {
  const World *world = labelling->cut_cells->level.world;
  labelling->count = list_own_labels(labelling, NULL);
  const int64_t before = world_exclusive_sum(world, labelling->count);
  world_sum(world, &labelling->count, 1);
  const Status status = allocate_tables(labelling, error);
  TRY(world_agree(world, status, error));
  assert(status == STATUS_OK);
  list_own_labels(labelling, labelling->all_labels + before);
  world_sum(world, labelling->all_labels, labelling->count);
  qsort(labelling->all_labels, (size_t)labelling->count, sizeof *labelling->all_labels,
        compare_labels);
  return STATUS_OK;
}

static int64_t index_of(const Labelling *labelling, const int64_t at[AXES]) {
  const int64_t label = (int64_t)*label_at(labelling, at);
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
    if (case_condition(config, n, surface)->value || case_condition(config, n, surface)->flux)
      return true;
  return false;
}

static void count_cell(CutCells *cut_cells, const int64_t at[AXES], RegionCounts *counts) {
  const Case *config = cut_cells->config;
  counts->cells++;
  if ((config->solids_move || config->equations.count > 0) && cut_cells_is_cut(cut_cells, at)) {
    const Surface *surface = cut_cells_surface_of(cut_cells, at, NO_AXIS);
    counts->driven += surface->moves || boundary_is_permeable(surface->boundary) ||
                      has_scalar_condition(config, (int)(surface - config->surfaces.items));
  }
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const GridAxis *along = &config->grid.axis[axis];
    if (at[axis] != (side == SIDE_LOW ? 0 : along->cells - 1) ||
        cut_cells_aperture(cut_cells, index_beside(at, axis, side).at, axis) == 0)
      continue;
    counts->at_box += !axis_is_flat(along) || is_forced_along(config, axis);
    const Boundary *boundary = case_boundary_at(config, axis, side, at);
    if (!boundary) continue;
    counts->at_outlets += boundary_is_outlet(boundary);
    counts->driven += boundary_is_permeable(boundary) ||
                      boundary_surface(config, boundary)->moves ||
                      has_scalar_condition(config, boundary->surface);
  }
}

static void count_cells(Labelling *labelling) {
  FOR_EACH_CELL(at, labelling->owned) {
    const int64_t index = index_of(labelling, at);
    if (index != NO_REGION) count_cell(labelling->cut_cells, at, &labelling->counts[index]);
  }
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

// A region is kept if a surface drives its flow or a scalar, if it reaches the box's faces and is
// not tiny, or if it is the largest and no region is driven.
static Status choose_regions(Labelling *labelling, Error *error) {
  CutCells *cut_cells = labelling->cut_cells;
  int64_t largest = 0;
  bool any_is_driven = false;
  for (int64_t n = 0; n < labelling->count; n++) {
    if (labelling->counts[n].cells > labelling->counts[largest].cells) largest = n;
    any_is_driven |= is_driven(&labelling->counts[n]);
  }
  for (int64_t n = 0; n < labelling->count; n++) {
    const RegionCounts *counts = &labelling->counts[n];
    const bool is_notable =
        counts->cells > CREVICE_CELLS &&
        (double)counts->cells >= NOTABLE_FRACTION * (double)labelling->counts[largest].cells;
    const bool stays =
        is_driven(counts) || (counts->at_box && is_notable) || (n == largest && !any_is_driven);
    labelling->numbers[n] = stays ? cut_cells->regions.count : NO_REGION;
    Region region = {.has_outlet = counts->at_outlets > 0};
    box_cell(grid_box(&cut_cells->config->grid), labelling->all_labels[n], region.first.at);
    if (stays) LIST_ADD(&cut_cells->regions, region);
  }
  return LIST_CHECK(&cut_cells->regions, error);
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
  report_pockets(labelling, warnings);
  level_fill(level, &cut_cells->region, 1, NO_REGION);
  FOR_EACH_CELL(at, labelling->owned) {
    const int64_t index = index_of(labelling, at);
    if (index != NO_REGION)
      *cut_cells_entry(cut_cells, cut_cells->region, at) = (float)labelling->numbers[index];
  }
  level_exchange(level, &cut_cells->region, 1, level->shape.halo_depth);
  return STATUS_OK;
}

Status regions_find(CutCells *cut_cells, Text *warnings, Error *error) {
  Labelling labelling = {cut_cells, cut_cells->level.owned};
  const Status status = label_regions(&labelling, warnings, error);
  arena_release(&labelling.arena);
  return status;
}
