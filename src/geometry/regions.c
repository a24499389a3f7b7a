#include "geometry/regions.h"

#include <assert.h>
#include <inttypes.h>

#include "base/union_find.h"

// A region of no more cells than this is a crevice, whatever it touches.
enum { CREVICE_CELLS = 4 };

// A region that only touches the box counts from this share of the largest one's cells.
static const double NOTABLE_FRACTION = 0.01;

// Counts of its cells.
typedef struct {
  int64_t cells, at_outlets, driven, at_box;
} Facts;

// A region's label is the position in the grid of its first cell.
typedef struct {
  CutCells *cut_cells;
  Box owned;
  Field labels;          // double; -1 in cells without fluid
  int64_t *parents;      // of the owned cells, joined within the rank
  int64_t count, *known; // the labels of all ranks, rising
  Facts *facts;
  int64_t *numbers; // in the survey, or NO_REGION
  Arena arena;
} Finder;

static double *label_at(const Finder *finder, const int64_t at[AXES]) {
  return (double *)finder->labels.data + layout_index(&finder->cut_cells->level.layout, at);
}

static double *root_label(const Finder *finder, const int64_t at[AXES]) {
  const int64_t position = box_position(finder->owned, at),
                root = union_find_root(finder->parents, position);
  int64_t place[AXES];
  if (root != position) box_cell(finder->owned, root, place);
  return label_at(finder, root == position ? at : place);
}

static Status label_own_cells(Finder *finder, Error *error) {
  const CutCells *cut_cells = finder->cut_cells;
  const Box owned = finder->owned, whole = grid_box(&cut_cells->config->grid);
  finder->labels = level_field(&cut_cells->level, PRECISION_DOUBLE);
  level_fill(&cut_cells->level, &finder->labels, 1, -1);
  TRY(device_status(cut_cells->level.device, error));
  TRY_ALLOC(&finder->arena, finder->parents, box_cells(owned), error);
  FOR_EACH_CELL(at, owned) {
    const int64_t position = box_position(owned, at);
    finder->parents[position] = position;
    if (!cut_cells_is_shut(cut_cells, at)) *label_at(finder, at) = (double)box_position(whole, at);
    for (int axis = 0; axis < AXES; axis++)
      if (at[axis] > owned.lo[axis] && cut_cells_aperture(cut_cells, at, axis) > 0)
        union_find_join(finder->parents, position,
                        box_position(owned, index_beside(at, axis, -1).at));
  }
  return STATUS_OK;
}

// True if a label from the halo was lower than the one inside.
static bool take_from_halo(const Finder *finder, int axis, int side) {
  const int64_t edge = side == SIDE_LOW ? finder->owned.lo[axis] : finder->owned.hi[axis] - 1;
  const Box layer = box_with_range(finder->owned, axis, edge, edge + 1);
  bool has_changed = false;
  if (axis_is_flat(&finder->cut_cells->config->grid.axis[axis])) return false;
  FOR_EACH_CELL(at, layer) {
    const double beyond = *label_at(finder, index_beside(at, axis, outward(side)).at);
    if (beyond < 0 ||
        cut_cells_aperture(finder->cut_cells, index_beside(at, axis, side).at, axis) == 0)
      continue;
    double *own = root_label(finder, at);
    has_changed |= beyond < *own;
    *own = fmin(*own, beyond);
  }
  return has_changed;
}

static void spread_labels(const Finder *finder) {
  const Level *level = &finder->cut_cells->level;
  for (int64_t has_changed = 1; has_changed;) {
    FOR_EACH_CELL(at, finder->owned) *label_at(finder, at) = *root_label(finder, at);
    level_exchange(level, &finder->labels, 1, 1);
    has_changed = 0;
    for (int face = 0; face < AXES * SIDES; face++)
      has_changed |= take_from_halo(finder, face / SIDES, face % SIDES);
    world_max(level->world, &has_changed, 1);
  }
}

