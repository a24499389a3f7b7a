#include "viscous/wall_curvature.h"

// A bend is an edge if one side of the stencil has less than this fraction of the other's part.
static const double LEAST_BALANCE = 0.1;

// A radius of fewer steps than this is not resolved, and is taken to be that many.
static const double LEAST_RADIUS = 3;

typedef struct {
  const WallSearch *search;
  double centre[AXES], distance, step;
} Stencil;

// Beyond the box there are no facets, so a stencil that would leave it is moved inside.
static double second_difference(Stencil stencil, const double tangent[AXES]) {
  bool has_moved = false;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &stencil.search->grid->axis[axis];
    const double reach = stencil.step * fabs(tangent[axis]), centre = stencil.centre[axis];
    if (along->periodic) continue;
    stencil.centre[axis] =
        fmin(fmax(centre, along->nodes[0] + reach), along->nodes[along->cells] - reach);
    has_moved |= stencil.centre[axis] != centre;
  }
  if (has_moved) stencil.distance = wall_search_distance(stencil.search, stencil.centre);
  double rises[SIDES];
  for (int side = 0; side < SIDES; side++) {
    double point[AXES];
    for (int axis = 0; axis < AXES; axis++)
      point[axis] = stencil.centre[axis] + outward(side) * stencil.step * tangent[axis];
    rises[side] = wall_search_distance(stencil.search, point) - stencil.distance;
  }
  if (rises[0] * rises[1] <= LEAST_BALANCE * fmax(rises[0] * rises[0], rises[1] * rises[1]))
    return 0;
  const double bend = (rises[0] + rises[1]) / stencil.step;
  return fmin(fmax(bend, -1 / LEAST_RADIUS), 1 / LEAST_RADIUS) / stencil.step;
}

void wall_curvature(const WallSearch *search, const NearestWall *wall, double step,
                    float curvature[AXES][AXES]) {
  Stencil stencil = {.search = search, .step = step};
  double tangents[2][AXES], diagonal[AXES];
  find_normal_plane(wall->normal, tangents);
  for (int axis = 0; axis < AXES; axis++) {
    stencil.centre[axis] = wall->foot[axis] + step * wall->normal[axis];
    diagonal[axis] = (tangents[0][axis] + tangents[1][axis]) / sqrt(2);
  }
  stencil.distance = wall_search_distance(search, stencil.centre);
  const double first = second_difference(stencil, tangents[0]);
  const double second = second_difference(stencil, tangents[1]);
  const double twist = second_difference(stencil, diagonal) - 0.5 * (first + second);
  for (int i = 0; i < AXES; i++)
    for (int j = 0; j < AXES; j++)
      curvature[i][j] =
          (float)(first * tangents[0][i] * tangents[0][j] +
                  second * tangents[1][i] * tangents[1][j] +
                  twist * (tangents[0][i] * tangents[1][j] + tangents[1][i] * tangents[0][j]));
}
