#include "geometry/wall_coefficient.h"

static double cubed_ramp(double x) { return x > 0 ? x * x * x : 0; }

// The mean of max(d, 0) over a rectangle. The linear function d is `middle` at the centre, and
// changes by `wide` and `narrow` along the two sides.
static double mean_ramp(double middle, double wide, double narrow) {
  const double sum = 0.5 * (wide + narrow), difference = 0.5 * (wide - narrow);
  if (fabs(middle) >= sum) return fmax(middle, 0);
  if (narrow < 1e-4 * wide) return 0.5 * (middle + sum) * (middle + sum) / (wide + narrow);
  return (cubed_ramp(middle + sum) - cubed_ramp(middle + difference) -
          cubed_ramp(middle - difference)) /
         (6 * wide * narrow);
}

// The change of the wall distance across a cell, along one axis.
static double distance_change(const Grid *grid, const WallPlane *wall, const int64_t at[AXES],
                              int axis) {
  return fabs(wall->normal[axis]) * axis_width(&grid->axis[axis], at[axis]);
}

// The wall distance of a face's centre, and the larger and smaller of its changes along the edges.
typedef struct {
  double centre, larger, smaller;
} FaceDistance;

static FaceDistance face_distance(const Grid *grid, const WallPlane *wall, const int64_t at[AXES],
                                  int staggered) {
  double position[AXES];
  grid_position(grid, at, staggered, position);
  const double one = distance_change(grid, wall, at, (staggered + 1) % AXES);
  const double other = distance_change(grid, wall, at, (staggered + 2) % AXES);
  return (FaceDistance){wall_distance(wall, position), fmax(one, other), fmin(one, other)};
}

// With `sign` 1, the ramp: a face's mean of max(d, 0). With -1, the depth: its mean of max(-d, 0).
static double ramp_of(const Grid *grid, const WallPlane *wall, const int64_t at[AXES],
                      int staggered, double sign) {
  const FaceDistance face = face_distance(grid, wall, at, staggered);
  return mean_ramp(sign * face.centre, face.larger, face.smaller);
}

double wall_covered_coeff(const CutCells *cut_cells, const WallFace *face, int axis, int side) {
  const double covered = 1 - cut_cells_wetted_beside(cut_cells, face->at, face->axis, axis, side);
  if (covered == 0 ||
      !boundary_is_no_slip(case_boundary_at(cut_cells->config, axis, side, face->at)))
    return 0;
  const double width = axis_width(&cut_cells->config->grid.axis[axis], face->at[axis]);
  return 2 * covered / (width * width);
}

// The term of the ramp's Laplacian from a face of the box that a solid covers. The ramp is zero
// there, and the distance does not continue linearly.
static double at_covered_face(const CutCells *cut_cells, const WallFace *face,
                              const WallPlane *wall, int axis, int side) {
  const Grid *grid = &cut_cells->config->grid;
  const double covered = 1 - cut_cells_wetted_beside(cut_cells, face->at, face->axis, axis, side);
  if (covered == 0) return 0;
  const double gap = axis_gap(&grid->axis[axis], face->at[axis] + 1 - side);
  return -covered * grid_neighbour_coeff(grid, face->at, face->axis, axis, 1 - side) *
             outward(side) * wall->normal[axis] * gap -
         wall_covered_coeff(cut_cells, face, axis, side) *
             ramp_of(grid, wall, face->at, face->axis, 1);
}

// ramp = d + depth, and lap(d) = 0, so lap(ramp) = lap(depth). An axis along which the true faces
// are all open is left out: the tangent plane is not where the wall is.
static double laplacian_of_ramp(const CutCells *cut_cells, const WallFace *face,
                                const WallPlane *wall) {
  const Grid *grid = &cut_cells->config->grid;
  const double own = ramp_of(grid, wall, face->at, face->axis, -1);
  double sum = 0;
  for (int axis = 0; axis < AXES; axis++) {
    bool is_open = face->aperture == 1;
    double along = 0;
    for (int side = 0; side < SIDES; side++) {
      const Index3 other = index_beside(face->at, axis, outward(side));
      const double a_nb = grid_neighbour_coeff(grid, face->at, face->axis, axis, side);
      if (a_nb == 0) {
        along += at_covered_face(cut_cells, face, wall, axis, side);
        continue;
      }
      is_open &= cut_cells_aperture(cut_cells, other.at, face->axis) == 1;
      along += a_nb * (ramp_of(grid, wall, other.at, face->axis, -1) - own);
    }
    if (!is_open) sum += along;
  }
  return fmax(sum, 0);
}

// A lower bound on the ramp from the true aperture, for an open face that the tangent plane would
// put inside the solid.
static double least_ramp(const Grid *grid, const WallFace *face, const WallPlane *wall) {
  double least = 0;
  for (int axis = 0; axis < AXES; axis++)
    least += distance_change(grid, wall, face->at, axis) * face->aperture *
             (axis == face->axis ? 0.005 : 0.25 * face->aperture);
  return least;
}