static int compare_labels(const void *one, const void *other) {
  return ORDER_OF(*(const int64_t *)one, *(const int64_t *)other);
}

// Counts the regions whose first cell is this rank's, and lists them if there is a list.
static int64_t list_own_labels(const Finder *finder, int64_t *labels) {
  const Box whole = grid_box(&finder->cut_cells->config->grid);
  int64_t count = 0;
  FOR_EACH_CELL(at, finder->owned) {
    if (*label_at(finder, at) != (double)box_position(whole, at)) continue;
    if (labels) labels[count] = box_position(whole, at);
    count++;
  }
  return count;
}

static Status take_tables(Finder *finder, Error *error) {
  TRY_ALLOC(&finder->arena, finder->known, finder->count, error);
  TRY_ALLOC(&finder->arena, finder->facts, finder->count, error);
  TRY_ALLOC(&finder->arena, finder->numbers, finder->count, error);
  return STATUS_OK;
}

static Status gather_labels(Finder *finder, Error *error) {
  const World *world = finder->cut_cells->level.world;
  finder->count = list_own_labels(finder, NULL);
  const int64_t before = world_exclusive_sum(world, finder->count);
  world_sum(world, &finder->count, 1);
  const Status status = take_tables(finder, error);
  TRY(world_agree(world, status, error));
  assert(status == STATUS_OK);
  list_own_labels(finder, finder->known + before);
  world_sum(world, finder->known, finder->count);
  qsort(finder->known, (size_t)finder->count, sizeof *finder->known, compare_labels);
  return STATUS_OK;
}

static int64_t index_of(const Finder *finder, const int64_t at[AXES]) {
  const int64_t label = (int64_t)*label_at(finder, at);
  const int64_t *found =
      bsearch(&label, finder->known, (size_t)finder->count, sizeof label, compare_labels);
  return found ? found - finder->known : NO_REGION;
}

// Along a flat axis, any region is a pipe that a force can drive.
static bool is_pushed_along(const Case *config, int axis) {
  return config->fluid.has_bulk_velocity[axis] || case_is_buoyant(config, axis) ||
         !formula_is_zero(config->fluid.acceleration[axis]) ||
         !formula_is_zero(config->initial.velocity[axis]);
}

static bool gives_a_scalar(const Case *config, int surface) {
  for (int n = 0; n < config->equations.count; n++)
    if (case_condition(config, n, surface)->value || case_condition(config, n, surface)->flux)
      return true;
  return false;
}

static void add_facts(CutCells *cut_cells, const int64_t at[AXES], Facts *facts) {
  const Case *config = cut_cells->config;
  facts->cells++;
  if ((config->solids_move || config->equations.count > 0) && cut_cells_is_cut(cut_cells, at)) {
    const Solid *solid = &config->solids.items[cut_cells_solid_of(cut_cells, at, NO_AXIS)];
    facts->driven +=
        config->surfaces.items[solid->surface].moves || gives_a_scalar(config, solid->surface);
  }
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const GridAxis *along = &config->grid.axis[axis];
    if (at[axis] != (side == SIDE_LOW ? 0 : along->cells - 1) ||
        cut_cells_aperture(cut_cells, index_beside(at, axis, side).at, axis) == 0)
      continue;
    facts->at_box += !axis_is_flat(along) || is_pushed_along(config, axis);
    const Boundary *boundary = case_boundary_at(config, axis, side, at);
    if (!boundary) continue;
    facts->at_outlets += boundary_is_outlet(boundary);
    facts->driven += boundary_is_permeable(boundary) || boundary_surface(config, boundary)->moves ||
                     gives_a_scalar(config, boundary->surface);
  }
}

static void gather_facts(Finder *finder) {
  FOR_EACH_CELL(at, finder->owned) {
    const int64_t index = index_of(finder, at);
    if (index != NO_REGION) add_facts(finder->cut_cells, at, &finder->facts[index]);
  }
  world_sum(finder->cut_cells->level.world, (int64_t *)finder->facts,
            finder->count * (int64_t)(sizeof(Facts) / sizeof(int64_t)));
}

