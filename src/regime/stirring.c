#include "regime/stirring.h"

#include "base/interval.h"

enum { CURL_POINTS = 128 };

// The range of each component of a velocity.
typedef struct {
  Interval along[AXES];
} VelocityRange;

static VelocityRange empty_range(void) {
  return (VelocityRange){{interval_empty(), interval_empty(), interval_empty()}};
}

static void include_velocity(VelocityRange *range, Formula *const velocity[AXES],
                             const SamplePoints *points, double time) {
  for (int axis = 0; axis < AXES; axis++) {
    const int64_t count =
        formula_varies_in_space(velocity[axis]) ? points->count : min_int(points->count, 1);
    for (int64_t n = 0; n < count; n++)
      range->along[axis] = interval_hull(
          range->along[axis], interval_of(sample_value(velocity[axis], points->items[n].at, time)));
  }
}

static double widest(const VelocityRange *range) {
  double width = 0;
  for (int axis = 0; axis < AXES; axis++) width = fmax(width, interval_width(range->along[axis]));
  return width;
}

static double peak_speed(const Part *part, double time) {
  double speed = 0;
  for (int64_t n = 0; n < part->points.count; n++)
    speed = fmax(speed, sample_magnitude(part->surface->velocity, part->points.items[n].at, time));
  return speed;
}

static bool slides_along_periodic_axes(const Case *config, const Part *part) {
  for (int axis = 0; axis < AXES; axis++) {
    const Formula *component = part->surface->velocity[axis];
    if (!formula_is_zero(component) &&
        (!config->box.periodic[axis] || formula_varies_in_space(component)))
      return false;
  }
  return true;
}

// A lid stirs its whole cavity, whatever stands in it. A solid stirs fluid of its own size, or
// its gap.
static double stirred_size(const Survey *survey, const Part *wall) {
  if (wall->surface->solid) return fmin(part_size(wall), survey_width(survey));
  double size = INFINITY;
  for (int axis = 0; axis < AXES; axis++)
    if (survey->projected_walls[axis] > 0) size = fmin(size, survey->longest_chord[axis]);
  return size;
}

// Walls that slide along periodic axes shear the fluid by the difference of their velocities.
static Estimate estimate_walls(const Survey *survey, double time, double free_speed) {
  VelocityRange range = empty_range();
  FOR_EACH_PART(part, survey) {
    if (surface_is_wall(part->surface))
      include_velocity(&range, part->surface->velocity, &part->points, time);
  }
  Estimate best = {0};
  FOR_EACH_PART(part, survey) {
    const Surface *surface = part->surface;
    if (!surface_is_wall(surface) || !surface->moves) continue;
    const double speed = peak_speed(part, time);
    if (!surface->solid && speed < 1.1 * free_speed) continue;
    const double size = stirred_size(survey, part);
    best = estimate_stronger(best, slides_along_periodic_axes(survey->config, part)
                                       ? estimate_of(FLOW_COUETTE, widest(&range), size, surface)
                                       : estimate_of(FLOW_MOVING_WALL, speed, size, surface));
  }
  return best;
}

// The derivative of a formula, by a central difference that stays inside the box.
static double derivative(const Grid *grid, Formula *formula, const double at[AXES], int axis,
                         double time) {
  if (!formula_varies_along(formula, axis) || grid->axis[axis].cells == 1) return 0;
  const GridAxis *along = &grid->axis[axis];
  const double step = fmin(axis_length(along) / 64,
                           fmin(at[axis] - along->nodes[0], along->nodes[along->cells] - at[axis]));
  double difference = 0, point[AXES] = {at[0], at[1], at[2]};
  for (int side = 0; side < SIDES; side++) {
    point[axis] = at[axis] + outward(side) * step;
    difference += outward(side) * sample_value(formula, point, time);
  }
  return step > 0 ? difference / (2 * step) : 0;
}

// Only the curl of a force stirs the fluid. An eddy of size L feels the force a = |curl| L / 2 pi.
// Its speed is a (L / 2 pi)^2 / nu if it is viscous, and at most sqrt(a L).
static Estimate estimate_force(const Survey *survey, double time) {
  const Case *config = survey->config;
  const int64_t count = min_int(survey->interior.count, CURL_POINTS);
  double sum = 0;
  for (int64_t n = 0; n < count * AXES; n++) {
    const double *at = survey->interior.items[n / AXES].at;
    const int one = (int)(n % AXES), other = (one + 1) % AXES;
    const double curl =
        derivative(&config->grid, config->fluid.acceleration[one], at, other, time) -
        derivative(&config->grid, config->fluid.acceleration[other], at, one, time);
    sum += curl * curl / (double)count;
  }
  const double size = survey_width(survey), radius = size / (2 * M_PI), force = sqrt(sum) * radius;
  const double speed = fmin(sqrt(force * size), force * radius * radius / config->fluid.viscosity);
  return estimate_of(FLOW_EDDIES, speed, size, NULL);
}

// Half the range of the velocity that the fluid is given: by inlets where it has no walls and, in a
// transient run, at the start. A uniform stream has no eddies.
static Estimate estimate_shear(const Survey *survey, double time) {
  const Case *config = survey->config;
  VelocityRange range = empty_range();
  if (!case_is_steady(config) && time == 0)
    include_velocity(&range, config->initial.velocity, &survey->interior, 0);
  VelocityRange inflow = empty_range();
  FOR_EACH_PART(part, survey) {
    const Surface *surface = part->surface;
    if (survey->wall_area == 0 && boundary_is_inlet(surface->boundary) && !surface->flow_rate)
      include_velocity(&inflow, surface->velocity, &part->points, time);
  }
  return estimate_of(FLOW_EDDIES, 0.5 * fmax(widest(&range), widest(&inflow)), survey_width(survey),
                     NULL);
}

// A stream forgets its initial state, and its own estimate covers a force that drives it.
Estimate estimate_stirring(const Survey *survey, double time, double free_speed) {
  const Estimate walls = estimate_walls(survey, time, free_speed);
  const Estimate eddies =
      estimate_stronger(estimate_force(survey, time), estimate_shear(survey, time));
  const bool is_swept = survey->wall_area > 0 && eddies.speed < 2 * free_speed;
  return is_swept ? walls : estimate_stronger(walls, eddies);
}
