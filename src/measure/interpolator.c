#include "measure/interpolator.h"

// Each point is computed whole by the rank that owns its cell, so the split cannot show.
struct Interpolator {
  const Flow *flow;
  int64_t count, own_count;
  int64_t *own_points;
  const int64_t *elements[FLOW_VARIABLES]; // on the device: the corners around each own point
  double *weights[FLOW_VARIABLES];
  Field buffer;
  double *corners, *values;
  int64_t *bits;
};

// Towards a wall a velocity runs to the wall's own, towards a slip face or an outlet it is level,
// and the pressure is extrapolated.
static Bracket bracket(const Case *spec, int variable, int axis, double position,
                       const int64_t at[AXES]) {
  const GridAxis *along = &spec->grid.axis[axis];
  const int64_t cell = at[axis];
  const double centre = axis_centre(along, cell);
  const int side = position >= centre ? SIDE_HIGH : SIDE_LOW;
  const int64_t beyond = side == SIDE_HIGH ? cell + 1 : cell - 1;
  if (variable == axis || variable == PRESSURE || axis_width(along, beyond) > 0)
    return axis_bracket(along, position, variable == axis);
  if (!boundary_drags(case_boundary_at(spec, axis, side, at))) return (Bracket){{cell, cell}, 0};
  return (Bracket){{cell, beyond}, (position - centre) / (axis_centre(along, beyond) - centre)};
}

static void find_cell(const Grid *grid, const double position[AXES], int64_t at[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    at[axis] = axis_cell_at(&grid->axis[axis], position[axis]);
}

static void find_corners(const Flow *flow, int variable, const double position[AXES],
                         int64_t elements[CORNERS], double weights[CORNERS]) {
  Bracket brackets[AXES];
  int64_t at[AXES];
  find_cell(&flow->spec->grid, position, at);
  for (int axis = 0; axis < AXES; axis++)
    brackets[axis] = bracket(flow->spec, variable, axis, position[axis], at);
  double total = 0;
  bool misses_some = false;
  for (int corner = 0; corner < CORNERS; corner++) {
    weights[corner] = brackets_corner(brackets, corner, at);
    elements[corner] = layout_index(&flow->level.layout, at);
    if (variable == PRESSURE && survey_region(&flow->survey, at) == NO_REGION)
      weights[corner] = 0, misses_some = true;
    total += weights[corner];
  }
  for (int corner = 0; corner < CORNERS && misses_some; corner++)
    weights[corner] = total > 1e-9 ? weights[corner] / total : NAN;
}

static void find_own_points(Interpolator *interpolator, const double *positions) {
  const Level *level = &interpolator->flow->level;
  for (int64_t point = 0; point < interpolator->count; point++) {
    int64_t at[AXES];
    find_cell(&level->shape.grid, positions + point * AXES, at);
    if (box_contains(level->owned, at)) interpolator->own_points[interpolator->own_count++] = point;
  }
}

Status interpolator_create(Interpolator **created, Flow *flow, const double *positions,
                           int64_t count, Error *error) {
  Arena *arena = &flow->arena;
  Device *device = flow->level.device;
  TRY_TAKE(arena, *created, 1, error);
  Interpolator *interpolator = *created;
  *interpolator = (Interpolator){.flow = flow, .count = count};
  TRY_TAKE(arena, interpolator->own_points, count, error);
  TRY_TAKE(arena, interpolator->values, count * FLOW_VARIABLES, error);
  TRY_TAKE(arena, interpolator->bits, count * FLOW_VARIABLES, error);
  find_own_points(interpolator, positions);
  const int64_t corners = interpolator->own_count * CORNERS;
  int64_t *elements;
  TRY_TAKE(arena, elements, corners, error);
  TRY_TAKE(arena, interpolator->corners, corners, error);
  for (int variable = 0; variable < FLOW_VARIABLES; variable++) {
    TRY_TAKE(arena, interpolator->weights[variable], corners, error);
    for (int64_t own = 0; own < interpolator->own_count; own++)
      find_corners(flow, variable, positions + interpolator->own_points[own] * AXES,
                   elements + own * CORNERS, interpolator->weights[variable] + own * CORNERS);
    interpolator->elements[variable] =
        device_clone(device, elements, corners * (int64_t)sizeof(int64_t));
  }
  interpolator->buffer = device_field(device, corners, PRECISION_DOUBLE);
  return STATUS_OK;
}

static void read_own_points(Interpolator *interpolator, Field field, int variable) {
  const Flow *flow = interpolator->flow;
  const Field buffer = interpolator->buffer;
  const CopyListed pack = {{field}, 1, interpolator->elements[variable], NULL, buffer};
  launch_copy_listed(flow->level.device,
                     sweep_over_list(buffer.count, buffer.precision, LISTED_PACK), &pack);
  device_download(flow->level.device, interpolator->corners, buffer.data,
                  buffer.count * (int64_t)sizeof(double));
  for (int64_t own = 0; own < interpolator->own_count; own++) {
    double value = 0;
    for (int64_t corner = own * CORNERS; corner < (own + 1) * CORNERS; corner++)
      value += interpolator->weights[variable][corner] * interpolator->corners[corner];
    if (variable == PRESSURE) value *= flow->spec->fluid.density;
    if (isnan(interpolator->weights[variable][own * CORNERS])) value = ABSENT;
    interpolator->bits[interpolator->own_points[own] * FLOW_VARIABLES + variable] = bits_of(value);
  }
}

const double *interpolator_read(Interpolator *interpolator, const Field variables[FLOW_VARIABLES]) {
  const int64_t count = interpolator->count * FLOW_VARIABLES;
  memset(interpolator->bits, 0, (size_t)count * sizeof *interpolator->bits);
  for (int variable = 0; variable < FLOW_VARIABLES; variable++)
    read_own_points(interpolator, variables[variable], variable);
  world_sum(interpolator->flow->level.world, interpolator->bits,
            count); // All ranks but one add zero.
  memcpy(interpolator->values, interpolator->bits, (size_t)count * sizeof *interpolator->values);
  return interpolator->values;
}
