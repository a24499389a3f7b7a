#include "checkpoint/map_fields.h"

#include <float.h>

#include "base/elementary.h"
#include "checkpoint/checkpoint_read.h"
#include "formats/h5fields.h"
#include "grid/field_io.h"
#include "grid/periodic.h"

// A point gets its value from the fluid only if the fluid cells' weights sum to more than this.
static const double MIN_FLUID_WEIGHT = 1e-3;

typedef struct {
  const Level *level;
  const Grid *stored;
  int staggered;
  double shift;            // This is the stored offset minus the flow's.
  Bracket *brackets[AXES]; // Each of the rank's cells has a bracket along each axis.
  Box needed;              // The rank reads this box of the stored points.
  double *values;
  double *solid_fractions; // This is NULL unless solid points are to be left out.
  bool is_in_solids;       // whether solids have values too
  bool is_logarithmic;     // `values` then has the logarithms, so that the result is positive.
} FieldMap;

static Bracket bracket_in(const GridAxis *axis, double position, bool staggered) {
  const double low = axis->nodes[0], length = axis_length(axis);
  position = wrapped_coordinate(axis, position);
  Bracket bracket = axis_bracket(axis, fmin(fmax(position, low), low + length), staggered);
  bracket.at[1] = axis_wrap(axis, bracket.at[1]);
  return bracket;
}

static Status find_stencils(FieldMap *map, bool skips_solids, Arena *arena, Error *error) {
  const Box owned = map->level->owned;
  Box *needed = &map->needed;
  for (int axis = 0; axis < AXES; axis++) {
    const bool staggered = axis == map->staggered;
    TRY_ALLOC(arena, map->brackets[axis], box_extent(owned, axis), error);
    *needed = box_with_range(*needed, axis, INT64_MAX, 0);
    for (int64_t at = owned.lo[axis]; at < owned.hi[axis]; at++) {
      const double position = axis_position(&map->level->shape.grid.axis[axis], at, staggered);
      const Bracket bracket = bracket_in(&map->stored->axis[axis], position, staggered);
      map->brackets[axis][at - owned.lo[axis]] = bracket;
      needed->lo[axis] = min_int(needed->lo[axis], min_int(bracket.at[0], bracket.at[1]));
      needed->hi[axis] = max_int(needed->hi[axis], max_int(bracket.at[0], bracket.at[1]) + 1);
    }
  }
  TRY_ALLOC(arena, map->values, box_cells(*needed), error);
  if (skips_solids) TRY_ALLOC(arena, map->solid_fractions, box_cells(*needed), error);
  return STATUS_OK;
}

// A checkpoint of the first release may have no solid fractions. Its solid cells are then those
// whose pressure is exactly zero.
static void read_solid_fractions(H5File *h5, const FieldMap *map) {
  const bool has_fractions = h5_has(h5, "state/" SOLID_STATE);
  double *fractions = map->solid_fractions;
  h5_read_box(h5, has_fractions ? "state/" SOLID_STATE : "state/p", grid_box(map->stored),
              map->needed, fractions);
  for (int64_t n = 0; n < box_cells(map->needed) && !has_fractions; n++)
    fractions[n] = fractions[n] == 0;
}

// Returns false after a failure.
static bool prepare(H5File *h5, FieldMap *map, const CheckpointHeader *header, Arena *arena) {
  const bool skips_solids =
      map->staggered == NO_AXIS && !map->is_in_solids && checkpoint_has_solids(header);
  const Status planned = find_stencils(map, skips_solids, arena, h5->error);
  if (!h5_agree(h5, planned) || planned != STATUS_OK) return false;
  if (skips_solids) read_solid_fractions(h5, map);
  return h5->status == STATUS_OK;
}

typedef struct {
  double value;
  bool is_in_solid;
} Interpolated;

