#include "boundary/hydrostatic.h"

#include "kernels/fields/table.h"

static const Grid *grid_of(const HydrostaticHead *head) {
  return &head->openings->level->shape.grid;
}

static double gravity_along(const Case *config, int axis) {
  return config->box.periodic[axis] ? 0 : config->fluid.gravity[axis];
}

static bool is_accelerated_along(const Case *config, int axis) {
  return !config->box.periodic[axis] && !formula_is_zero(config->fluid.acceleration[axis]);
}

static double height_of(const Case *config, const double position[AXES]) {
  double height = 0;
  for (int axis = 0; axis < AXES; axis++) height -= gravity_along(config, axis) * position[axis];
  return height;
}

double head_height_of(const HydrostaticHead *head, const int64_t cell[AXES]) {
  double centre[AXES];
  grid_position(grid_of(head), cell, NO_AXIS, centre);
  return height_of(head->openings->config, centre);
}

// Whether an inlet, a pressure difference or an acceleration drives fluid through the outlets. If
// not, they are doors and vents, beyond which lies ambient fluid and not the flow's own wake.
static bool has_forced_flow(const Case *config) {
  const Formula *first = NULL;
  for (int n = 0; n < config->boundaries.count; n++) {
    const Boundary *outlet = &config->boundaries.items[n];
    if (!boundary_is_outlet(outlet)) continue;
    if (!first) first = outlet->pressure;
    if (strcmp(formula_text(first), formula_text(outlet->pressure)) != 0) return true;
    for (int face = 0; face < AXES * SIDES; face++)
      if (outlet->faces[face] && (is_accelerated_along(config, face / SIDES) ||
                                  formula_varies_along(outlet->pressure, face / SIDES)))
        return true;
  }
  return case_has_boundary(config, boundary_is_inlet);
}

// Returns a buoyant scalar's ambient value at an outlet, or NULL if the interior value applies.
static Formula *ambient_value(const HydrostaticHead *head, const Boundary *outlet, int scalar) {
  return head->has_ambient && head->openings->config->scalars.items[scalar].expansion != 0
             ? outlet->scalars.values[scalar]
             : NULL;
}

static void include_outlet(HydrostaticHead *head, const Boundary *outlet) {
  const Case *config = head->openings->config;
  for (int n = 0; n < AXES * SIDES * AXES; n++) {
    const int face = n / AXES, axis = n % AXES;
    if (!outlet->faces[face] || axis == face / SIDES) continue;
    head->has_buoyancy |= gravity_along(config, axis) != 0 && case_is_buoyant(config, axis);
    head->has_acceleration |= is_accelerated_along(config, axis);
  }
  head->depends_on_time |=
      head->has_acceleration && formulas_vary_in_time(config->fluid.acceleration);
  for (int n = 0; n < config->scalars.count; n++)
    head->depends_on_time |=
        ambient_value(head, outlet, n) && formula_varies_in_time(ambient_value(head, outlet, n));
}

int head_vertical_axis(const Case *config) {
  int vertical = NO_AXIS;
  for (int axis = 0; axis < AXES; axis++) {
    if (gravity_along(config, axis) == 0) continue;
    if (vertical != NO_AXIS) return NO_AXIS;
    vertical = axis;
  }
  return vertical;
}

Status head_create(HydrostaticHead *head, const Openings *openings, Arena *arena, Error *error) {
  const Case *config = openings->config;
  const Level *level = openings->level;
  *head = (HydrostaticHead){openings, .has_ambient = !has_forced_flow(config)};
  for (int n = 0; n < config->boundaries.count; n++)
    if (outlet_is_hydrostatic(config, &config->boundaries.items[n]))
      include_outlet(head, &config->boundaries.items[n]);
  const int64_t count = openings->faces.count;
  TRY_ALLOC(arena, head->faces, count, error);
  if (!head->has_buoyancy && !head->has_acceleration) return STATUS_OK;
  int64_t most_nodes = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const int64_t cells = level->shape.grid.axis[axis].cells;
    if (gravity_along(config, axis) != 0) head->layer_count += cells;
    most_nodes = max_int(most_nodes, cells + 1);
  }
  TRY_ALLOC(arena, head->layers, openings->count * head->layer_count, error);
  TRY_ALLOC(arena, head->samples, SIDES * count, error);
  head->on_host = arena_alloc(arena, count, sizeof(double), error);
  if (!head->on_host) return STATUS_SYSTEM;
  head->gathered = device_field(level->device, count, PRECISION_DOUBLE);
  return bin_means_create(&head->bins, level->shape.replicated ? NULL : level->world,
                          openings->count * max_int(head->layer_count, most_nodes), arena, error);
}

