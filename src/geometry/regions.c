#include "geometry/regions.h"

#include <assert.h>
#include <inttypes.h>

#include "base/sets.h"

// A region of no more cells than this is a crevice, whatever it touches.
enum { CREVICE_CELLS = 4 };

// A region that only touches the box counts from this share of the largest one's cells.
static const double NOTABLE_SHARE = 0.01;

// Counts of its cells.
typedef struct {
  int64_t cells, at_outlets, driven, at_box;
} Facts;

// A region's label is the position in the grid of its first cell.
typedef struct {
  Survey *survey;
  Box owned;
  Field labels;          // double; -1 in cells without fluid
  int64_t *parents;      // of the owned cells, joined within the rank
  int64_t count, *known; // the labels of all ranks, rising
  Facts *facts;
  int64_t *numbers; // in the survey, or NO_REGION
  Arena arena;
} Finder;

static double *label_at(const Finder *finder, const int64_t at[AXES]) {
  return (double *)finder->labels.data + layout_index(&finder->survey->level.layout, at);
}

static double *root_label(const Finder *finder, const int64_t at[AXES]) {
  const int64_t position = box_position(finder->owned, at),
                root = set_of(finder->parents, position);
  int64_t place[AXES];
  if (root != position) box_cell(finder->owned, root, place);
  return label_at(finder, root == position ? at : place);
}

static Status label_own_cells(Finder *finder, Error *error) {
  const Survey *survey = finder->survey;
  const Box owned = finder->owned, whole = grid_box(&survey->spec->grid);
  finder->labels = level_field(&survey->level, PRECISION_DOUBLE);
  level_fill(&survey->level, &finder->labels, 1, -1);
  TRY(device_status(survey->level.device, error));
  TRY_TAKE(&finder->arena, finder->parents, box_cells(owned), error);
  FOR_EACH_CELL(at, owned) {
    const int64_t position = box_position(owned, at);
    finder->parents[position] = position;
    if (!survey_cell_is_shut(survey, at)) *label_at(finder, at) = (double)box_position(whole, at);
    for (int axis = 0; axis < AXES; axis++)
      if (at[axis] > owned.lo[axis] && survey_aperture(survey, at, axis) > 0)
        sets_join(finder->parents, position, box_position(owned, place_beside(at, axis, -1).at));
  }
  return STATUS_OK;
}

// True if a label from the halo was lower than the one inside.
static bool take_from_halo(const Finder *finder, int axis, int side) {
  const int64_t edge = side == SIDE_LOW ? finder->owned.lo[axis] : finder->owned.hi[axis] - 1;
  const Box layer = box_with_range(finder->owned, axis, edge, edge + 1);
  bool has_changed = false;
  if (axis_is_flat(&finder->survey->spec->grid.axis[axis])) return false;
  FOR_EACH_CELL(at, layer) {
    const double beyond = *label_at(finder, place_beside(at, axis, outward(side)).at);
    if (beyond < 0 || survey_aperture(finder->survey, place_beside(at, axis, side).at, axis) == 0)
      continue;
    double *own = root_label(finder, at);
    has_changed |= beyond < *own;
    *own = fmin(*own, beyond);
  }
  return has_changed;
}

static void spread_labels(const Finder *finder) {
  const Level *level = &finder->survey->level;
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
  const Box whole = grid_box(&finder->survey->spec->grid);
  int64_t count = 0;
  FOR_EACH_CELL(at, finder->owned) {
    if (*label_at(finder, at) != (double)box_position(whole, at)) continue;
    if (labels) labels[count] = box_position(whole, at);
    count++;
  }
  return count;
}

static Status take_tables(Finder *finder, Error *error) {
  TRY_TAKE(&finder->arena, finder->known, finder->count, error);
  TRY_TAKE(&finder->arena, finder->facts, finder->count, error);
  TRY_TAKE(&finder->arena, finder->numbers, finder->count, error);
  return STATUS_OK;
}