// Beside a solid the weights' magnitudes are used, since a sum of mixed signs could come near zero.
static Interpolated interpolate(const FieldMap *map, const int64_t at[AXES]) {
  Bracket brackets[AXES];
  for (int axis = 0; axis < AXES; axis++)
    brackets[axis] = map->brackets[axis][at[axis] - map->level->owned.lo[axis]];
  double value = 0, in_fluid = 0, fluid_weight = 0;
  bool meets_solid = false;
  for (int corner = 0; corner < CORNERS; corner++) {
    int64_t source[AXES];
    const double weight = brackets_corner(brackets, corner, source);
    const int64_t position = box_position(map->needed, source);
    value += weight * map->values[position];
    if (map->solid_fractions && map->solid_fractions[position] == 1) {
      meets_solid |= weight != 0;
      continue;
    }
    in_fluid += fabs(weight) * map->values[position];
    fluid_weight += fabs(weight);
  }
  if (fluid_weight <= MIN_FLUID_WEIGHT) return (Interpolated){value, true};
  return (Interpolated){meets_solid ? in_fluid / fluid_weight : value, false};
}

static Status evaluate(const void *context, const int64_t at[AXES], double *value, Error *error) {
  (void)error;
  const FieldMap *map = context;
  const int axis = map->staggered;
  const bool is_on_wall =
      axis != NO_AXIS && at[axis] == 0 && !map->level->shape.grid.axis[axis].periodic;
  *value = is_on_wall ? 0 : interpolate(map, at).value + map->shift;
  if (map->is_logarithmic) *value = exponential(*value);
  return STATUS_OK;
}

static void map_entry(H5File *h5, const CheckpointHeader *header, const Level *level,
                      const StateField *entry) {
  Arena arena = {0};
  FieldMap map = {level,
                  &header->grid,
                  entry->staggered,
                  checkpoint_offset(h5, entry->name) - entry->offset,
                  .is_logarithmic = checkpoint_is_turbulence(entry->name),
                  .is_in_solids = strstr(entry->name, "." CONDUCTOR_STATE) != NULL};
  if (prepare(h5, &map, header, &arena)) {
    h5_read_box(h5, path_of("state/%s", entry->name).text, grid_points(map.stored, map.staggered),
                map.needed, map.values);
    for (int64_t n = 0; map.is_logarithmic && n < box_cells(map.needed); n++)
      map.values[n] = logarithm(fmax(map.values[n], FLT_MIN));
    if (h5->status == STATUS_OK)
      h5_agree(h5, field_compute(level, entry->field, level->owned, evaluate, &map, h5->error));
  }
  arena_release(&arena);
}

// The boxes that the ranks read overlap, so the checksums are verified in a separate pass.
Status map_fields_from_checkpoint(const char *path, const CheckpointHeader *header,
                                  const Flow *flow, const State *state, Error *error) {
  H5File h5;
  h5_open(&h5, flow->domain.level.world, path, error);
  checkpoint_verify_solution(&h5, &header->grid, flow, state);
  for (int64_t n = 0; n < state->fields.count && h5.status == STATUS_OK; n++) {
    const StateField *entry = &state->fields.items[n];
    if (entry->role == STATE_SOLUTION && checkpoint_has_entry(&h5, state, entry->name))
      map_entry(&h5, header, &flow->domain.level, entry);
  }
  return h5_close(&h5);
}

Status map_fields_find_solid_cells(const char *path, const CheckpointHeader *header,
                                   const Level *level, bool *is_solid, Error *error) {
  H5File h5;
  Arena arena = {0};
  FieldMap map = {level, &header->grid, NO_AXIS};
  h5_open(&h5, level->world, path, error);
  checkpoint_verify_solids(&h5, &header->grid, level);
  if (prepare(&h5, &map, header, &arena))
    FOR_EACH_CELL(at, level->owned) *is_solid++ = interpolate(&map, at).is_in_solid;
  arena_release(&arena);
  return h5_close(&h5);
}