// The layers are the rows of cells or, if gravity is oblique, slices of equal thickness. They are
// numbered upward.
int64_t head_layer_of(const HydrostaticHead *head, const int64_t cell[AXES]) {
  const Case *config = head->openings->config;
  const int vertical = head_vertical_axis(config);
  if (vertical != NO_AXIS)
    return gravity_along(config, vertical) < 0 ? cell[vertical]
                                               : head->layer_count - 1 - cell[vertical];
  double lowest[AXES], range = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &config->grid.axis[axis];
    lowest[axis] = along->nodes[gravity_along(config, axis) < 0 ? 0 : along->cells];
    range += fabs(gravity_along(config, axis)) * axis_length(along);
  }
  const double fraction = (head_height_of(head, cell) - height_of(config, lowest)) / range;
  return min_int(max_int((int64_t)(fraction * (double)head->layer_count), 0),
                 head->layer_count - 1);
}

// Returns a face's sample for one of its opening's `bins`. A face with no opening has no weight.
static BinSample sample_of(const OpenFace *face, int64_t bins, int64_t bin, double value) {
  if (face->opening == NO_OPENING || face->area == 0) return (BinSample){0};
  return (BinSample){face->opening * bins + bin, face->area, value};
}

void head_start(const HydrostaticHead *head) {
  const Openings *openings = head->openings;
  if (!head->has_buoyancy) return;
  for (int64_t n = 0; n < openings->faces.count; n++) {
    const OpenFace *face = &openings->faces.items[n];
    head->faces[n].layer = head_layer_of(head, face->cell.at);
    head->samples[n] = sample_of(face, head->layer_count, head->faces[n].layer,
                                 head_height_of(head, face->cell.at));
  }
  const int64_t layers = openings->count * head->layer_count;
  bin_means_find(&head->bins, layers, head->samples, openings->faces.count);
  for (int64_t n = 0; n < layers; n++)
    head->layers[n] = (HeadLayer){head->bins.weights[n], head->bins.means[n]};
  for (int64_t n = 0; n < openings->faces.count; n++) {
    const OpenFace *face = &openings->faces.items[n];
    const double width = axis_width(&grid_of(head)->axis[face->axis], face->cell.at[face->axis]);
    head->faces[n].to_centre = head->samples[n].value - head->layers[head->samples[n].bin].height;
    head->faces[n].to_face =
        -gravity_along(openings->config, face->axis) * outward(face->side) * 0.5 * width;
  }
}

static double *part_of(const HydrostaticHead *head, int64_t n, bool of_buoyancy) {
  return of_buoyancy ? &head->faces[n].of_buoyancy : &head->faces[n].of_acceleration;
}

static void remove_means(const HydrostaticHead *head, bool of_buoyancy) {
  const Openings *openings = head->openings;
  for (int64_t n = 0; n < openings->faces.count; n++)
    head->samples[n] = sample_of(&openings->faces.items[n], 1, 0, *part_of(head, n, of_buoyancy));
  bin_means_find(&head->bins, openings->count, head->samples, openings->faces.count);
  for (int64_t n = 0; n < openings->faces.count; n++)
    if (head->samples[n].weight > 0)
      *part_of(head, n, of_buoyancy) -= head->bins.means[head->samples[n].bin];
}

// Averages one component of the acceleration over each opening, at each node of that axis. The
// formula need not be finite inside a solid.
static void average_acceleration(const HydrostaticHead *head, int axis, double time) {
  const Openings *openings = head->openings;
  const Grid *grid = grid_of(head);
  const int64_t nodes = grid->axis[axis].cells + 1;
  for (int64_t n = 0; n < SIDES * openings->faces.count; n++) {
    const OpenFace *face = &openings->faces.items[n / SIDES];
    const Index3 node = index_beside(face->cell.at, axis, (int)(n % SIDES));
    double position[AXES], value;
    grid_position(grid, node.at, axis, position);
    Error ignored;
    const bool is_finite = formula_evaluate(openings->config->fluid.acceleration[axis], position,
                                            time, &value, &ignored) == STATUS_OK;
    head->samples[n] = is_finite ? sample_of(face, nodes, node.at[axis], value) : (BinSample){0};
  }
  bin_means_find(&head->bins, openings->count * nodes, head->samples,
                 SIDES * openings->faces.count);
}

