#include "measure/interpolator.h"

#include "kernels/fields/table.h"

// The trilinear stencils of one variable, with CORNERS entries for each point that this rank owns.
typedef struct {
  const int64_t *elements; // on the device
  double *weights;
  double *offsets;   // for each point, the weighted mean of its corners' offsets
  bool *is_in_solid; // for each point, if solids conduct the variable
} Stencils;

// The rank that owns a point's cell computes its whole value, so the result does not depend on the
// partition.
struct Interpolator {
  const Flow *flow;
  int64_t count, own_count;
  int64_t *own_points;
  int variables;
  Stencils *stencils; // for each variable
  Field buffer;       // the corner values of one variable
  void *corners;      // a copy of the buffer on the host
  double *values;
  int64_t *bits; // of the values, for the sum over the ranks
};

// Says whether the ghost cell at a boundary holds a Dirichlet value that the variable approaches.
static bool has_ghost_value(const Case *config, const Boundary *boundary, int variable) {
  if (variable < FLOW_VARIABLES) return boundary_is_no_slip(boundary);
  return boundary_conductance(config, boundary, variable - FLOW_VARIABLES) == 1 &&
         (boundary_is_permeable(boundary) ||
          config->equations.items[variable - FLOW_VARIABLES].diffusivity > 0);
}

// Between the last cell centre and a face of the box, a variable with a Dirichlet condition is
// interpolated to its boundary value. The pressure, and a scalar with a prescribed flux, are
// extrapolated. Any other variable is constant there.
static Bracket variable_bracket(const Case *config, int variable, int axis, double position,
                                const int64_t at[AXES]) {
  const GridAxis *along = &config->grid.axis[axis];
  const int64_t cell = at[axis];
  const double centre = axis_centre(along, cell);
  const int side = position >= centre ? SIDE_HIGH : SIDE_LOW;
  const int64_t neighbour = side == SIDE_HIGH ? cell + 1 : cell - 1;
  const Boundary *boundary =
      axis_width(along, neighbour) > 0 ? NULL : case_boundary_at(config, axis, side, at);
  if (variable == axis || variable == PRESSURE || !boundary ||
      (variable >= FLOW_VARIABLES &&
       (case_condition(config, variable - FLOW_VARIABLES, boundary->surface)->flux ||
        case_condition(config, variable - FLOW_VARIABLES, boundary->surface)->ambient)))
    return axis_bracket(along, position, variable == axis);
  if (!has_ghost_value(config, boundary, variable)) return (Bracket){{cell, cell}, 0};
  return (Bracket){{cell, neighbour},
                   (position - centre) / (axis_centre(along, neighbour) - centre)};
}

// Moves a corner of a scalar's stencil to a cell that holds a value, and returns false if that cell
// is solid. A corner outside two faces of the box uses the ghost cell of the face that is nearer to
// the point.
static bool place_scalar_corner(const Flow *flow, int variable, const Bracket brackets[AXES],
                                int64_t at[AXES]) {
  const Case *config = flow->config;
  int nearest = NO_AXIS;
  for (int axis = 0; axis < AXES; axis++) {
    if (axis_width(&config->grid.axis[axis], at[axis]) > 0) continue;
    at[axis] = brackets[axis].at[0];
    if (nearest == NO_AXIS || brackets[axis].fraction > brackets[nearest].fraction) nearest = axis;
  }
  if (cut_cells_region(&flow->domain.cut_cells, at) == NO_REGION) return false;
  if (nearest == NO_AXIS) return true;
  const int side = brackets[nearest].at[1] > 0;
  if (has_ghost_value(config, case_boundary_at(config, nearest, side, at), variable) &&
      cut_cells_aperture(&flow->domain.cut_cells, index_beside(at, nearest, side).at, nearest) > 0)
    at[nearest] = brackets[nearest].at[1];
  return true;
}

