// Near a solid, the stored values are not those of points. A sample there is taken from points
// further out along the normal, and from what the wall gives.
#include "measure/sampler.h"

#include "geometry/periodic.h"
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
static bool is_clear(Scene *scene, double point[AXES], double clearance) {
  for (int axis = 0; axis < AXES; axis++) {
    const double lo = scene->box.lo[axis], hi = scene->box.hi[axis];
    point[axis] = wrapped_coordinate(&scene->spec->grid.axis[axis], point[axis]);
    if (point[axis] < lo - scene->tolerance[axis] || point[axis] > hi + scene->tolerance[axis])
      return false;
    point[axis] = fmin(fmax(point[axis], lo), hi);
  }
  Wall wall;
  return scene_solid_at(scene, point) == NO_SOLID &&
         (!scene_nearest_wall(scene, point, &wall) ||
          wall_distance(&wall, point) > 0.5 * clearance);
}

// False if the point is far enough from the wall, or the gap too narrow.
static bool plan_near_wall(Sample *sample, Scene *scene, const Wall *wall, const double point[AXES],
                           Points *points) {
  const double distance = fmax(wall_distance(wall, point), 0);
  double rises[AXES], *distances = sample->distances;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &scene->spec->grid.axis[axis];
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
    if (!is_clear(scene, sources[count].at, clearance)) break;
  }
  if (count < 2) return false;
  for (int n = 0; n < count; n++) LIST_ADD(points, sources[n]);
  sample->count = count;
  sample->solid = wall->solid;
  sample->distance = distance;
  return true;
}

static Sample plan(Survey *survey, const double point[AXES], Points *points) {
  Scene *scene = &survey->scene;
  Sample sample = {points->count, 1, NO_SOLID};
  Wall wall;
  const bool is_near = survey_has_solids(survey) && scene_nearest_wall(scene, point, &wall);
  const double *tolerance = scene->tolerance;
  const bool is_on_wall =
      is_near && fabs(wall_distance(&wall, point)) <= sqrt(dot(tolerance, tolerance));
  if (survey_has_solids(survey) && !is_on_wall && scene_solid_at(scene, point) != NO_SOLID)
    sample.count = 0;
  else if (!is_near || !plan_near_wall(&sample, scene, &wall, point, points))
    LIST_ADD(points, (Vertex){{point[0], point[1], point[2]}});
  return sample;
}

Status sampler_create(Sampler **created, Flow *flow, const double *positions, int64_t count,
                      Error *error) {
  TRY_TAKE(&flow->arena, *created, 1, error);
  Sampler *sampler = *created;
  *sampler = (Sampler){flow, count};
  TRY_TAKE(&flow->arena, sampler->samples, count, error);
  TRY_TAKE(&flow->arena, sampler->values, count * variable_count(flow->spec), error);
  Points points = {0};
  for (int64_t n = 0; n < count; n++)
    sampler->samples[n] = plan(&flow->survey, positions + n * AXES, &points);
  Status status = LIST_CHECK(&points, error);
  if (status == STATUS_OK) status = scene_status(&flow->survey.scene, error);
  if (status == STATUS_OK)
    status = interpolator_create(&sampler->interpolator, flow, (const double *)points.items,
                                 points.count, error);
  free(points.items);
  return status;
}

// For means over time, whose time is NaN, what a wall gives is left out if it changes.
static bool evaluate_at_foot(const Case *spec, double time, const Sample *sample, Formula *formula,
                             double *value) {
  if (!formula || (isnan(time) && formula_varies_in_time(formula))) return false;
  Error ignored;
  Moment moment = {spec, time, .error = &ignored};
  *value =
      moment_solid_value(&moment, &spec->solids.items[sample->solid], formula, sample->foot, false);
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

static double near_wall(const Case *spec, double time, const Sample *sample, const double *sources,
                        int variable) {
  const Solid *solid = &spec->solids.items[sample->solid];
  const int scalar = variable - FLOW_VARIABLES;
  double given = 0;
  if (variable < AXES && evaluate_at_foot(spec, time, sample, solid->velocity[variable], &given))
    return with_wall_value(sample, sources, given);
  if (scalar < 0) return extrapolated(sample, sources);
  const double diffusivity = spec->scalars.items[scalar].diffusivity;
  Formula *value = solid->scalars.values[scalar], *flux = solid->scalars.fluxes[scalar];
  if (diffusivity == 0) return sources[0];
  if (evaluate_at_foot(spec, time, sample, value, &given))
    return with_wall_value(sample, sources, given);
  if ((!value && !flux) || evaluate_at_foot(spec, time, sample, flux, &given))
    return with_wall_slope(sample, sources, -given / diffusivity);
  return extrapolated(sample, sources);
}

static double combine(const Case *spec, double time, const Sample *sample, const double *points,
                      int variable) {
  double sources[MOST_SOURCES] = {ABSENT};
  for (int n = 0; n < sample->count; n++, points += variable_count(spec)) {
    if (is_absent(points[PRESSURE]) || is_absent(points[variable])) return ABSENT;
    sources[n] = points[variable];
  }
  return sample->solid == NO_SOLID ? sources[0] : near_wall(spec, time, sample, sources, variable);
}

const double *sampler_read(Sampler *sampler, const Field *variables) {
  const Case *spec = sampler->flow->spec;
  const double *sources = interpolator_read(sampler->interpolator, variables);
  const double time = variables == sampler->flow->variables ? sampler->flow->time : NAN;
  double *value = sampler->values;
  for (const Sample *sample = sampler->samples; sample < sampler->samples + sampler->count;
       sample++)
    for (int variable = 0; variable < variable_count(spec); variable++)
      *value++ =
          combine(spec, time, sample, sources + sample->first * variable_count(spec), variable);
  return sampler->values;
}
