#include "measure/plane_reduce.h"

#include <assert.h>
#include <math.h>

// Each term is rounded to this many bits below the largest value, and added as an integer, so that
// the order of the additions does not matter.
enum { FIXED_POINT_BITS = 61 };

static Status make_one_cell(GridAxis *axis, double low, double high, Arena *arena, Error *error) {
  *axis = (GridAxis){.cells = 1};
  TRY_ALLOC(arena, axis->nodes, 2, error);
  axis->nodes[0] = low;
  axis->nodes[1] = high;
  return STATUS_OK;
}

typedef struct {
  const Level *level;
  CentredView view;
  int components;
  const ReducedField *result;
  int64_t count; // of the result's values
  int64_t *sums;
  double *layer; // a buffer for one layer of the rank's cells
} Reducer;

// `normal` is NO_AXIS unless the result is a plane.
static void choose_local_box(ReducedField *result, const Level *level, int normal) {
  result->is_distributed = normal != NO_AXIS && level->shape.partition.parts[normal] == 1;
  result->local =
      result->is_distributed ? box_with_range(level->owned, normal, 0, 1) : grid_box(&result->grid);
}

static void sum_over_ranks(const Reducer *reducer) {
  if (!reducer->result->is_distributed)
    world_sum(reducer->level->world, reducer->sums, reducer->count);
}

static Status allocate_buffers(Reducer *reducer, ReducedField *result, int across, Arena *arena,
                               Error *error) {
  reducer->components = centred_components(reducer->view.kind);
  reducer->result = result;
  reducer->count = box_cells(result->local) * reducer->components;
  TRY_ALLOC(arena, result->values, reducer->count, error);
  TRY_ALLOC(arena, reducer->sums, reducer->count, error);
  TRY_ALLOC(arena, reducer->layer,
            box_cells(box_with_range(reducer->level->owned, across, 0, 1)) * reducer->components,
            error);
  return STATUS_OK;
}

static Status prepare_mean(Reducer *reducer, ReducedField *result, const bool along[AXES],
                           Arena *arena, Error *error) {
  result->grid = reducer->level->shape.grid;
  for (GridAxis *axis = result->grid.axis; axis < result->grid.axis + AXES; axis++)
    if (along[axis - result->grid.axis])
      TRY(make_one_cell(axis, axis->nodes[0], axis->nodes[axis->cells], arena, error));
  const bool is_plane = along[0] + along[1] + along[2] == 1;
  choose_local_box(result, reducer->level, is_plane ? along[1] + 2 * along[2] : NO_AXIS);
  return allocate_buffers(reducer, result, 2, arena, error);
}

static void add_layer(Reducer *reducer, Box layer, const bool along[AXES], int exponent) {
  const Grid *grid = &reducer->level->shape.grid;
  field_download_centred(reducer->level, reducer->view, layer, PRECISION_DOUBLE, reducer->layer);
  for (int64_t position = 0; position < box_cells(layer); position++) {
    int64_t at[AXES];
    double fraction = 1;
    box_cell(layer, position, at);
    for (int axis = 0; axis < AXES; axis++) {
      if (!along[axis]) continue;
      fraction *= axis_width(&grid->axis[axis], at[axis]) / axis_length(&grid->axis[axis]);
      at[axis] = 0;
    }
    for (int n = 0; n < reducer->components; n++)
      reducer->sums[box_position(reducer->result->local, at) * reducer->components + n] +=
          llround(ldexp(fraction * reducer->layer[position * reducer->components + n], exponent));
  }
}

Status plane_reduce_mean(ReducedField *result, const Level *level, CentredView view,
                         const bool along[AXES], Arena *arena, Error *error) {
  Reducer reducer = {.level = level, .view = view};
  const Status status = prepare_mean(&reducer, result, along, arena, error);
  TRY(world_agree(level->world, status, error));
  assert(status == STATUS_OK);
  double largest = 0;
  for (int n = 0; n < reducer.components; n++)
    largest = fmax(largest,
                   level_largest_of(level, view.fields[n], reducer.components > 1 ? n : NO_AXIS));
  largest = fabs(view.scale) * (largest + fabs(view.offset.value));
  const int exponent = largest > 0 ? FIXED_POINT_BITS - 1 - ilogb(largest) : 0;
  for (int64_t z = level->owned.lo[2]; z < level->owned.hi[2]; z++)
    add_layer(&reducer, box_with_range(level->owned, 2, z, z + 1), along, exponent);
  sum_over_ranks(&reducer);
  for (int64_t n = 0; n < reducer.count; n++)
    result->values[n] = ldexp((double)reducer.sums[n], -exponent);
  return STATUS_OK;
}

