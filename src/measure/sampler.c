// In a cut cell the stored values are averages and not point values, so interpolation fails near a
// solid. A sample there comes from a polynomial along the wall normal, through image points further
// out in the fluid and through the boundary condition at the wall.
#include "measure/sampler.h"

#include "grid/periodic.h"
#include "measure/interpolator.h"
#include "measure/wall_profiles.h"

enum { MAX_IMAGES = 3 };

// No solid cuts the faces around a point once it is this many cells from a wall.
static const double CLEARANCE = 1.5;

typedef struct {
  int64_t first;          // the first image point, among the interpolator's points
  int count;              // of image points
  const Solid *solid;     // that holds the sample, or NULL; only what it conducts has values
  const Surface *surface; // of a solid, or NULL if the sample is interpolated directly
  double distance;        // of the sample from the wall
  double distances[1 + MAX_IMAGES]; // 0 for the wall itself, and then those of the image points
  double foot[AXES];                // the nearest point of the wall
} Sample;

typedef LIST_OF(Vertex) Points;

struct Sampler {
  const Flow *flow;
  int64_t count;
  Sample *samples;
  Interpolator *interpolator;
  WallProfiles *wall_profiles; // or NULL
  double *values;
};

// Evaluates the Lagrange basis polynomial of one node.
static double lagrange_weight(const double *nodes, int count, int node, double at) {
  double weight = 1;
  for (int n = 0; n < count; n++)
    if (n != node) weight *= (at - nodes[n]) / (nodes[node] - nodes[n]);
  return weight;
}

// Wraps the point into the box along periodic axes, and says whether it lies in the fluid and away
// from walls.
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

// Places the image points. Returns false if the sample is too far from the wall to need them, or if
// the gap is too narrow for two.
static bool plan_near_wall(Sample *sample, SolidSet *solid_set, const WallPlane *wall,
                           const double point[AXES], Points *points) {
  const double distance = fmax(wall_distance(wall, point), 0);
  double spans[AXES], *distances = sample->distances;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &solid_set->config->grid.axis[axis];
    spans[axis] = fabs(wall->normal[axis]) * axis_width(along, axis_cell_at(along, point[axis]));
    sample->foot[axis] = point[axis] - distance * wall->normal[axis];
  }
  const double clearance = CLEARANCE * (spans[0] + spans[1] + spans[2]);
  Vertex images[MAX_IMAGES];
  int count = 0;
  for (; count < MAX_IMAGES && distance < clearance; count++) {
    distances[1 + count] = clearance + count * sqrt(dot(spans, spans));
    for (int axis = 0; axis < AXES; axis++)
      images[count].at[axis] = sample->foot[axis] + distances[1 + count] * wall->normal[axis];
    if (!is_clear(solid_set, images[count].at, clearance)) break;
  }
  if (count < 2) return false;
  for (int n = 0; n < count; n++) LIST_ADD(points, images[n]);
  sample->count = count;
  sample->surface = wall_surface(solid_set->config, wall);
  sample->distance = distance;
  return true;
}

static Sample plan_sample(CutCells *cut_cells, const double point[AXES], Points *points) {
  SolidSet *solid_set = &cut_cells->solid_set;
  Sample sample = {.first = points->count, .count = 1};
  WallPlane wall;
  const bool is_near =
      cut_cells_has_solids(cut_cells) && solid_set_nearest_wall(solid_set, point, &wall);
  const double *tolerance = solid_set->tolerance;
  const bool is_on_wall =
      is_near && fabs(wall_distance(&wall, point)) <= sqrt(dot(tolerance, tolerance));
  const int solid = cut_cells_has_solids(cut_cells) && !is_on_wall
                        ? solid_set_solid_at(solid_set, point)
                        : NO_SOLID;
  if (solid != NO_SOLID) sample.solid = &cut_cells->config->solids.items[solid];
  if (sample.solid || !is_near || !plan_near_wall(&sample, solid_set, &wall, point, points))
    LIST_ADD(points, (Vertex){{point[0], point[1], point[2]}});
  return sample;
}

Status sampler_create(Sampler **created, Flow *flow, const double *positions, int64_t count,
                      Storage *storage, Error *error) {
  TRY_ALLOC(&storage->arena, *created, 1, error);
  Sampler *sampler = *created;
  *sampler = (Sampler){.flow = flow, .count = count};
  TRY_ALLOC(&storage->arena, sampler->samples, count, error);
  TRY_ALLOC(&storage->arena, sampler->values, count * variable_count(flow->config), error);
  TRY(wall_profiles_create(&sampler->wall_profiles, flow, positions, count, storage, error));
  Points points = {0};
  for (int64_t n = 0; n < count; n++)
    sampler->samples[n] = plan_sample(&flow->domain.cut_cells, positions + n * AXES, &points);
  Status status = LIST_CHECK(&points, error);
  if (status == STATUS_OK) status = solid_set_status(&flow->domain.cut_cells.solid_set, error);
  if (status == STATUS_OK)
    status = interpolator_create(&sampler->interpolator, flow, (const double *)points.items,
                                 points.count, storage, error);
  free(points.items);
  return status;
}

