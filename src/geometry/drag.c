#include "geometry/drag.h"

#include "geometry/share.h"

// Two walls are the same smooth one if the product of their normals is above this.
static const double ALIKE = 0.75;

static double cubed_ramp(double x) { return x > 0 ? x * x * x : 0; }

// The mean of max(d, 0) where d runs linearly over a rectangle, by `wide` and `narrow` along its
// sides.
static double mean_ramp(double middle, double wide, double narrow) {
  const double sum = 0.5 * (wide + narrow), difference = 0.5 * (wide - narrow);
  if (fabs(middle) >= sum) return fmax(middle, 0);
  if (narrow < 1e-4 * wide) return 0.5 * (middle + sum) * (middle + sum) / (wide + narrow);
  return (cubed_ramp(middle + sum) - cubed_ramp(middle + difference) -
          cubed_ramp(middle - difference)) /
         (6 * wide * narrow);
}

// How much the distance from a wall changes across a cell along one axis.
static double rise(const Grid *grid, const Wall *wall, const int64_t at[AXES], int axis) {
  return fabs(wall->normal[axis]) * axis_width(&grid->axis[axis], at[axis]);
}

// With `sign` 1, the ramp of a face; with -1, the same for the depth in the solid.
static double ramp_of(const Grid *grid, const Wall *wall, const int64_t at[AXES], int staggered,
                      double sign) {
  double position[AXES];
  grid_position(grid, at, staggered, position);
  const double one = rise(grid, wall, at, (staggered + 1) % AXES);
  const double other = rise(grid, wall, at, (staggered + 2) % AXES);
  return mean_ramp(sign * wall_distance(wall, position), fmax(one, other), fmin(one, other));
}

// The Laplacian's weight for a neighbour within the box, or else 0.
static double link_to(const Grid *grid, const CutFace *face, int axis, int side) {
  const GridAxis *along = &grid->axis[axis];
  const int64_t index = face->at[axis], other = index + outward(side);
  if (axis_is_flat(along)) return 0;
  if (!along->periodic && (other < 0 || other >= along->cells + (axis == face->axis))) return 0;
  if (axis == face->axis) return 1 / (axis_width(along, index - 1 + side) * axis_gap(along, index));
  return 1 / (axis_gap(along, index + side) * axis_width(along, index));
}

double drag_dry_link(const Survey *survey, const CutFace *face, int axis, int side) {
  const double dry = 1 - survey_wetted_beside(survey, face->at, face->axis, axis, side);
  if (dry == 0 || !boundary_drags(case_boundary_at(survey->spec, axis, side, face->at))) return 0;
  const double width = axis_width(&survey->spec->grid.axis[axis], face->at[axis]);
  return 2 * dry / (width * width);
}

// Where a solid covers a face of the box, the ramp is zero on it, and the distance is cut off.
static double at_covered_face(const Survey *survey, const CutFace *face, const Wall *wall, int axis,
                              int side) {
  const Grid *grid = &survey->spec->grid;
  const double dry = 1 - survey_wetted_beside(survey, face->at, face->axis, axis, side);
  if (dry == 0) return 0;
  const double gap = axis_gap(&grid->axis[axis], face->at[axis] + 1 - side);
  return -dry * link_to(grid, face, axis, 1 - side) * outward(side) * wall->normal[axis] * gap -
         drag_dry_link(survey, face, axis, side) * ramp_of(grid, wall, face->at, face->axis, 1);
}

// The ramp is the distance, whose Laplacian is zero, plus the depth. Along an axis where the true
// faces are all open, the plane is not where the wall is.
static double laplacian_of_ramp(const Survey *survey, const CutFace *face, const Wall *wall) {
  const Grid *grid = &survey->spec->grid;
  const double own = ramp_of(grid, wall, face->at, face->axis, -1);
  double sum = 0;
  for (int axis = 0; axis < AXES; axis++) {
    bool is_open = face->aperture == 1;
    double along = 0;
    for (int side = 0; side < SIDES; side++) {
      const Place other = place_beside(face->at, axis, outward(side));
      const double link = link_to(grid, face, axis, side);
      if (link == 0) {
        along += at_covered_face(survey, face, wall, axis, side);
        continue;
      }
      is_open &= survey_aperture(survey, other.at, face->axis) == 1;
      along += link * (ramp_of(grid, wall, other.at, face->axis, -1) - own);
    }
    if (!is_open) sum += along;
  }
  return fmax(sum, 0);
}

// The least ramp that the true aperture allows, where the plane says that there is none.
static double least_ramp(const Grid *grid, const CutFace *face, const Wall *wall) {
  double least = 0;
  for (int axis = 0; axis < AXES; axis++)
    least += rise(grid, wall, face->at, axis) * face->aperture *
             (axis == face->axis ? 0.005 : 0.25 * face->aperture);
  return least;
}

// A point of the face that is in the fluid.
static void find_viewpoint(Scene *scene, const CutFace *face, double point[AXES]) {
  grid_position(&scene->spec->grid, face->at, face->axis, point);
  if (face->aperture == 1) return;
  const double offset = 2 * scene->tolerance[face->axis];
  const Share above = share_of(scene, face->at, face->axis, offset);
  const Share share =
      above.fluid < face->aperture + 1e-3 ? above : share_of(scene, face->at, face->axis, -offset);
  const double middle = point[face->axis];
  memcpy(point, scene_solid_at(scene, share.centroid) == NO_SOLID ? share.centroid : share.inside,
         sizeof share.inside);
  point[face->axis] = middle;
}

// In a corner or a narrow gap, the drags of the walls add up.
static double drag_seen_from(Survey *survey, CutFace *face, const double point[AXES]) {
  const Grid *grid = &survey->spec->grid;
  const Walls near = scene_walls_near(&survey->scene, point);
  double drag = 0;
  for (const Wall *wall = near.walls; wall < near.walls + near.count; wall++) {
    bool is_new = true;
    for (const Wall *nearer = near.walls; nearer < wall; nearer++)
      is_new &= dot(wall->normal, nearer->normal) < ALIKE;
    const double ramp =
        fmax(ramp_of(grid, wall, face->at, face->axis, 1), least_ramp(grid, face, wall));
    if (is_new && ramp > 0) drag += laplacian_of_ramp(survey, face, wall) / ramp;
  }
  if (near.count > 0) face->solid = near.walls[0].solid;
  return drag;
}

// A line of sight may run along the side of a box, whose top then drags half of the face's volume.
// So it is the mean from two points that lie a hair apart.
void drag_find(Survey *survey, CutFace *face) {
  double middle[AXES], sum = 0;
  find_viewpoint(&survey->scene, face, middle);
  for (int side = 0; side < SIDES; side++) {
    double point[AXES];
    for (int axis = 0; axis < AXES; axis++)
      point[axis] = middle[axis] + outward(side) * 2 * survey->scene.tolerance[axis];
    sum += drag_seen_from(survey, face, point);
  }
  face->drag = (float)(0.5 * sum); // as the solvers keep it
}
