// Near a solid, the stored values are not those of points. A sample there is taken from points
// further out along the normal, and from what the wall gives.
#include "measure/sampler.h"

#include "grid/periodic.h"
#include "measure/interpolator.h"

enum { MOST_SOURCES = 3 };

// The faces around a point are all open once it is this many cells from a wall.
static const double CLEARANCE = 1.5;

typedef struct {
  int64_t first; // among the interpolator's points
  int count;     // 0 in a solid
  int solid;     // or NO_SOLID, if the one source is the point itself
  double distance,
      distances[1 + MOST_SOURCES]; // from its wall: of the point; 0, and of the sources
  double foot[AXES];
} Sample;

typedef LIST_OF(Vertex) Points;

struct Sampler {
  const Flow *flow;
  int64_t count;
  Sample *samples;
  Interpolator *interpolator;
  double *values;
};

// The weight of one of the nodes in the polynomial through all of them.
static double lagrange_weight(const double *nodes, int count, int node, double at) {
  double weight = 1;
  for (int n = 0; n < count; n++)
    if (n != node) weight *= (at - nodes[n]) / (nodes[node] - nodes[n]);
  return weight;
}

// Whether the point is in the fluid, and away from walls. It is moved into the box if that repeats.
static bool is_clear(SolidSet *solid_set, double point[AXES], double clearance) {
  for (int axis = 0; axis < AXES; axis++) {
    const double lo = solid_set->box.lo[axis], hi = solid_set->box.hi[axis];
    point[axis] = wrapped_coordinate(&solid_set->config->grid.axis[axis], point[axis]);
    if (point[axis] < lo - solid_set->tolerance[axis] ||
        point[axis] > hi + solid_set->tolerance[axis])
      return false;
    point[axis] = fmin(fmax(point[axis], lo), hi);
  }
  WallPlane wall;
  return solid_set_solid_at(solid_set, point) == NO_SOLID &&
         (!solid_set_nearest_wall(solid_set, point, &wall) ||
          wall_distance(&wall, point) > 0.5 * clearance);
}

// False if the point is far enough from the wall, or the gap too narrow.
static bool plan_near_wall(Sample *sample, SolidSet *solid_set, const WallPlane *wall,
                           const double point[AXES], Points *points) {
  const double distance = fmax(wall_distance(wall, point), 0);
  double rises[AXES], *distances = sample->distances;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &solid_set->config->grid.axis[axis];
    rises[axis] = fabs(wall->normal[axis]) * axis_width(along, axis_cell_at(along, point[axis]));
    sample->foot[axis] = point[axis] - distance * wall->normal[axis];
  }
  const double clearance = CLEARANCE * (rises[0] + rises[1] + rises[2]);
  Vertex sources[MOST_SOURCES];
  int count = 0;
  for (; count < MOST_SOURCES && distance < clearance; count++) {
    distances[1 + count] = clearance + count * sqrt(dot(rises, rises));
    for (int axis = 0; axis < AXES; axis++)
      sources[count].at[axis] = sample->foot[axis] + distances[1 + count] * wall->normal[axis];
    if (!is_clear(solid_set, sources[count].at, clearance)) break;
  }
  if (count < 2) return false;
  for (int n = 0; n < count; n++) LIST_ADD(points, sources[n]);
  sample->count = count;
  sample->solid = wall->solid;
  sample->distance = distance;
  return true;
}

static Sample plan(CutCells *cut_cells, const double point[AXES], Points *points) {
  SolidSet *solid_set = &cut_cells->solid_set;
  Sample sample = {points->count, 1, NO_SOLID};
  WallPlane wall;
  const bool is_near =
      cut_cells_has_solids(cut_cells) && solid_set_nearest_wall(solid_set, point, &wall);
  const double *tolerance = solid_set->tolerance;
  const bool is_on_wall =
      is_near && fabs(wall_distance(&wall, point)) <= sqrt(dot(tolerance, tolerance));
  if (cut_cells_has_solids(cut_cells) && !is_on_wall &&
      solid_set_solid_at(solid_set, point) != NO_SOLID)
    sample.count = 0;
  else if (!is_near || !plan_near_wall(&sample, solid_set, &wall, point, points))
    LIST_ADD(points, (Vertex){{point[0], point[1], point[2]}});
  return sample;
}