// Each value has one owner, and all other ranks add zero to its bits.
static void add_plane(Reducer *reducer, int normal, int64_t cell, double weight, double *values) {
  const Box owned = reducer->level->owned, layer = box_with_range(owned, normal, cell, cell + 1);
  memset(reducer->sums, 0, (size_t)reducer->count * sizeof *reducer->sums);
  if (cell >= owned.lo[normal] && cell < owned.hi[normal]) {
    field_download_centred(reducer->level, reducer->view, layer, PRECISION_DOUBLE, reducer->layer);
    for (int64_t position = 0; position < box_cells(layer); position++) {
      int64_t at[AXES];
      box_cell(layer, position, at);
      at[normal] = 0;
      memcpy(reducer->sums + box_position(reducer->result->local, at) * reducer->components,
             reducer->layer + position * reducer->components,
             (size_t)reducer->components * sizeof(double));
    }
  }
  sum_over_ranks(reducer);
  for (int64_t n = 0; n < reducer->count; n++)
    values[n] += weight * double_from_bits(reducer->sums[n]);
}

// Where only one of the two layers is solid, the plane takes the fluid layer's value, unless that
// layer has no weight. `planes` has room for the values and the solid fractions of both layers.
static void leave_out_solids(Reducer *reducer, const Field *solid_fraction, int normal,
                             Bracket bracket, double *planes) {
  const int64_t count = reducer->count;
  double *fractions = planes + SIDES * count;
  for (int layer = 0; layer < SIDES; layer++)
    add_plane(reducer, normal, bracket.at[layer], 1, planes + layer * count);
  reducer->view = (CentredView){.kind = CENTRED_SCALAR, .fields = solid_fraction, .scale = 1};
  for (int layer = 0; layer < SIDES; layer++)
    add_plane(reducer, normal, bracket.at[layer], 1, fractions + layer * count);
  for (int64_t n = 0; n < count; n++) {
    if ((fractions[n] == 1) == (fractions[count + n] == 1)) continue;
    const int fluid = fractions[n] == 1;
    const double weight = fluid ? bracket.fraction : 1 - bracket.fraction;
    reducer->result->values[n] = planes[(weight > 1e-9 ? fluid : 1 - fluid) * count + n];
  }
}

Status plane_reduce_slice(ReducedField *result, const Level *level, CentredView view,
                          const Field *solid_fraction, int normal, double at, Arena *arena,
                          Error *error) {
  const GridAxis *axis = &level->shape.grid.axis[normal];
  Bracket bracket = axis_bracket(axis, at, false);
  bracket.at[1] = axis_wrap(axis, bracket.at[1]);
  const double half = 0.5 * axis_width(axis, bracket.at[0]);
  Reducer reducer = {.level = level, .view = view};
  result->grid = level->shape.grid;
  Status status = make_one_cell(&result->grid.axis[normal], at - half, at + half, arena, error);
  choose_local_box(result, level, normal);
  if (status == STATUS_OK) status = allocate_buffers(&reducer, result, normal, arena, error);
  double *planes = NULL;
  if (status == STATUS_OK && solid_fraction) {
    planes = arena_alloc(arena, reducer.count * 2 * SIDES, sizeof *planes, error);
    if (!planes) status = STATUS_SYSTEM;
  }
  TRY(world_agree(level->world, status, error));
  assert(status == STATUS_OK);
  add_plane(&reducer, normal, bracket.at[0], 1 - bracket.fraction, result->values);
  add_plane(&reducer, normal, bracket.at[1], bracket.fraction, result->values);
  if (planes) leave_out_solids(&reducer, solid_fraction, normal, bracket, planes);
  return STATUS_OK;
}