// Integrates the acceleration at the nodes, from the low face of the box, into the head in the cell
// above each node. The acceleration is interpolated across any gap in the opening.
static void integrate_nodes(const GridAxis *along, const double *areas, double *values) {
  if (along->cells < 1) return; // No axis is empty, which the static analyser cannot know.
  for (int64_t node = 0, last = -1; node <= along->cells; node++) {
    if (areas[node] == 0) continue;
    for (int64_t between = last + 1; last >= 0 && between < node; between++)
      values[between] = values[last] + (values[node] - values[last]) *
                                           (along->nodes[between] - along->nodes[last]) /
                                           (along->nodes[node] - along->nodes[last]);
    last = node;
  }
  for (int64_t node = 0; node <= along->cells; node++)
    values[node] = (node > 0 ? values[node - 1] : 0) + values[node] * axis_gap(along, node);
}

static void add_acceleration(const HydrostaticHead *head, int axis, double time) {
  const Openings *openings = head->openings;
  const GridAxis *along = &grid_of(head)->axis[axis];
  const int64_t nodes = along->cells + 1;
  average_acceleration(head, axis, time);
  for (int64_t n = 0; n < openings->count; n++)
    integrate_nodes(along, head->bins.weights + n * nodes, head->bins.means + n * nodes);
  for (int64_t n = 0; n < openings->faces.count; n++) {
    const OpenFace *face = &openings->faces.items[n];
    const int64_t cell = face->cell.at[axis] + (face->axis == axis ? outward(face->side) : 0);
    if (face->opening != NO_OPENING && cell >= 0)
      head->faces[n].of_acceleration += head->bins.means[face->opening * nodes + cell];
  }
}

// A layer's height is that of its cell centres, so the formula is evaluated there if it is finite,
// and else on the face. If it is not finite there either, the scalar's boundary condition reports
// that.
static double ambient_buoyancy(const HydrostaticHead *head, const OpenFace *face, double time) {
  const Case *config = head->openings->config;
  double centre[AXES], on_face[AXES], buoyancy = 0;
  grid_position(grid_of(head), face->cell.at, NO_AXIS, centre);
  open_face_position(grid_of(head), face, on_face);
  for (int n = 0; n < config->scalars.count; n++) {
    Formula *formula = ambient_value(head, face->outlet, n);
    double value;
    Error ignored;
    if (formula && (formula_evaluate(formula, centre, time, &value, &ignored) == STATUS_OK ||
                    formula_evaluate(formula, on_face, time, &value, &ignored) == STATUS_OK))
      buoyancy += config->scalars.items[n].expansion * (value - config->scalars.items[n].reference);
  }
  return buoyancy;
}

static void evaluate_ambient(const HydrostaticHead *head, double time) {
  const Openings *openings = head->openings;
  for (int64_t n = 0; n < openings->faces.count && head->has_buoyancy && head->has_ambient; n++)
    head->faces[n].ambient = ambient_buoyancy(head, &openings->faces.items[n], time);
}

void head_evaluate(const HydrostaticHead *head, double time) {
  const Openings *openings = head->openings;
  evaluate_ambient(head, time);
  if (head->gaps) evaluate_ambient(head->gaps, time);
  if (!head->has_acceleration) return;
  for (int64_t n = 0; n < openings->faces.count; n++) head->faces[n].of_acceleration = 0;
  for (int axis = 0; axis < AXES; axis++)
    if (is_accelerated_along(openings->config, axis)) add_acceleration(head, axis, time);
  remove_means(head, false);
}

// Downloads a field at the cells or the ghosts of the faces; `gathered` then returns the values.
static void gather(const HydrostaticHead *head, Field field, const PointList *places) {
  Device *device = head->openings->level->device;
  const Field to = {head->gathered.data, places->count, field.precision};
  launch_copy_listed(device, sweep_over_list(to.count, to.precision),
                     &(CopyListed){.from = field, .elements = places->elements, .to = to});
  device_download(device, head->on_host, to.data, to.count * precision_bytes(to.precision));
}

static double gathered(const HydrostaticHead *head, Precision precision, int64_t n) {
  return precision == PRECISION_SINGLE ? ((const float *)head->on_host)[n]
                                       : ((const double *)head->on_host)[n];
}

// A low face is stored with the cell inside it, and a high one with the ghost.
void head_read_normal(const HydrostaticHead *head, const Field vector[AXES], double *values) {
  const Openings *openings = head->openings;
  for (int64_t n = 0; n < openings->faces.count; n++) {
    const OpenFace *face = &openings->faces.items[n];
    if (n == 0 || face[-1].axis != face->axis || face[-1].side != face->side)
      gather(head, vector[face->axis],
             face->side == SIDE_LOW ? &openings->cells : &openings->ghosts);
    values[n] = gathered(head, vector->precision, n);
  }
}

static bool follows_scalar(const HydrostaticHead *head, int scalar) {
  const Case *config = head->openings->config;
  for (int n = 0; n < config->boundaries.count && config->scalars.items[scalar].expansion != 0; n++)
    if (outlet_is_hydrostatic(config, &config->boundaries.items[n]) &&
        !ambient_value(head, &config->boundaries.items[n], scalar))
      return true;
  return false;
}

