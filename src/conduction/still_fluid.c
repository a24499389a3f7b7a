// A flood begins at the conductors, and runs through the cells that have fluid but no region. A
// rank floods its own cells, and then the halos pass the marks on.
#include "conduction/still_fluid.h"

#include "shapes/fractions.h"

// The flow also leaves out slivers, and the cells that thin parts fill. Their fluid is open to the
// flow's, and is the `gap` of an interface. Such a cell counts only at the rim of a sealed one.
typedef enum { UNSEEN, DRY, RIM, SEALED } Mark;

typedef struct {
  const Materials *materials;
  CutCells *cut_cells;
  Field marks;
  LIST_OF(Index3) pending;
} Flood;

static float *mark_at(const Flood *flood, const int64_t at[AXES]) {
  return cut_cells_entry(flood->cut_cells, flood->marks, at);
}

static Index3 beyond(const int64_t at[AXES], int face) {
  return index_beside(at, face / SIDES, outward(face % SIDES));
}

static bool is_open_to_flow(const Flood *flood, const int64_t at[AXES]) {
  SolidSet *solid_set = &flood->cut_cells->solid_set;
  for (int face = 0; face < AXES * SIDES; face++) {
    if (cut_cells_region(flood->cut_cells, beyond(at, face).at) == NO_REGION) continue;
    const int axis = face / SIDES;
    const Index3 between = index_beside(at, axis, face % SIDES);
    const double offset = 2 * solid_set->tolerance[axis];
    if (fraction_of(solid_set, between.at, axis, offset).fluid > 0 &&
        fraction_of(solid_set, between.at, axis, -offset).fluid > 0)
      return true;
  }
  return false;
}

static bool is_unseen(const Flood *flood, const int64_t at[AXES]) {
  return cut_cells_region(flood->cut_cells, at) == NO_REGION && *mark_at(flood, at) == UNSEEN;
}

static void visit(Flood *flood, const int64_t at[AXES], bool is_beside_sealed) {
  if (!materials_has_fluid(flood->materials, at)) {
    *mark_at(flood, at) = DRY;
  } else if (!is_open_to_flow(flood, at)) {
    *mark_at(flood, at) = SEALED;
    LIST_ADD(&flood->pending, index_beside(at, 0, 0));
  } else if (is_beside_sealed) {
    *mark_at(flood, at) = RIM;
  }
}

static void flood_from(Flood *flood, const int64_t start[AXES], bool is_beside_sealed) {
  visit(flood, start, is_beside_sealed);
  while (flood->pending.count > 0) {
    const Index3 cell = flood->pending.items[--flood->pending.count];
    for (int face = 0; face < AXES * SIDES; face++) {
      const Index3 next = beyond(cell.at, face);
      if (box_contains(flood->cut_cells->level.owned, next.at) && is_unseen(flood, next.at))
        visit(flood, next.at, true);
    }
  }
}

static bool has_sealed_neighbour(const Flood *flood, const int64_t at[AXES]) {
  for (int face = 0; face < AXES * SIDES; face++)
    if (*mark_at(flood, beyond(at, face).at) == SEALED) return true;
  return false;
}

static void spread_marks(Flood *flood) {
  const Level *level = &flood->cut_cells->level;
  FOR_EACH_CELL(at, level->owned) {
    if (is_unseen(flood, at) && materials_are_near(flood->materials, at))
      flood_from(flood, at, false);
  }
  for (int64_t has_changed = 1; has_changed; world_max(level->world, &has_changed, 1)) {
    has_changed = 0;
    level_exchange(level, &flood->marks, 1, 1);
    FOR_EACH_CELL(at, level->owned) {
      if (is_unseen(flood, at) && has_sealed_neighbour(flood, at))
        flood_from(flood, at, true), has_changed = 1;
    }
  }
}

Status still_fluid_add(Materials *materials, Error *error) {
  const Level *level = &materials->cut_cells->level;
  Flood flood = {materials, materials->cut_cells};
  level_cleared_fields(level, PRECISION_SINGLE, &flood.marks, 1);
  TRY(world_agree(level->world, device_status(level->device, error), error));
  spread_marks(&flood);
  FOR_EACH_CELL(at, materials->box)
    if (*mark_at(&flood, at) >= RIM) materials_add_fluid(materials, at);
  Status status = LIST_CHECK(&flood.pending, error);
  if (status == STATUS_OK) status = LIST_CHECK(&materials->portions, error);
  free(flood.pending.items);
  return world_agree(level->world, status, error);
}
