#include "measure/sampler.h"

enum { CORNERS = 1 << AXES };

// Each point is computed whole by the rank that owns its cell, so the split cannot show.
struct Sampler {
  const Flow *flow;
  int64_t count, own_count;
  int64_t *own_points;
  const int64_t *elements[FLOW_VARIABLES]; // on the device: the corners around each own point
  double *weights[FLOW_VARIABLES];
  Field buffer;
  double *corners, *values;
  int64_t *bits;
};

// The two stored points that a coordinate is interpolated between, and the second one's weight.
typedef struct {
  int64_t at[2];
  double share;
} Bracket;

static int64_t cell_holding(const GridAxis *axis, double position) {
  int64_t low = 0, high = axis->cells - 1;
  while (low < high) {
    const int64_t middle = (low + high + 1) / 2;
    if (axis->nodes[middle] <= position)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

// Towards a wall a velocity runs to the wall's own, towards a slip face it is level, and the
// pressure is extrapolated.
static Bracket bracket(const Level *level, int variable, int axis, double position) {
  const GridAxis *along = &level->shape.grid.axis[axis];
  const bool staggered = variable == axis;
  const int64_t cell = cell_holding(along, position);
  const int side = staggered || position >= axis_centre(along, cell) ? SIDE_HIGH : SIDE_LOW;
  int64_t other = side == SIDE_HIGH ? cell + 1 : cell - 1;
  if (!staggered && axis_width(along, other) == 0) {
    if (variable == PRESSURE && along->cells > 1)
      other = 2 * cell - other;
    else if (variable == PRESSURE || !level->shape.no_slip[axis][side])
      other = cell;
  }
  if (other == cell || axis_is_flat(along)) return (Bracket){{cell, cell}, 0};
  const double here = axis_position(along, cell, staggered);
  return (Bracket){{cell, other},
                   (position - here) / (axis_position(along, other, staggered) - here)};
}

static void find_corners(const Level *level, int variable, const double position[AXES],
                         int64_t elements[CORNERS], double weights[CORNERS]) {
  Bracket brackets[AXES];
  for (int axis = 0; axis < AXES; axis++)
    brackets[axis] = bracket(level, variable, axis, position[axis]);
  for (int corner = 0; corner < CORNERS; corner++) {
    int64_t at[AXES];
    weights[corner] = 1;
    for (int axis = 0; axis < AXES; axis++) {
      const int end = (corner >> axis) & 1;
      at[axis] = brackets[axis].at[end];
      weights[corner] *= end ? brackets[axis].share : 1 - brackets[axis].share;
    }
    elements[corner] = layout_index(&level->layout, at);
  }
}

static void find_own_points(Sampler *sampler, const double *positions) {
  const Level *level = &sampler->flow->level;
  for (int64_t point = 0; point < sampler->count; point++) {
    int64_t at[AXES];
    for (int axis = 0; axis < AXES; axis++)
      at[axis] = cell_holding(&level->shape.grid.axis[axis], positions[point * AXES + axis]);
    if (box_contains(level->owned, at)) sampler->own_points[sampler->own_count++] = point;
  }
}

Status sampler_create(Sampler **created, Flow *flow, const double *positions, int64_t count,
                      Error *error) {
  Arena *arena = &flow->arena;
  Device *device = flow->level.device;
  TRY_TAKE(arena, *created, 1, error);
  Sampler *sampler = *created;
  *sampler = (Sampler){.flow = flow, .count = count};
  TRY_TAKE(arena, sampler->own_points, count, error);
  TRY_TAKE(arena, sampler->values, count * FLOW_VARIABLES, error);
  TRY_TAKE(arena, sampler->bits, count * FLOW_VARIABLES, error);
  find_own_points(sampler, positions);
  const int64_t corners = sampler->own_count * CORNERS;
  int64_t *elements;
  TRY_TAKE(arena, elements, corners, error);
  TRY_TAKE(arena, sampler->corners, corners, error);
  for (int variable = 0; variable < FLOW_VARIABLES; variable++) {
    TRY_TAKE(arena, sampler->weights[variable], corners, error);
    for (int64_t own = 0; own < sampler->own_count; own++)
      find_corners(&flow->level, variable, positions + sampler->own_points[own] * AXES,
                   elements + own * CORNERS, sampler->weights[variable] + own * CORNERS);
    sampler->elements[variable] =
        device_clone(device, elements, corners * (int64_t)sizeof(int64_t));
  }
  sampler->buffer = device_field(device, corners, PRECISION_DOUBLE);
  return STATUS_OK;
}

static void read_own_points(Sampler *sampler, int variable) {
  const Flow *flow = sampler->flow;
  const Field buffer = sampler->buffer;
  const CopyListed pack = {
      {flow->variables[variable]}, 1, sampler->elements[variable], NULL, buffer};
  launch_copy_listed(flow->level.device,
                     sweep_over_list(buffer.count, buffer.precision, LISTED_PACK), &pack);
  device_download(flow->level.device, sampler->corners, buffer.data,
                  buffer.count * (int64_t)sizeof(double));
  for (int64_t own = 0; own < sampler->own_count; own++) {
    double value = 0;
    for (int64_t corner = own * CORNERS; corner < (own + 1) * CORNERS; corner++)
      value += sampler->weights[variable][corner] * sampler->corners[corner];
    if (variable == PRESSURE) value *= flow->spec->fluid.density;
    sampler->bits[sampler->own_points[own] * FLOW_VARIABLES + variable] = bits_of(value);
  }
}

const double *sampler_read(Sampler *sampler) {
  const int64_t count = sampler->count * FLOW_VARIABLES;
  memset(sampler->bits, 0, (size_t)count * sizeof *sampler->bits);
  for (int variable = 0; variable < FLOW_VARIABLES; variable++) read_own_points(sampler, variable);
  world_sum(sampler->flow->level.world, sampler->bits, count); // All ranks but one add zero.
  memcpy(sampler->values, sampler->bits, (size_t)count * sizeof *sampler->values);
  return sampler->values;
}