static Status gather_labels(Finder *finder, Error *error) {
  const World *world = finder->survey->level.world;
  finder->count = list_own_labels(finder, NULL);
  const int64_t before = world_sum_before(world, finder->count);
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
static bool is_pushed_along(const Case *spec, int axis) {
  return spec->fluid.has_bulk_velocity[axis] || case_is_buoyant(spec, axis) ||
         !formula_is_zero(spec->fluid.acceleration[axis]) ||
         !formula_is_zero(spec->initial.velocity[axis]);
}

static bool gives_a_scalar(const Case *spec, ScalarConditions conditions) {
  for (int n = 0; n < spec->scalars.count; n++)
    if (conditions.values[n] || conditions.fluxes[n]) return true;
  return false;
}

static void add_facts(Survey *survey, const int64_t at[AXES], Facts *facts) {
  const Case *spec = survey->spec;
  facts->cells++;
  if ((spec->solids_move || spec->scalars.count > 0) && survey_cell_is_cut(survey, at)) {
    const Solid *solid = &spec->solids.items[survey_solid_of(survey, at, NO_AXIS)];
    facts->driven += solid->moves || gives_a_scalar(spec, solid->scalars);
  }
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const GridAxis *along = &spec->grid.axis[axis];
    if (at[axis] != (side == SIDE_LOW ? 0 : along->cells - 1) ||
        survey_aperture(survey, place_beside(at, axis, side).at, axis) == 0)
      continue;
    facts->at_box += !axis_is_flat(along) || is_pushed_along(spec, axis);
    const Boundary *boundary = case_boundary_at(spec, axis, side, at);
    if (!boundary) continue;
    facts->at_outlets += boundary->type == BOUNDARY_OUTLET;
    facts->driven += boundary->type == BOUNDARY_OUTLET || boundary->type == BOUNDARY_INLET ||
                     !formulas_are_zero(boundary->velocity) ||
                     gives_a_scalar(spec, boundary->scalars);
  }
}

static void gather_facts(Finder *finder) {
  FOR_EACH_CELL(at, finder->owned) {
    const int64_t index = index_of(finder, at);
    if (index != NO_REGION) add_facts(finder->survey, at, &finder->facts[index]);
  }
  world_sum(finder->survey->level.world, (int64_t *)finder->facts,
            finder->count * (int64_t)(sizeof(Facts) / sizeof(int64_t)));
}

static bool is_driven(const Facts *facts) { return facts->driven && facts->cells > CREVICE_CELLS; }

static void report_pockets(const Finder *finder, Text *warnings) {
  const Grid *grid = &finder->survey->spec->grid;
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
  Survey *survey = finder->survey;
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
        (double)facts->cells >= NOTABLE_SHARE * (double)finder->facts[largest].cells;
    const bool stays =
        is_driven(facts) || (facts->at_box && is_notable) || (n == largest && !any_is_driven);
    finder->numbers[n] = stays ? survey->regions.count : NO_REGION;
    Region region = {.has_outlet = facts->at_outlets > 0};
    box_cell(grid_box(&survey->spec->grid), finder->known[n], region.first.at);
    if (stays) LIST_ADD(&survey->regions, region);
  }
  return LIST_CHECK(&survey->regions, error);
}

static Status find(Finder *finder, Text *warnings, Error *error) {
  Survey *survey = finder->survey;
  const Level *level = &survey->level;
  const Status status = label_own_cells(finder, error);
  TRY(world_agree(level->world, status, error));
  assert(status == STATUS_OK);
  spread_labels(finder);
  TRY(gather_labels(finder, error));
  gather_facts(finder);
  TRY(world_agree(level->world, choose_regions(finder, error), error));
  report_pockets(finder, warnings);
  level_fill(level, &survey->region, 1, NO_REGION);
  FOR_EACH_CELL(at, finder->owned) {
    const int64_t index = index_of(finder, at);
    if (index != NO_REGION)
      *survey_entry(survey, survey->region, at) = (float)finder->numbers[index];
  }
  level_exchange(level, &survey->region, 1, level->shape.halo_depth);
  return STATUS_OK;
}

Status regions_find(Survey *survey, Text *warnings, Error *error) {
  Finder finder = {survey, survey->level.owned};
  const Status status = find(&finder, warnings, error);
  arena_release(&finder.arena);
  return status;
}