Status sampler_create(Sampler **created, Flow *flow, const double *positions, int64_t count,
                      Storage *storage, Error *error) {
  TRY_ALLOC(&storage->arena, *created, 1, error);
  Sampler *sampler = *created;
  *sampler = (Sampler){flow, count};
  TRY_ALLOC(&storage->arena, sampler->samples, count, error);
  TRY_ALLOC(&storage->arena, sampler->values, count * variable_count(flow->config), error);
  Points points = {0};
  for (int64_t n = 0; n < count; n++)
    sampler->samples[n] = plan(&flow->domain.cut_cells, positions + n * AXES, &points);
  Status status = LIST_CHECK(&points, error);
  if (status == STATUS_OK) status = solid_set_status(&flow->domain.cut_cells.solid_set, error);
  if (status == STATUS_OK)
    status = interpolator_create(&sampler->interpolator, flow, (const double *)points.items,
                                 points.count, storage, error);
  free(points.items);
  return status;
}

// For means over time, whose time is NaN, what a wall gives is left out if it changes.
static bool evaluate_at_foot(const Case *config, double time, const Sample *sample,
                             Formula *formula, double *value) {
  if (!formula || (isnan(time) && formula_varies_in_time(formula))) return false;
  Error ignored;
  BCEvaluator evaluator = {config, time, .error = &ignored};
  *value = evaluator_surface_value(&evaluator, solid_surface(config, sample->solid), formula,
                                   sample->foot, false);
  return true;
}

static double extrapolated(const Sample *sample, const double *sources) {
  double value = 0;
  for (int n = 0; n < sample->count; n++)
    value +=
        lagrange_weight(sample->distances + 1, sample->count, n, sample->distance) * sources[n];
  return value;
}

// These two take the parabola through the first two sources.
static double with_wall_value(const Sample *sample, const double *sources, double at_wall) {
  const double near = lagrange_weight(sample->distances, 3, 1, sample->distance);
  const double far = lagrange_weight(sample->distances, 3, 2, sample->distance);
  return near * sources[0] + far * sources[1] + (1 - near - far) * at_wall;
}

static double with_wall_slope(const Sample *sample, const double *sources, double slope) {
  const double near = sample->distances[1], far = sample->distances[2], at = sample->distance;
  const double bend = (sources[1] - sources[0] - slope * (far - near)) / (far * far - near * near);
  return sources[0] + slope * (at - near) + bend * (at * at - near * near);
}

static double near_wall(const Case *config, double time, const Sample *sample,
                        const double *sources, int variable) {
  const Solid *solid = &config->solids.items[sample->solid];
  const int scalar = variable - FLOW_VARIABLES;
  double given = 0;
  if (variable < AXES &&
      evaluate_at_foot(config, time, sample,
                       solid_surface(config, sample->solid)->velocity[variable], &given))
    return with_wall_value(sample, sources, given);
  if (scalar < 0) return extrapolated(sample, sources);
  const double diffusivity = config->equations.items[scalar].diffusivity;
  const ScalarCondition *condition = case_condition(config, scalar, solid->surface);
  Formula *value = condition->value, *flux = condition->flux;
  if (diffusivity == 0) return sources[0];
  if (evaluate_at_foot(config, time, sample, value, &given))
    return with_wall_value(sample, sources, given);
  if ((!value && !flux) || evaluate_at_foot(config, time, sample, flux, &given))
    return with_wall_slope(sample, sources, -given / diffusivity);
  return extrapolated(sample, sources);
}

static double combine(const Case *config, double time, const Sample *sample, const double *points,
                      int variable) {
  double sources[MOST_SOURCES] = {ABSENT};
  for (int n = 0; n < sample->count; n++, points += variable_count(config)) {
    if (is_absent(points[PRESSURE]) || is_absent(points[variable])) return ABSENT;
    sources[n] = points[variable];
  }
  return sample->solid == NO_SOLID ? sources[0]
                                   : near_wall(config, time, sample, sources, variable);
}

const double *sampler_read(Sampler *sampler, const Field *variables) {
  const Case *config = sampler->flow->config;
  const double *sources = interpolator_read(sampler->interpolator, variables);
  const double time =
      variables == sampler->flow->solution.variables ? sampler->flow->solution.time : NAN;
  double *value = sampler->values;
  for (const Sample *sample = sampler->samples; sample < sampler->samples + sampler->count;
       sample++)
    for (int variable = 0; variable < variable_count(config); variable++)
      *value++ =
          combine(config, time, sample, sources + sample->first * variable_count(config), variable);
  return sampler->values;
}
