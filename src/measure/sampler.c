#include "measure/sampler.h"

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

// Towards a wall a velocity runs to the wall's own, towards a slip face it is level, and the
// pressure is extrapolated.
static Bracket bracket(const Level *level, int variable, int axis, double position) {
  const GridAxis *along = &level->shape.grid.axis[axis];
  const int64_t cell = axis_cell_at(along, position);
  const double centre = axis_centre(along, cell);
  const int side = position >= centre ? SIDE_HIGH : SIDE_LOW;
  const int64_t beyond = side == SIDE_HIGH ? cell + 1 : cell - 1;
  if (variable == axis || variable == PRESSURE || axis_width(along, beyond) > 0)
    return axis_bracket(along, position, variable == axis);
  if (!level->shape.no_slip[axis][side]) return (Bracket){{cell, cell}, 0};
  return (Bracket){{cell, beyond}, (position - centre) / (axis_centre(along, beyond) - centre)};
}

static void find_corners(const Level *level, int variable, const double position[AXES],
                         int64_t elements[CORNERS], double weights[CORNERS]) {
  Bracket brackets[AXES];
  for (int axis = 0; axis < AXES; axis++)
    brackets[axis] = bracket(level, variable, axis, position[axis]);
  for (int corner = 0; corner < CORNERS; corner++) {
    int64_t at[AXES];
    weights[corner] = brackets_corner(brackets, corner, at);
    elements[corner] = layout_index(&level->layout, at);
  }
}

static void find_own_points(Sampler *sampler, const double *positions) {
  const Level *level = &sampler->flow->level;
  for (int64_t point = 0; point < sampler->count; point++) {
    int64_t at[AXES];
    for (int axis = 0; axis < AXES; axis++)
      at[axis] = axis_cell_at(&level->shape.grid.axis[axis], positions[point * AXES + axis]);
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

static void read_own_points(Sampler *sampler, Field field, int variable) {
  const Flow *flow = sampler->flow;
  const Field buffer = sampler->buffer;
  const CopyListed pack = {{field}, 1, sampler->elements[variable], NULL, buffer};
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

const double *sampler_read(Sampler *sampler, const Field variables[FLOW_VARIABLES]) {
  const int64_t count = sampler->count * FLOW_VARIABLES;
  memset(sampler->bits, 0, (size_t)count * sizeof *sampler->bits);
  for (int variable = 0; variable < FLOW_VARIABLES; variable++)
    read_own_points(sampler, variables[variable], variable);
  world_sum(sampler->flow->level.world, sampler->bits, count); // All ranks but one add zero.
  memcpy(sampler->values, sampler->bits, (size_t)count * sizeof *sampler->values);
  return sampler->values;
}
