// Near a solid, the stored values are not those of points. A sample there is taken from points
// further out along the normal, and from the wall's own velocity.
#include "measure/sampler.h"

#include "measure/interpolator.h"

enum { MOST_SOURCES = 3 };

// The faces around a point are all open once it is this many cells from a wall.
static const double CLEARANCE = 1.5;

typedef struct {
  int64_t first; // among the interpolator's points
  int count;     // 0 in a solid
  double pressure_weights[MOST_SOURCES], velocity_weights[MOST_SOURCES];
  int solid; // whose velocity at `foot` has the weight that the others leave, or NO_SOLID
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

static bool nearest_wall(Scene *scene, const double point[AXES], Wall *nearest) {
  const Walls near = scene_walls_near(scene, point);
  for (int n = 0; n < near.count; n++)
    if (n == 0 || fabs(wall_distance(&near.walls[n], point)) < fabs(wall_distance(nearest, point)))
      *nearest = near.walls[n];
  return near.count > 0;
}

// Moves the point into the box if that repeats.
static bool is_clear(Scene *scene, double point[AXES], double clearance) {
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &scene->spec->grid.axis[axis];
    const double lo = scene->box.lo[axis], hi = scene->box.hi[axis], length = axis_length(along);
    if (along->periodic) point[axis] -= length * floor((point[axis] - lo) / length);
    if (point[axis] < lo - scene->tolerance[axis] || point[axis] > hi + scene->tolerance[axis])
      return false;
    point[axis] = fmin(fmax(point[axis], lo), hi);
  }
  Wall wall;
  return scene_solid_at(scene, point) == NO_SOLID &&
         (!nearest_wall(scene, point, &wall) || wall_distance(&wall, point) > 0.5 * clearance);
}

// `distances` are the wall's, 0, and then the sources'. A wall whose velocity changes is left out,
// since its mean over time is not known.
static void set_weights(Sample *sample, const Solid *solid, const double *distances,
                        double distance) {
  if (formulas_vary_in_time(solid->velocity)) sample->solid = NO_SOLID;
  for (int n = 0; n < sample->count; n++) {
    sample->pressure_weights[n] = lagrange_weight(distances + 1, sample->count, n, distance);
    sample->velocity_weights[n] = sample->solid == NO_SOLID ? sample->pressure_weights[n]
                                  : n < 2 ? lagrange_weight(distances, 3, n + 1, distance)
                                          : 0;
  }
}

// False if the point is far enough from the wall, or the gap too narrow.
static bool plan_near_wall(Sample *sample, Scene *scene, const Wall *wall, const double point[AXES],
                           Points *points) {
  const double distance = fmax(wall_distance(wall, point), 0);
  double rises[AXES], distances[1 + MOST_SOURCES] = {0};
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
  set_weights(sample, &scene->spec->solids.items[wall->solid], distances, distance);
  return true;
}

static Sample plan(Survey *survey, const double point[AXES], Points *points) {
  Scene *scene = &survey->scene;
  Sample sample = {points->count, 1, {1}, {1}, NO_SOLID};
  Wall wall;
  const bool is_near = survey_has_solids(survey) && nearest_wall(scene, point, &wall);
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
  TRY_TAKE(&flow->arena, sampler->values, count * FLOW_VARIABLES, error);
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

static double combine(const Flow *flow, const Sample *sample, const double *sources, int variable) {
  const double *weights =
      variable == PRESSURE ? sample->pressure_weights : sample->velocity_weights;
  double value = 0, left = 1;
  for (int n = 0; n < sample->count; n++) {
    if (is_absent(sources[n * FLOW_VARIABLES + PRESSURE])) return ABSENT;
    value += weights[n] * sources[n * FLOW_VARIABLES + variable];
    left -= weights[n];
  }
  if (sample->count == 0) return ABSENT;
  if (variable == PRESSURE || sample->solid == NO_SOLID) return value;
  Error ignored;
  Moment moment = {flow->spec, .error = &ignored};
  const Solid *solid = &flow->spec->solids.items[sample->solid];
  return value +
         left * moment_solid_value(&moment, solid, solid->velocity[variable], sample->foot, false);
}

const double *sampler_read(Sampler *sampler, const Field variables[FLOW_VARIABLES]) {
  const double *sources = interpolator_read(sampler->interpolator, variables);
  double *value = sampler->values;
  for (const Sample *sample = sampler->samples; sample < sampler->samples + sampler->count;
       sample++)
    for (int variable = 0; variable < FLOW_VARIABLES; variable++)
      *value++ = combine(sampler->flow, sample, sources + sample->first * FLOW_VARIABLES, variable);
  return sampler->values;
}