static void find_cell(const Grid *grid, const double position[AXES], int64_t at[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    at[axis] = axis_cell_at(&grid->axis[axis], position[axis]);
}

// The pressure has its offset only in regions with an outlet.
static bool has_offset(const Flow *flow, int variable, const int64_t at[AXES]) {
  if (variable != PRESSURE || !cut_cells_has_solids(&flow->domain.cut_cells)) return true;
  return flow->domain.cut_cells.regions.items[cut_cells_region(&flow->domain.cut_cells, at)]
      .has_outlet;
}

// Leaves out the corners in solids, and rescales the other weights; the weights are NaN if no
// corner is left. Returns the variable's offset at the point.
static double find_stencil(const Flow *flow, int variable, const double position[AXES],
                           int64_t elements[CORNERS], double weights[CORNERS]) {
  Bracket brackets[AXES];
  int64_t at[AXES];
  find_cell(&flow->config->grid, position, at);
  for (int axis = 0; axis < AXES; axis++)
    brackets[axis] = variable_bracket(flow->config, variable, axis, position[axis], at);
  double total = 0, without_offset = 0;
  bool has_solid_corner = false;
  for (int corner = 0; corner < CORNERS; corner++) {
    weights[corner] = brackets_corner(brackets, corner, at);
    if (variable == PRESSURE
            ? cut_cells_region(&flow->domain.cut_cells, at) == NO_REGION
            : variable > PRESSURE && !place_scalar_corner(flow, variable, brackets, at))
      weights[corner] = 0, has_solid_corner = true;
    else if (!has_offset(flow, variable, at))
      without_offset += weights[corner];
    elements[corner] = layout_index(&flow->domain.level.layout, at);
    total += weights[corner];
  }
  for (int corner = 0; corner < CORNERS && has_solid_corner; corner++)
    weights[corner] = total > 1e-9 ? weights[corner] / total : NAN;
  return total > 0 ? variable_offset(flow->config, variable) * (1 - without_offset / total) : 0;
}

// Returns false unless the point is in a solid that conducts the scalar. The corners whose centres
// are in that solid count or, if there is none, the point's own cell.
static bool find_stencil_in_solid(const Flow *flow, int scalar, const double position[AXES],
                                  int64_t elements[CORNERS], double weights[CORNERS]) {
  const Grid *grid = &flow->config->grid;
  SolidSet *solid_set = &flow->scalars.cut_cells->solid_set;
  const int solid = solid_set->bodies ? solid_set_solid_at(solid_set, position) : NO_SOLID;
  if (solid == NO_SOLID || !solid_conducts(&flow->config->solids.items[solid], scalar))
    return false;
  Bracket brackets[AXES];
  for (int axis = 0; axis < AXES; axis++)
    brackets[axis] = axis_bracket(&grid->axis[axis], position[axis], false);
  double total = 0;
  for (int corner = 0; corner < CORNERS; corner++) {
    int64_t at[AXES];
    double centre[AXES];
    weights[corner] = brackets_corner(brackets, corner, at);
    grid_position(grid, at, NO_AXIS, centre);
    if (solid_set_solid_at(solid_set, centre) != solid) weights[corner] = 0;
    elements[corner] = layout_index(&flow->domain.level.layout, at);
    total += weights[corner];
  }
  for (int corner = 0; corner < CORNERS; corner++)
    weights[corner] = total > 0.1 ? weights[corner] / total : corner == 0;
  return true;
}

static Status find_stencils(Interpolator *interpolator, int variable, const double *positions,
                            int64_t *elements, Arena *arena, Error *error) {
  const Flow *flow = interpolator->flow;
  const int scalar = variable - FLOW_VARIABLES;
  Stencils *stencils = &interpolator->stencils[variable];
  TRY_ALLOC(arena, stencils->weights, interpolator->own_count * CORNERS, error);
  TRY_ALLOC(arena, stencils->offsets, interpolator->own_count, error);
  if (scalar >= 0 && flow->scalars.items[scalar].conjugate)
    TRY_ALLOC(arena, stencils->is_in_solid, interpolator->own_count, error);
  for (int64_t own = 0; own < interpolator->own_count; own++) {
    const double *position = positions + interpolator->own_points[own] * AXES;
    double *weights = stencils->weights + own * CORNERS;
    stencils->offsets[own] =
        find_stencil(flow, variable, position, elements + own * CORNERS, weights);
    if (!stencils->is_in_solid ||
        !find_stencil_in_solid(flow, scalar, position, elements + own * CORNERS, weights))
      continue;
    stencils->is_in_solid[own] = true;
    stencils->offsets[own] = variable_offset(flow->config, variable);
  }
  return STATUS_OK;
}

static void find_own_points(Interpolator *interpolator, const double *positions) {
  const Level *level = &interpolator->flow->domain.level;
  for (int64_t point = 0; point < interpolator->count; point++) {
    int64_t at[AXES];
    find_cell(&level->shape.grid, positions + point * AXES, at);
    if (box_contains(level->owned, at)) interpolator->own_points[interpolator->own_count++] = point;
  }
}

Status interpolator_create(Interpolator **created, const Flow *flow, const double *positions,
                           int64_t count, Storage *storage, Error *error) {
  Arena *arena = &storage->arena;
  Device *device = flow->domain.level.device;
  TRY_ALLOC(arena, *created, 1, error);
  Interpolator *interpolator = *created;
  *interpolator =
      (Interpolator){.flow = flow, .count = count, .variables = variable_count(flow->config)};
  TRY_ALLOC(arena, interpolator->stencils, interpolator->variables, error);
  TRY_ALLOC(arena, interpolator->own_points, count, error);
  TRY_ALLOC(arena, interpolator->values, count * interpolator->variables, error);
  TRY_ALLOC(arena, interpolator->bits, count * interpolator->variables, error);
  find_own_points(interpolator, positions);
  const int64_t corners = interpolator->own_count * CORNERS;
  int64_t *elements;
  TRY_ALLOC(arena, elements, corners, error);
  interpolator->corners =
      arena_alloc(arena, corners, precision_bytes(flow->solution.variables->precision), error);
  if (!interpolator->corners) return STATUS_SYSTEM;
  for (int variable = 0; variable < interpolator->variables; variable++) {
    TRY(find_stencils(interpolator, variable, positions, elements, arena, error));
    interpolator->stencils[variable].elements =
        device_clone(device, elements, corners * (int64_t)sizeof(int64_t));
  }
  interpolator->buffer = device_field(device, corners, flow->solution.variables->precision);
  return STATUS_OK;
}

static double corner_value(const Interpolator *interpolator, int64_t corner) {
  return interpolator->buffer.precision == PRECISION_DOUBLE
             ? ((const double *)interpolator->corners)[corner]
             : ((const float *)interpolator->corners)[corner];
}

static void read_own_points(Interpolator *interpolator, Field field, int variable, bool in_solids) {
  const bool *is_in_solid = interpolator->stencils[variable].is_in_solid;
  const Flow *flow = interpolator->flow;
  const Field buffer = interpolator->buffer;
  const CopyListed pack = {
      .from = field, .elements = interpolator->stencils[variable].elements, .to = buffer};
  launch_copy_listed(flow->domain.level.device, sweep_over_list(buffer.count, buffer.precision),
                     &pack);
  device_download(flow->domain.level.device, interpolator->corners, buffer.data,
                  buffer.count * precision_bytes(buffer.precision));
  for (int64_t own = 0; own < interpolator->own_count; own++) {
    if (in_solids && !is_in_solid[own]) continue;
    double value = 0;
    for (int64_t corner = own * CORNERS; corner < (own + 1) * CORNERS; corner++)
      value +=
          interpolator->stencils[variable].weights[corner] * corner_value(interpolator, corner);
    value += interpolator->stencils[variable].offsets[own];
    if (variable == PRESSURE) value *= flow->config->fluid.density;
    if (isnan(interpolator->stencils[variable].weights[own * CORNERS])) value = ABSENT;
    interpolator->bits[interpolator->own_points[own] * interpolator->variables + variable] =
        bits_of(value);
  }
}

const double *interpolator_read(Interpolator *interpolator, const Field *variables) {
  const int64_t count = interpolator->count * interpolator->variables;
  memset(interpolator->bits, 0, (size_t)count * sizeof *interpolator->bits);
  for (int variable = 0; variable < interpolator->variables; variable++)
    read_own_points(interpolator, variables[variable], variable, false);
  // Time averages have the solids' values only in cells without fluid.
  const Flow *flow = interpolator->flow;
  for (int n = 0; n < flow->scalars.count && variables == flow->solution.variables; n++)
    if (flow->scalars.items[n].conjugate)
      read_own_points(interpolator, flow->scalars.items[n].conjugate->value, FLOW_VARIABLES + n,
                      true);
  // Each value has one owner, and all other ranks add zero to its bits.
  world_sum(interpolator->flow->domain.level.world, interpolator->bits, count);
  memcpy(interpolator->values, interpolator->bits, (size_t)count * sizeof *interpolator->values);
  return interpolator->values;
}
