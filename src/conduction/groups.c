// Each cell takes the highest label among the cells that it is joined to, beginning with its own
// position. A rank floods its own cells, and then the halos pass the labels on.
#include "conduction/groups.h"

// Two solids are in one cluster if the face between them conducts this fraction of what the better
// one would.
static const double STRONG_CONTACT = 0.1;

typedef struct {
  Groups *groups;
  GroupKind kind;
  const Materials *materials;
  const Field *conductance;
  LIST_OF(Index3) pending;
} Labeller;

static double *label_of(const Groups *groups, const CutCells *cut_cells, const int64_t at[AXES]) {
  return (double *)groups->numbers.data + layout_index(&cut_cells->level.layout, at);
}

static double *label_at(const Labeller *labeller, const int64_t at[AXES]) {
  return label_of(labeller->groups, labeller->materials->cut_cells, at);
}

int64_t groups_number(const Groups *groups, const CutCells *cut_cells, const int64_t at[AXES]) {
  return (int64_t)*label_of(groups, cut_cells, at) - 1;
}

static Index3 beyond(const int64_t at[AXES], int face) {
  return index_beside(at, face / SIDES, outward(face % SIDES));
}

static double conductance_of(const Labeller *labeller, const int64_t at[AXES], int face) {
  return *cut_cells_entry(labeller->materials->cut_cells, labeller->conductance[face / SIDES],
                          index_beside(at, face / SIDES, face % SIDES).at);
}

// A scan may have a great many pores, and each cluster costs the solver a sum over the ranks.
static const Portion *member_of(const Labeller *labeller, const int64_t at[AXES]) {
  const Portion *owner = materials_owner(labeller->materials, at);
  return owner && owner->solid == STILL_FLUID && labeller->kind == GROUP_CLUSTERS ? NULL : owner;
}

static bool is_joined(const Labeller *labeller, const int64_t at[AXES], int face) {
  const Materials *materials = labeller->materials;
  const double conductance = conductance_of(labeller, at, face);
  const Portion *own = member_of(labeller, at);
  const Portion *other = member_of(labeller, beyond(at, face).at);
  if (conductance == 0 || !own || !other) return false;
  return labeller->kind == GROUP_BODIES || own->solid == other->solid ||
         conductance >
             STRONG_CONTACT * fmax(materials_conductivity(materials, own->solid, face / SIDES),
                                   materials_conductivity(materials, other->solid, face / SIDES));
}

// Gives the label to a cell, and to all of the rank's cells that are joined to it.
static void flood(Labeller *labeller, const int64_t start[AXES], double label) {
  *label_at(labeller, start) = label;
  LIST_ADD(&labeller->pending, index_beside(start, 0, 0));
  while (labeller->pending.count > 0) {
    const Index3 cell = labeller->pending.items[--labeller->pending.count];
    for (int face = 0; face < AXES * SIDES; face++) {
      const Index3 next = beyond(cell.at, face);
      if (!box_contains(labeller->materials->cut_cells->level.owned, next.at) ||
          *label_at(labeller, next.at) >= label || !is_joined(labeller, cell.at, face))
        continue;
      *label_at(labeller, next.at) = label;
      LIST_ADD(&labeller->pending, next);
    }
  }
}

static double own_label(const Labeller *labeller, const int64_t at[AXES]) {
  const Box all = grid_box(&labeller->materials->cut_cells->config->grid);
  return (double)(box_cells(all) - box_position(all, at));
}

static void spread_labels(Labeller *labeller) {
  const Level *level = &labeller->materials->cut_cells->level;
  FOR_EACH_CELL(at, level->owned) {
    if (member_of(labeller, at) && *label_at(labeller, at) == 0)
      flood(labeller, at, own_label(labeller, at));
  }
  for (int64_t has_changed = 1; has_changed; world_max(level->world, &has_changed, 1)) {
    has_changed = 0;
    level_exchange(level, &labeller->groups->numbers, 1, 1);
    FOR_EACH_CELL(at, level->owned) {
      for (int face = 0; face<AXES * SIDES && * label_at(labeller, at)> 0; face++) {
        if (!is_joined(labeller, at, face)) continue;
        const double other = *label_at(labeller, beyond(at, face).at);
        if (other > *label_at(labeller, at)) flood(labeller, at, other), has_changed = 1;
      }
    }
  }
}