static bool is_driven(const Facts *facts) { return facts->driven && facts->cells > CREVICE_CELLS; }

static void report_pockets(const Finder *finder, Text *warnings) {
  const Grid *grid = &finder->cut_cells->config->grid;
  int64_t pockets = 0, cells = 0, largest = 0;
  for (int64_t n = 0; n < finder->count; n++) {
    if (finder->numbers[n] != NO_REGION) continue;
    if (pockets++ == 0 || finder->facts[n].cells > finder->facts[largest].cells) largest = n;
    cells += finder->facts[n].cells;
  }
  if (finder->count - pockets > 1)
    text_append(warnings, "the solids seal the fluid into %" PRId64 " separate regions\n",
                finder->count - pockets);
  if (pockets == 0) return;
  text_append(warnings,
              "%" PRId64 " sealed pocket%s of fluid, with %" PRId64 " cell%s, count%s as "
              "solid; %s begins at ",
              pockets, pockets == 1 ? "" : "s", cells, cells == 1 ? "" : "s",
              pockets == 1 ? "s" : "", pockets == 1 ? "it" : "the largest");
  grid_append_cell(grid, finder->known[largest], warnings);
  text_append(warnings, "\n");
}

// A region stays if a boundary or a solid drives or heats it, if it reaches the box's faces and is
// not tiny, or if it is the largest and none is driven.
static Status choose_regions(Finder *finder, Error *error) {
  CutCells *cut_cells = finder->cut_cells;
  int64_t largest = 0;
  bool any_is_driven = false;
  for (int64_t n = 0; n < finder->count; n++) {
    if (finder->facts[n].cells > finder->facts[largest].cells) largest = n;
    any_is_driven |= is_driven(&finder->facts[n]);
  }
  for (int64_t n = 0; n < finder->count; n++) {
    const Facts *facts = &finder->facts[n];
    const bool is_notable =
        facts->cells > CREVICE_CELLS &&
        (double)facts->cells >= NOTABLE_FRACTION * (double)finder->facts[largest].cells;
    const bool stays =
        is_driven(facts) || (facts->at_box && is_notable) || (n == largest && !any_is_driven);
    finder->numbers[n] = stays ? cut_cells->regions.count : NO_REGION;
    Region region = {.has_outlet = facts->at_outlets > 0};
    box_cell(grid_box(&cut_cells->config->grid), finder->known[n], region.first.at);
    if (stays) LIST_ADD(&cut_cells->regions, region);
  }
  return LIST_CHECK(&cut_cells->regions, error);
}

static Status find(Finder *finder, Text *warnings, Error *error) {
  CutCells *cut_cells = finder->cut_cells;
  const Level *level = &cut_cells->level;
  const Status status = label_own_cells(finder, error);
  TRY(world_agree(level->world, status, error));
  assert(status == STATUS_OK);
  spread_labels(finder);
  TRY(gather_labels(finder, error));
  gather_facts(finder);
  TRY(world_agree(level->world, choose_regions(finder, error), error));
  report_pockets(finder, warnings);
  level_fill(level, &cut_cells->region, 1, NO_REGION);
  FOR_EACH_CELL(at, finder->owned) {
    const int64_t index = index_of(finder, at);
    if (index != NO_REGION)
      *cut_cells_entry(cut_cells, cut_cells->region, at) = (float)finder->numbers[index];
  }
  level_exchange(level, &cut_cells->region, 1, level->shape.halo_depth);
  return STATUS_OK;
}

Status regions_find(CutCells *cut_cells, Text *warnings, Error *error) {
  Finder finder = {cut_cells, cut_cells->level.owned};
  const Status status = find(&finder, warnings, error);
  arena_release(&finder.arena);
  return status;
}
