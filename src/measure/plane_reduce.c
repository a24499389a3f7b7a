#include "measure/plane_reduce.h"

#include <assert.h>
#include <math.h>

// A term is rounded to this many binary places below the largest value, and added as an integer.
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
  int64_t count; // of its values
  int64_t *sums;
  double *layer; // room for one layer of the rank's cells
} Work;

// `normal` is NO_AXIS unless the result is a plane.
static void choose_held(ReducedField *result, const Level *level, int normal) {
  result->is_shared_out = normal != NO_AXIS && level->shape.partition.parts[normal] == 1;
  result->held =
      result->is_shared_out ? box_with_range(level->owned, normal, 0, 1) : grid_box(&result->grid);
}

static void join_sums(const Work *work) {
  if (!work->result->is_shared_out) world_sum(work->level->world, work->sums, work->count);
}

static Status take_room(Work *work, ReducedField *result, int across, Arena *arena, Error *error) {
  work->components = centred_components(work->view.kind);
  work->result = result;
  work->count = box_cells(result->held) * work->components;
  TRY_ALLOC(arena, result->values, work->count, error);
  TRY_ALLOC(arena, work->sums, work->count, error);
  TRY_ALLOC(arena, work->layer,
            box_cells(box_with_range(work->level->owned, across, 0, 1)) * work->components, error);
  return STATUS_OK;
}

static Status prepare_mean(Work *work, ReducedField *result, const bool along[AXES], Arena *arena,
                           Error *error) {
  result->grid = work->level->shape.grid;
  for (GridAxis *axis = result->grid.axis; axis < result->grid.axis + AXES; axis++)
    if (along[axis - result->grid.axis])
      TRY(make_one_cell(axis, axis->nodes[0], axis->nodes[axis->cells], arena, error));
  const bool is_plane = along[0] + along[1] + along[2] == 1;
  choose_held(result, work->level, is_plane ? along[1] + 2 * along[2] : NO_AXIS);
  return take_room(work, result, 2, arena, error);
}

static void add_layer(Work *work, Box layer, const bool along[AXES], int exponent) {
  const Grid *grid = &work->level->shape.grid;
  field_download_centred(work->level, work->view, layer, PRECISION_DOUBLE, work->layer);
  for (int64_t position = 0; position < box_cells(layer); position++) {
    int64_t at[AXES];
    double fraction = 1;
    box_cell(layer, position, at);
    for (int axis = 0; axis < AXES; axis++) {
      if (!along[axis]) continue;
      fraction *= axis_width(&grid->axis[axis], at[axis]) / axis_length(&grid->axis[axis]);
      at[axis] = 0;
    }
    for (int n = 0; n < work->components; n++)
      work->sums[box_position(work->result->held, at) * work->components + n] +=
          llround(ldexp(fraction * work->layer[position * work->components + n], exponent));
  }
}

Status plane_reduce_mean(ReducedField *result, const Level *level, CentredView view,
                         const bool along[AXES], Arena *arena, Error *error) {
  Work work = {level, view};
  const Status status = prepare_mean(&work, result, along, arena, error);
  TRY(world_agree(level->world, status, error));
  assert(status == STATUS_OK);
  double largest = 0;
  for (int n = 0; n < work.components; n++)
    largest =
        fmax(largest, level_largest_of(level, view.fields[n], work.components > 1 ? n : NO_AXIS));
  largest = fabs(view.scale) * (largest + fabs(view.offset.value));
  const int exponent = largest > 0 ? FIXED_POINT_BITS - 1 - ilogb(largest) : 0;
  for (int64_t z = level->owned.lo[2]; z < level->owned.hi[2]; z++)
    add_layer(&work, box_with_range(level->owned, 2, z, z + 1), along, exponent);
  join_sums(&work);
  for (int64_t n = 0; n < work.count; n++)
    result->values[n] = ldexp((double)work.sums[n], -exponent);
  return STATUS_OK;
}

// Each value has one owner, and all other ranks add zero to its bits.
static void add_plane(Work *work, int normal, int64_t cell, double weight, double *values) {
  const Box owned = work->level->owned, layer = box_with_range(owned, normal, cell, cell + 1);
  memset(work->sums, 0, (size_t)work->count * sizeof *work->sums);
  if (cell >= owned.lo[normal] && cell < owned.hi[normal]) {
    field_download_centred(work->level, work->view, layer, PRECISION_DOUBLE, work->layer);
    for (int64_t position = 0; position < box_cells(layer); position++) {
      int64_t at[AXES];
      box_cell(layer, position, at);
      at[normal] = 0;
      memcpy(work->sums + box_position(work->result->held, at) * work->components,
             work->layer + position * work->components, (size_t)work->components * sizeof(double));
    }
  }
  join_sums(work);
  for (int64_t n = 0; n < work->count; n++) values[n] += weight * double_from_bits(work->sums[n]);
}

// Where one layer is solid and the other is not, the plane takes the fluid's value, unless that has
// no weight. `planes` has room for the values and the solid shares of both layers.
static void leave_out_solids(Work *work, const Field *solid_fraction, int normal, Bracket bracket,
                             double *planes) {
  const int64_t count = work->count;
  double *fractions = planes + SIDES * count;
  for (int layer = 0; layer < SIDES; layer++)
    add_plane(work, normal, bracket.at[layer], 1, planes + layer * count);
  work->view = (CentredView){CENTRED_SCALAR, solid_fraction, 1};
  for (int layer = 0; layer < SIDES; layer++)
    add_plane(work, normal, bracket.at[layer], 1, fractions + layer * count);
  for (int64_t n = 0; n < count; n++) {
    if ((fractions[n] == 1) == (fractions[count + n] == 1)) continue;
    const int fluid = fractions[n] == 1;
    const double weight = fluid ? bracket.fraction : 1 - bracket.fraction;
    work->result->values[n] = planes[(weight > 1e-9 ? fluid : 1 - fluid) * count + n];
  }
}

Status plane_reduce_slice(ReducedField *result, const Level *level, CentredView view,
                          const Field *solid_fraction, int normal, double at, Arena *arena,
                          Error *error) {
  const GridAxis *axis = &level->shape.grid.axis[normal];
  Bracket bracket = axis_bracket(axis, at, false);
  bracket.at[1] = axis_wrap(axis, bracket.at[1]);
  const double half = 0.5 * axis_width(axis, bracket.at[0]);
  Work work = {level, view};
  result->grid = level->shape.grid;
  Status status = make_one_cell(&result->grid.axis[normal], at - half, at + half, arena, error);
  choose_held(result, level, normal);
  if (status == STATUS_OK) status = take_room(&work, result, normal, arena, error);
  double *planes = NULL;
  if (status == STATUS_OK && solid_fraction) {
    planes = arena_alloc(arena, work.count * 2 * SIDES, sizeof *planes, error);
    if (!planes) status = STATUS_SYSTEM;
  }
  TRY(world_agree(level->world, status, error));
  assert(status == STATUS_OK);
  add_plane(&work, normal, bracket.at[0], 1 - bracket.fraction, result->values);
  add_plane(&work, normal, bracket.at[1], bracket.fraction, result->values);
  if (planes) leave_out_solids(&work, solid_fraction, normal, bracket, planes);
  return STATUS_OK;
}