static int compare_labels(const void *one, const void *other) {
  return ORDER_OF(*(const int64_t *)one, *(const int64_t *)other);
}

// Replaces the labels by their ranks. `firsts` holds the labels meanwhile.
static Status number_groups(const Labeller *labeller, Error *error) {
  const Level *level = &labeller->materials->cut_cells->level;
  Groups *groups = labeller->groups;
  FOR_EACH_CELL(at, level->owned)
    groups->count += *label_at(labeller, at) == own_label(labeller, at);
  int64_t next = world_exclusive_sum(level->world, groups->count);
  world_sum(level->world, &groups->count, 1);
  int64_t *labels = groups->firsts = calloc((size_t)groups->count + 1, sizeof *groups->firsts);
  const Status status =
      labels ? STATUS_OK : FAIL(error, STATUS_SYSTEM, "out of memory for the conducting bodies");
  TRY(world_agree(level->world, status, error));
  TRY(status);
  FOR_EACH_CELL(at, level->owned) {
    if (*label_at(labeller, at) == own_label(labeller, at))
      labels[next++] = (int64_t)own_label(labeller, at);
  }
  world_sum(level->world, labels, groups->count);
  sort_items(labels, groups->count, sizeof *labels, compare_labels);
  FOR_EACH_CELL(at, level->owned) {
    const int64_t label = (int64_t)*label_at(labeller, at);
    const int64_t *found =
        bsearch(&label, labels, (size_t)groups->count, sizeof *labels, compare_labels);
    if (found) *label_at(labeller, at) = (double)(found - labels + 1);
  }
  level_exchange(level, &groups->numbers, 1, 1);
  memset(labels, 0, (size_t)groups->count * sizeof *labels);
  return STATUS_OK;
}

static SolidCell member_at(const Labeller *labeller, const int64_t at[AXES]) {
  const Grid *grid = &labeller->materials->cut_cells->config->grid;
  SolidCell member = {NARROWED(at)};
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES;
    const double conductance = conductance_of(labeller, at, face);
    if (conductance > 0 && *label_at(labeller, beyond(at, face).at) != *label_at(labeller, at))
      member.weight += conductance * grid_face_area(grid, at, axis) /
                       axis_gap(&grid->axis[axis], at[axis] + face % SIDES);
  }
  return member;
}

// Sorts the cells by their groups, by counting.
static Status list_members(const Labeller *labeller, Error *error) {
  const CutCells *cut_cells = labeller->materials->cut_cells;
  Groups *groups = labeller->groups;
  TRY(LIST_CHECK(&labeller->pending, error));
  FOR_EACH_CELL(at, cut_cells->level.owned) {
    if (groups_number(groups, cut_cells, at) < 0) continue;
    groups->firsts[groups_number(groups, cut_cells, at)]++;
    LIST_ADD(&groups->cells, (SolidCell){{0}});
  }
  TRY(LIST_CHECK(&groups->cells, error));
  for (int64_t n = 0; n < groups->count; n++) groups->firsts[n + 1] += groups->firsts[n];
  FOR_EACH_CELL(at, cut_cells->level.owned) {
    const int64_t number = groups_number(groups, cut_cells, at);
    if (number >= 0) groups->cells.items[--groups->firsts[number]] = member_at(labeller, at);
  }
  return STATUS_OK;
}

Status groups_find(Groups *groups, GroupKind kind, const Materials *materials,
                   const Field conductance[AXES], Error *error) {
  const Level *level = &materials->cut_cells->level;
  *groups = (Groups){0};
  level_cleared_fields(level, PRECISION_DOUBLE, &groups->numbers, 1);
  TRY(world_agree(level->world, device_status(level->device, error), error));
  Labeller labeller = {groups, kind, materials, conductance};
  spread_labels(&labeller);
  Status status = number_groups(&labeller, error);
  if (status == STATUS_OK)
    status = world_agree(level->world, list_members(&labeller, error), error);
  free(labeller.pending.items);
  return status;
}

void groups_release(Groups *groups) {
  free(groups->firsts);
  free(groups->cells.items);
  *groups = (Groups){0};
}