double wall_coefficient(const CutCells *cut_cells, const WallFace *face, const WallPlane *wall) {
  const Grid *grid = &cut_cells->config->grid;
  const double ramp =
      fmax(ramp_of(grid, wall, face->at, face->axis, 1), least_ramp(grid, face, wall));
  return ramp > 0 ? laplacian_of_ramp(cut_cells, face, wall) / ramp : 0;
}

// The fraction of the rectangle of mean_ramp in which d is positive.
static double positive_fraction(double middle, double wide, double narrow) {
  const double sum = 0.5 * (wide + narrow), difference = 0.5 * (wide - narrow);
  if (fabs(middle) >= sum) return middle > 0;
  if (narrow < 1e-4 * wide) return (middle + sum) / (wide + narrow);
  const double corners[] = {middle + sum, fmax(middle + difference, 0),
                            fmax(middle - difference, 0)};
  return (corners[0] * corners[0] - corners[1] * corners[1] - corners[2] * corners[2]) /
         (2 * wide * narrow);
}

// The mean wall distance of a face's open part, with the face moved by `shift` towards the fluid.
// It is 0 if the plane closes the face.
static double open_distance(const Grid *grid, const WallPlane *wall, const int64_t at[AXES],
                            int staggered, double shift) {
  const FaceDistance face = face_distance(grid, wall, at, staggered);
  const double middle = face.centre + shift;
  const double open = positive_fraction(middle, face.larger, face.smaller);
  return open > 1e-6 ? mean_ramp(middle, face.larger, face.smaller) / open : 0;
}

// One neighbour's term in the Laplacian of d. Beyond the box, the plane decides whether a neighbour
// would be open, since a wall that leaves the box has no more area for that.
static double contact_term(const CutCells *cut_cells, const WallFace *face, const WallPlane *wall,
                           int axis, int side, double own) {
  const Grid *grid = &cut_cells->config->grid;
  const double a_nb = grid_neighbour_coeff(grid, face->at, face->axis, axis, side);
  const Index3 other = index_beside(face->at, axis, outward(side));
  if (a_nb > 0)
    return cut_cells_aperture(cut_cells, other.at, face->axis) > 0
               ? a_nb * (open_distance(grid, wall, other.at, face->axis, 0) - own)
               : 0;
  const double gap = axis == face->axis ? axis_width(&grid->axis[axis], face->at[axis] - side)
                                        : axis_gap(&grid->axis[axis], face->at[axis] + 1 - side);
  const double beyond =
      open_distance(grid, wall, face->at, face->axis, outward(side) * wall->normal[axis] * gap);
  return beyond > 0
             ? grid_neighbour_coeff(grid, face->at, face->axis, axis, 1 - side) * (beyond - own)
             : 0;
}

// Whether the face and its neighbours along an axis are all fully open, so that no wall is there.
static bool is_open_along(const CutCells *cut_cells, const WallFace *face, int axis) {
  bool is_open = face->aperture == 1;
  for (int side = 0; side < SIDES; side++)
    is_open &= grid_neighbour_coeff(&cut_cells->config->grid, face->at, face->axis, axis, side) > 0
                   ? cut_cells_aperture(cut_cells, index_beside(face->at, axis, outward(side)).at,
                                        face->axis) == 1
                   : cut_cells_wetted_beside(cut_cells, face->at, face->axis, axis, side) == 1;
  return is_open;
}

WallContact wall_contact(const CutCells *cut_cells, const WallFace *face, const WallPlane *wall) {
  const Grid *grid = &cut_cells->config->grid;
  const double own = open_distance(grid, wall, face->at, face->axis, 0);
  double area = 0;
  for (int axis = 0; axis < AXES; axis++)
    for (int side = 0; side < SIDES && !is_open_along(cut_cells, face, axis); side++)
      area += contact_term(cut_cells, face, wall, axis, side, own);
  return (WallContact){fmax(area, 0), fmax(own, least_ramp(grid, face, wall) / face->aperture)};
}

static double aperture_beside(const CutCells *cut_cells, const WallFace *face, int axis, int side) {
  if (grid_neighbour_coeff(&cut_cells->config->grid, face->at, face->axis, axis, side) == 0)
    return 1;
  return cut_cells_aperture(cut_cells, index_beside(face->at, axis, outward(side)).at, face->axis);
}

bool wall_is_stepped(const CutCells *cut_cells, const WallFace *face) {
  const Case *config = cut_cells->config;
  bool is_stepped =
      face->aperture == 1 && case_has_variable_viscosity(config) && case_image(config);
  for (int n = 0; n < AXES * SIDES && is_stepped; n++) {
    const double aperture = aperture_beside(cut_cells, face, n / SIDES, n % SIDES);
    is_stepped = aperture == 0 || aperture == 1;
  }
  return is_stepped;
}

double wall_add_steps(const CutCells *cut_cells, WallFace *face) {
  const Grid *grid = &cut_cells->config->grid;
  double sum = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    if (aperture_beside(cut_cells, face, axis, side) > 0) continue;
    sum += grid_neighbour_coeff(grid, face->at, face->axis, axis, side);
    face->area +=
        1 / (axis == face->axis ? axis_gap : axis_width)(&grid->axis[axis], face->at[axis]);
  }
  return sum;
}
