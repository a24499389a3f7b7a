#include "output/regrid.h"

#include "geometry/periodic.h"
#include "grid/field_io.h"
#include "output/store_fields.h"

typedef struct {
  const Level *level;
  const Grid *stored;
  int staggered;
  double shift;            // from the stored datum to the flow's
  Bracket *brackets[AXES]; // for each of the rank's cells
  Box needed;              // of the stored points
  double *values;
  double *solid_shares; // of those points, if solid ones are to be left out
} Regrid;

static Bracket bracket_in(const GridAxis *axis, double position, bool staggered) {
  const double low = axis->nodes[0], length = axis_length(axis);
  position = wrapped_coordinate(axis, position);
  Bracket bracket = axis_bracket(axis, fmin(fmax(position, low), low + length), staggered);
  bracket.at[1] = axis_wrap(axis, bracket.at[1]);
  return bracket;
}

static Status plan(Regrid *regrid, bool skips_solids, Arena *arena, Error *error) {
  const Box owned = regrid->level->owned;
  Box *needed = &regrid->needed;
  for (int axis = 0; axis < AXES; axis++) {
    const bool staggered = axis == regrid->staggered;
    TRY_TAKE(arena, regrid->brackets[axis], box_extent(owned, axis), error);
    *needed = box_with_range(*needed, axis, INT64_MAX, 0);
    for (int64_t at = owned.lo[axis]; at < owned.hi[axis]; at++) {
      const double position = axis_position(&regrid->level->shape.grid.axis[axis], at, staggered);
      const Bracket bracket = bracket_in(&regrid->stored->axis[axis], position, staggered);
      regrid->brackets[axis][at - owned.lo[axis]] = bracket;
      needed->lo[axis] = min_int(needed->lo[axis], min_int(bracket.at[0], bracket.at[1]));
      needed->hi[axis] = max_int(needed->hi[axis], max_int(bracket.at[0], bracket.at[1]) + 1);
    }
  }
  TRY_TAKE(arena, regrid->values, box_cells(*needed), error);
  if (skips_solids) TRY_TAKE(arena, regrid->solid_shares, box_cells(*needed), error);
  return STATUS_OK;
}

static double interpolate(const Regrid *regrid, const int64_t at[AXES]) {
  const int wall_axis = regrid->staggered;
  if (wall_axis != NO_AXIS && at[wall_axis] == 0 &&
      !regrid->level->shape.grid.axis[wall_axis].periodic)
    return 0;
  Bracket brackets[AXES];
  for (int axis = 0; axis < AXES; axis++)
    brackets[axis] = regrid->brackets[axis][at[axis] - regrid->level->owned.lo[axis]];
  double value = 0, in_fluid = 0, fluid_weight = 0;
  for (int corner = 0; corner < CORNERS; corner++) {
    int64_t source[AXES];
    const double weight = brackets_corner(brackets, corner, source);
    const int64_t position = box_position(regrid->needed, source);
    value += weight * regrid->values[position];
    if (!regrid->solid_shares || regrid->solid_shares[position] == 1) continue;
    in_fluid += weight * regrid->values[position];
    fluid_weight += weight;
  }
  return fluid_weight > 1e-3 ? in_fluid / fluid_weight : value;
}

static Status evaluate(const void *context, const int64_t at[AXES], double *value, Error *error) {
  (void)error;
  const Regrid *regrid = context;
  *value = interpolate(regrid, at) + regrid->shift;
  return STATUS_OK;
}

// The ranks' boxes overlap, so the checksums are tested apart.
Status regrid_checkpoint(const char *path, const Grid *stored, Flow *flow, Error *error) {
  Store store;
  Arena arena = {0};
  store_open(&store, flow->level.world, path, error);
  checkpoint_verify_solution(&store, stored, flow);
  for (int variable = 0; variable < variable_count(flow->spec) && store.status == STATUS_OK;
       variable++) {
    const Path entry = variable_entry(flow->spec, variable, NULL);
    if (!checkpoint_has(&store, entry.text)) continue;
    arena_release(&arena);
    Regrid regrid = {&flow->level, stored, staggering_of(variable),
                     checkpoint_datum(&store, entry.text) - variable_datum(flow->spec, variable)};
    const Status planned =
        plan(&regrid, variable >= FLOW_VARIABLES && store_has(&store, "state/" SOLID_STATE), &arena,
             error);
    if (!store_agree(&store, planned) || planned != STATUS_OK) break;
    store_read_box(&store, path_of("state/%s", entry.text).text,
                   grid_points(stored, regrid.staggered), regrid.needed, regrid.values);
    if (regrid.solid_shares)
      store_read_box(&store, "state/" SOLID_STATE, grid_box(stored), regrid.needed,
                     regrid.solid_shares);
    if (store.status == STATUS_OK)
      store_agree(&store, field_compute(&flow->level, flow->variables[variable], flow->level.owned,
                                        evaluate, &regrid, error));
  }
  arena_release(&arena);
  TRY(store_close(&store));
  flow_adopt(flow);
  return STATUS_OK;
}