// Returns false if there is no formula, or if it depends on time while the variables are time
// averages, for which `time` is NaN.
static bool evaluate_at_foot(const Case *config, double time, const Sample *sample,
                             Formula *formula, double *value) {
  if (!formula || (isnan(time) && formula_varies_in_time(formula))) return false;
  Error ignored;
  BCEvaluator evaluator = {.config = config, .time = time, .error = &ignored};
  *value = evaluator_surface_value(&evaluator, sample->surface, formula, sample->foot, false);
  return true;
}

static double extrapolated(const Sample *sample, const double *images) {
  double value = 0;
  for (int n = 0; n < sample->count; n++)
    value += lagrange_weight(sample->distances + 1, sample->count, n, sample->distance) * images[n];
  return value;
}

// The next two functions evaluate a parabola. It passes through the first two image points, and has
// the Dirichlet value, or the Neumann slope, at the wall.
static double with_wall_value(const Sample *sample, const double *images, double at_wall) {
  const double near = lagrange_weight(sample->distances, 3, 1, sample->distance);
  const double far = lagrange_weight(sample->distances, 3, 2, sample->distance);
  return near * images[0] + far * images[1] + (1 - near - far) * at_wall;
}

static double with_wall_slope(const Sample *sample, const double *images, double slope) {
  const double near = sample->distances[1], far = sample->distances[2], at = sample->distance;
  const double curvature =
      (images[1] - images[0] - slope * (far - near)) / (far * far - near * near);
  return images[0] + slope * (at - near) + curvature * (at * at - near * near);
}

static double value_near_wall(const Case *config, double time, const Sample *sample,
                              const double *images, int variable) {
  const int surface = (int)(sample->surface - config->surfaces.items);
  const int scalar = variable - FLOW_VARIABLES;
  double prescribed = 0;
  if (boundary_is_permeable(sample->surface->boundary)) return extrapolated(sample, images);
  if (variable < AXES && surface_is_wall(sample->surface) &&
      evaluate_at_foot(config, time, sample, sample->surface->velocity[variable], &prescribed))
    return with_wall_value(sample, images, prescribed);
  if (scalar < 0) return extrapolated(sample, images);
  const double diffusivity = config->equations.items[scalar].diffusivity;
  const ScalarCondition *condition = case_condition(config, scalar, surface);
  Formula *value = condition->value, *flux = condition->flux;
  if (diffusivity == 0) return images[0];
  if (condition->conducts || condition->ambient ||
      (scalars_are_turbulent(config) && (value || flux)))
    return extrapolated(sample, images);
  if (evaluate_at_foot(config, time, sample, value, &prescribed))
    return with_wall_value(sample, images, prescribed);
  if ((!value && !flux) || evaluate_at_foot(config, time, sample, flux, &prescribed))
    return with_wall_slope(sample, images,
                           -prescribed / (diffusivity * case_flux_unit(config, scalar, surface)));
  return extrapolated(sample, images);
}

static double sample_value(const Case *config, double time, const Sample *sample,
                           const double *points, int variable) {
  if (sample->solid)
    return variable >= FLOW_VARIABLES && variable - FLOW_VARIABLES < config->scalars.count &&
                   solid_conducts(sample->solid, variable - FLOW_VARIABLES)
               ? points[variable]
               : ABSENT;
  double images[MAX_IMAGES] = {ABSENT};
  for (int n = 0; n < sample->count; n++, points += variable_count(config)) {
    if (is_absent(points[PRESSURE]) || is_absent(points[variable])) return ABSENT;
    images[n] = points[variable];
  }
  return !sample->surface ? images[0] : value_near_wall(config, time, sample, images, variable);
}

const double *sampler_read(Sampler *sampler, const Field *variables) {
  const Case *config = sampler->flow->config;
  const double *images = interpolator_read(sampler->interpolator, variables);
  const double time =
      variables == sampler->flow->solution.variables ? sampler->flow->solution.time : NAN;
  double *value = sampler->values;
  for (const Sample *sample = sampler->samples; sample < sampler->samples + sampler->count;
       sample++)
    for (int variable = 0; variable < variable_count(config); variable++)
      *value++ = sample_value(config, time, sample, images + sample->first * variable_count(config),
                              variable);
  if (sampler->wall_profiles)
    wall_profiles_apply(sampler->wall_profiles, variables, time, sampler->values);
  return sampler->values;
}