bool head_follows_scalars(const HydrostaticHead *head) {
  for (int n = 0; n < head->openings->config->scalars.count && head->has_buoyancy; n++)
    if (follows_scalar(head, n)) return true;
  return false;
}

void head_read_buoyancy(const HydrostaticHead *head, const Field *scalars) {
  const Openings *openings = head->openings;
  for (int64_t n = 0; n < openings->faces.count; n++)
    head->faces[n].buoyancy = head->faces[n].ambient;
  for (int k = 0; k < openings->config->scalars.count; k++) {
    const ScalarSettings *scalar = &openings->config->scalars.items[k];
    if (!follows_scalar(head, k)) continue;
    gather(head, scalars[k], &openings->cells);
    for (int64_t n = 0; n < openings->faces.count; n++)
      if (!ambient_value(head, openings->faces.items[n].outlet, k))
        head->faces[n].buoyancy += scalar->expansion * (gathered(head, scalars[k].precision, n) -
                                                        (scalar->reference - scalar->offset));
  }
}

static void average_buoyancy(const HydrostaticHead *head, const Field *scalars) {
  const Openings *openings = head->openings;
  head_read_buoyancy(head, scalars);
  for (int64_t n = 0; n < openings->faces.count; n++)
    head->samples[n] = sample_of(&openings->faces.items[n], head->layer_count, head->faces[n].layer,
                                 head->faces[n].buoyancy);
  bin_means_find(&head->bins, openings->count * head->layer_count, head->samples,
                 openings->faces.count);
}

// Leaves each layer's buoyancy in head->bins.means.
static void find_layer_buoyancies(const HydrostaticHead *head, const Field *scalars) {
  const InletStratification *undisturbed = head->undisturbed;
  const int64_t layers = head->openings->count * head->layer_count;
  average_buoyancy(head, scalars);
  if (head->gaps) average_buoyancy(head->gaps, scalars);
  for (int64_t n = 0; head->gaps && n < layers; n++)
    if (head->bins.weights[n] == 0) head->bins.means[n] = head->gaps->bins.means[n];
  for (int64_t n = 0; undisturbed && undisturbed->fraction > 0 && n < layers; n++)
    if (undisturbed->layers.weights[n % head->layer_count] > 0)
      head->bins.means[n] +=
          undisturbed->fraction *
          (undisturbed->layers.means[n % head->layer_count] - head->bins.means[n]);
}

// Integrates the buoyancy by the trapezoidal rule between the layers that have faces. The slopes at
// the ends are extrapolated.
static void integrate_layers(HeadLayer *layers, const double *buoyancies, int64_t count) {
  HeadLayer *first = NULL, *last = NULL;
  for (HeadLayer *layer = layers; layer < layers + count; layer++) {
    if (layer->area == 0) continue;
    *layer = (HeadLayer){layer->area, layer->height, buoyancies[layer - layers]};
    if (last) {
      const double rise = layer->height - last->height;
      const double slope = rise > 0 ? (layer->buoyancy - last->buoyancy) / rise : 0;
      layer->head = last->head + 0.5 * (last->buoyancy + layer->buoyancy) * rise;
      layer->slope[SIDE_LOW] = layer->slope[SIDE_HIGH] = last->slope[SIDE_HIGH] = slope;
    }
    if (!first) first = layer;
    last = layer;
  }
  if (first) first->slope[SIDE_LOW] = first->slope[SIDE_HIGH];
}

// Integrates from the layer's height to the centre of the face's cell. It goes on to the face with
// the cell's own buoyancy, as the momentum equation of the half cell does.
static double head_at(const FaceHead *face, const HeadLayer *layer) {
  const double buoyancy = layer->buoyancy + layer->slope[face->to_centre > 0] * face->to_centre;
  return layer->head + 0.5 * (layer->buoyancy + buoyancy) * face->to_centre +
         buoyancy * face->to_face;
}

void head_find_buoyancy(const HydrostaticHead *head, const Field *scalars) {
  const Openings *openings = head->openings;
  if (!head->has_buoyancy) return;
  find_layer_buoyancies(head, scalars);
  for (int64_t first = 0; first < openings->count * head->layer_count; first += head->layer_count)
    integrate_layers(head->layers + first, head->bins.means + first, head->layer_count);
  for (int64_t n = 0; n < openings->faces.count; n++) {
    const BinSample *sample = &head->samples[n];
    head->faces[n].of_buoyancy =
        sample->weight > 0 ? head_at(&head->faces[n], &head->layers[sample->bin]) : 0;
  }
  remove_means(head, true);
}
