#include "output/regrid.h"

#include "grid/field_io.h"
#include "grid/periodic.h"
#include "output/h5fields.h"

// Cells with fluid must have more of the weight than this to give a point its value.
static const double LEAST_FLUID_WEIGHT = 1e-3;

typedef struct {
  const Level *level;
  const Grid *stored;
  int staggered;
  double shift;            // from the stored datum to the flow's
  Bracket *brackets[AXES]; // for each of the rank's cells
  Box needed;              // of the stored points
  double *values;
  double *solid_fractions; // of those points, if solid ones are to be left out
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
    TRY_ALLOC(arena, regrid->brackets[axis], box_extent(owned, axis), error);
    *needed = box_with_range(*needed, axis, INT64_MAX, 0);
    for (int64_t at = owned.lo[axis]; at < owned.hi[axis]; at++) {
      const double position = axis_position(&regrid->level->shape.grid.axis[axis], at, staggered);
      const Bracket bracket = bracket_in(&regrid->stored->axis[axis], position, staggered);
      regrid->brackets[axis][at - owned.lo[axis]] = bracket;
      needed->lo[axis] = min_int(needed->lo[axis], min_int(bracket.at[0], bracket.at[1]));
      needed->hi[axis] = max_int(needed->hi[axis], max_int(bracket.at[0], bracket.at[1]) + 1);
    }
  }
  TRY_ALLOC(arena, regrid->values, box_cells(*needed), error);
  if (skips_solids) TRY_ALLOC(arena, regrid->solid_fractions, box_cells(*needed), error);
  return STATUS_OK;
}

// Where a checkpoint has no shares, its solids are known by their pressure, which is exactly zero.
static void read_solid_fractions(H5File *h5, const Regrid *regrid) {
  const bool has_fractions = h5_has(h5, "state/" SOLID_STATE);
  double *fractions = regrid->solid_fractions;
  h5_read_box(h5, has_fractions ? "state/" SOLID_STATE : "state/p", grid_box(regrid->stored),
              regrid->needed, fractions);
  for (int64_t n = 0; n < box_cells(regrid->needed) && !has_fractions; n++)
    fractions[n] = fractions[n] == 0;
}

// False after a failure.
static bool prepare(H5File *h5, Regrid *regrid, const CheckpointHeader *header, Arena *arena) {
  const bool skips_solids = regrid->staggered == NO_AXIS && checkpoint_has_solids(header);
  const Status planned = plan(regrid, skips_solids, arena, h5->error);
  if (!h5_agree(h5, planned) || planned != STATUS_OK) return false;
  if (skips_solids) read_solid_fractions(h5, regrid);
  return h5->status == STATUS_OK;
}

typedef struct {
  double value;
  bool is_in_solid;
} Interpolated;

// Beside a solid all weights count as positive, since a sum of mixed signs could come near zero.
static Interpolated interpolate(const Regrid *regrid, const int64_t at[AXES]) {
  Bracket brackets[AXES];
  for (int axis = 0; axis < AXES; axis++)
    brackets[axis] = regrid->brackets[axis][at[axis] - regrid->level->owned.lo[axis]];
  double value = 0, in_fluid = 0, fluid_weight = 0;
  bool meets_solid = false;
  for (int corner = 0; corner < CORNERS; corner++) {
    int64_t source[AXES];
    const double weight = brackets_corner(brackets, corner, source);
    const int64_t position = box_position(regrid->needed, source);
    value += weight * regrid->values[position];
    if (regrid->solid_fractions && regrid->solid_fractions[position] == 1) {
      meets_solid |= weight != 0;
      continue;
    }
    in_fluid += fabs(weight) * regrid->values[position];
    fluid_weight += fabs(weight);
  }
  if (fluid_weight <= LEAST_FLUID_WEIGHT) return (Interpolated){value, true};
  return (Interpolated){meets_solid ? in_fluid / fluid_weight : value, false};
}

static Status evaluate(const void *context, const int64_t at[AXES], double *value, Error *error) {
  (void)error;
  const Regrid *regrid = context;
  const int axis = regrid->staggered;
  const bool is_on_wall =
      axis != NO_AXIS && at[axis] == 0 && !regrid->level->shape.grid.axis[axis].periodic;
  *value = is_on_wall ? 0 : interpolate(regrid, at).value + regrid->shift;
  return STATUS_OK;
}

// The ranks' boxes overlap, so the checksums are tested apart.
Status regrid_checkpoint(const char *path, const CheckpointHeader *header, const Flow *flow,
                         const State *state, Error *error) {
  const Grid *stored = &header->grid;
  H5File h5;
  Arena arena = {0};
  h5_open(&h5, flow->domain.level.world, path, error);
  checkpoint_verify_solution(&h5, stored, flow, state);
  for (int variable = 0; variable < variable_count(flow->config) && h5.status == STATUS_OK;
       variable++) {
    const Path entry = variable_entry(flow->config, variable, NULL);
    if (!checkpoint_has(&h5, entry.text)) continue;
    arena_release(&arena);
    Regrid regrid = {&flow->domain.level, stored, staggering_of(variable),
                     checkpoint_offset(&h5, entry.text) - variable_offset(flow->config, variable)};
    if (!prepare(&h5, &regrid, header, &arena)) break;
    h5_read_box(&h5, path_of("state/%s", entry.text).text, grid_points(stored, regrid.staggered),
                regrid.needed, regrid.values);
    if (h5.status == STATUS_OK)
      h5_agree(&h5, field_compute(&flow->domain.level, flow->solution.variables[variable],
                                  flow->domain.level.owned, evaluate, &regrid, error));
  }
  arena_release(&arena);
  return h5_close(&h5);
}

Status regrid_find_solid(const char *path, const CheckpointHeader *header, const Level *level,
                         bool *is_solid, Error *error) {
  H5File h5;
  Arena arena = {0};
  Regrid regrid = {level, &header->grid, NO_AXIS};
  h5_open(&h5, level->world, path, error);
  checkpoint_verify_solids(&h5, &header->grid, level);
  if (prepare(&h5, &regrid, header, &arena))
    FOR_EACH_CELL(at, level->owned) *is_solid++ = interpolate(&regrid, at).is_in_solid;
  arena_release(&arena);
  return h5_close(&h5);
}
