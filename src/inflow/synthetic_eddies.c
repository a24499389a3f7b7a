#include "inflow/synthetic_eddies.h"

#include "base/hash.h"

#include <math.h>

// For one eddy with C = sigma = 1: the integral of a component's square, and the integral length.
static const double SQUARE_INTEGRAL = 1024 * M_PI / 45045, INTEGRAL_LENGTH = 143.0 / 240;

// A slab is at least sigma wide, so only the eddies of three along each axis reach a point.
enum { NEAR_SLABS = 3, PLACE_BITS = 20, PLACES = 1 << PLACE_BITS };

SyntheticEddies synthetic_eddies_of(const Grid *grid, double length, const double drift[AXES],
                                    uint64_t seed) {
  SyntheticEddies eddies = {
      .seed = seed, .radius = length / INTEGRAL_LENGTH, .drift = {drift[0], drift[1], drift[2]}};
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    if (axis->periodic && !axis_is_flat(axis))
      eddies.radius = fmin(eddies.radius, 0.5 * axis_length(axis));
  double volume = 1;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    eddies.spacing[axis] = eddies.radius;
    if (along->periodic && !axis_is_flat(along)) {
      eddies.periods[axis] = (int64_t)(axis_length(along) / eddies.radius);
      eddies.spacing[axis] = axis_length(along) / (double)eddies.periods[axis];
    }
    volume *= eddies.spacing[axis] / eddies.radius;
  }
  eddies.factor = sqrt(volume / SQUARE_INTEGRAL);
  return eddies;
}

// A slab of the lattice's cells, as seen from a point.
typedef struct {
  uint64_t hash;
  double offset, width; // of the point from the slab's low side, and of the slab; over sigma
} Slab;

static Slab slab_of(const SyntheticEddies *eddies, int axis, double coordinate, int beside) {
  const double place = coordinate / eddies->spacing[axis];
  const double width = eddies->spacing[axis] / eddies->radius;
  const int64_t index = (int64_t)floor(place) + beside, period = eddies->periods[axis];
  const int64_t wrapped = period ? wrap_int(index, period) : index;
  return (Slab){hash_join(eddies->seed, (uint64_t)(AXES * wrapped + axis)),
                (place - (double)index) * width, width};
}

// The velocity of the eddy in the cell where three slabs meet.
static double eddy_velocity(const Slab *const slabs[AXES], int component) {
  uint64_t hash = scramble(slabs[0]->hash + slabs[1]->hash + slabs[2]->hash);
  double offset[AXES], sign[AXES], rest = 1;
  UNROLLED for (int axis = 0; axis < AXES; axis++) {
    const double inside = (double)(int32_t)(hash >> 1 & (PLACES - 1)) / PLACES;
    offset[axis] = slabs[axis]->offset - inside * slabs[axis]->width;
    sign[axis] = (double)(2 * (int)(hash & 1) - 1);
    rest -= offset[axis] * offset[axis];
    hash >>= PLACE_BITS + 1;
  }
  const int next = (component + 1) % AXES, last = (component + 2) % AXES;
  return rest > 0 ? rest * rest * (offset[next] * sign[last] - offset[last] * sign[next]) : 0;
}

double synthetic_eddies_velocity(const SyntheticEddies *eddies, const double position[AXES],
                                 double time, int component) {
  Slab slabs[AXES][NEAR_SLABS];
  for (int axis = 0; axis < AXES; axis++)
    for (int n = 0; n < NEAR_SLABS; n++)
      slabs[axis][n] = slab_of(eddies, axis, position[axis] - eddies->drift[axis] * time, n - 1);
  const Box near = {.hi = {NEAR_SLABS, NEAR_SLABS, NEAR_SLABS}};
  double sum = 0;
  FOR_EACH_CELL(at, near) {
    const Slab *const meeting[AXES] = {&slabs[0][at[0]], &slabs[1][at[1]], &slabs[2][at[2]]};
    sum += eddy_velocity(meeting, component);
  }
  return eddies->factor * sum;
}
