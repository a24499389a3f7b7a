#include "thin/slits.h"

#include "thin/passage.h"

// The walls of a slit are less than this many cells apart, and the cosine between their normals is
// below the second number.
static const double WIDEST = 2 * 0.999, FACING_COSINE = -0.8;

// Two walls belong to one slit if the cosine between their normals exceeds this in magnitude.
static const double SAME_SLIT_COSINE = 0.75;

// The width is followed along a face's axis if its squared cosine with the slit's normal is below
// this.
static const double ALIGNED = 0.1;

// Creeping flow loses as much at each end of a slit as in this many widths of its length: half of
// the 32 mu q / (pi g^2) of a slit in a thin wall (Roscoe 1949), over 12 mu q / g^3.
static const double END_LENGTH = 4 / (3 * M_PI);

// Fast flow loses 0.5 dynamic pressures at a sharp entrance and 1 at the exit (Idelchik 1966). The
// direction is not known in advance, so each end has the mean.
static const double END_LOSS = 0.75;

enum { STATIONS = 8 }; // at which the width is measured, in half a cell

static double cell_along(const Grid *grid, const int64_t at[AXES], const double normal[AXES]) {
  double spans[AXES];
  for (int n = 0; n < AXES; n++) {
    const GridAxis *along = &grid->axis[n];
    spans[n] = normal[n] * axis_width(along, min_int(at[n], along->cells - 1));
  }
  return sqrt(dot(spans, spans));
}

// Finds the first wall along a ray from the point. A face of the box has no solid.
static bool find_wall(const SolidSet *solid_set, const SlitFace *face, const double point[AXES],
                      const WallPlanes *near, int ray, WallPlane *wall) {
  const int axis = ray / SIDES, side = ray % SIDES;
  for (int n = 0; n < near->count; n++) {
    *wall = near->walls[n];
    if (outward(side) * (wall->point[axis] - point[axis]) > 0)
      return outward(side) * wall->normal[axis] < 0 && wall_holds_fluid(wall) &&
             solid_models_thin_parts(&solid_set->config->solids.items[wall->solid]);
  }
  if (solid_set->config->grid.axis[axis].periodic) return false;
  *wall = (WallPlane){{point[0], point[1], point[2]}, .solid = NO_SOLID};
  wall->point[axis] = (side == SIDE_LOW ? solid_set->box.lo : solid_set->box.hi)[axis];
  wall->normal[axis] = -outward(side);
  return !boundary_is_permeable(case_boundary_at(solid_set->config, axis, side, face->at));
}

static bool find_slit(const SolidSet *solid_set, const SlitFace *face, const double point[AXES],
                      const WallPlanes *near, Slit *slit) {
  const int axis = slit->axis;
  WallPlane walls[SIDES];
  for (int side = 0; side < SIDES; side++)
    if (!find_wall(solid_set, face, point, near, axis * SIDES + side, &walls[side])) return false;
  const int own = walls[SIDE_LOW].solid == NO_SOLID ? SIDE_HIGH : SIDE_LOW;
  const WallPlane *other = &walls[1 - own];
  slit->wall = walls[own];
  if (slit->wall.solid == NO_SOLID || dot(slit->wall.normal, other->normal) > FACING_COSINE)
    return false;
  const bool is_mirrored =
      other->solid == NO_SOLID &&
      !boundary_is_no_slip(case_boundary_at(solid_set->config, axis, 1 - own, face->at));
  double *normal = slit->wall.normal;
  for (int n = 0; n < AXES; n++) normal[n] -= other->normal[n];
  const double length = sqrt(dot(normal, normal));
  for (int n = 0; n < AXES; n++) normal[n] /= length;
  slit->open_width = wall_distance(&slit->wall, other->point);
  slit->width = (1 + is_mirrored) * slit->open_width;
  return slit->width > 0 &&
         slit->width < WIDEST * cell_along(&solid_set->config->grid, face->at, normal);
}

bool slits_have_wall(const Slits *slits, const WallPlane *wall) {
  for (const Slit *slit = slits->items; slit < slits->items + slits->count; slit++)
    if (fabs(dot(slit->wall.normal, wall->normal)) > SAME_SLIT_COSINE) return true;
  return false;
}

// Of the rays that cross one slit, the steepest counts.
Slits slits_around(const SolidSet *solid_set, const SlitFace *face, const double point[AXES],
                   const WallPlanes *near) {
  Slits slits = {.count = 0};
  for (int axis = 0; axis < AXES && near->count > 0; axis++) {
    Slit slit = {.axis = axis}, *place = slits.items;
    if (!find_slit(solid_set, face, point, near, &slit)) continue;
    while (place < slits.items + slits.count &&
           fabs(dot(place->wall.normal, slit.wall.normal)) <= SAME_SLIT_COSINE)
      place++;
    if (place == slits.items + slits.count)
      slits.items[slits.count++] = slit;
    else if (fabs(slit.wall.normal[axis]) > fabs(place->wall.normal[place->axis]))
      *place = slit;
  }
  return slits;
}

// max(x, 0)^order / order!
static double truncated_power(double x, int order) {
  double term = x > 0;
  for (int n = 1; n <= order; n++) term *= x / n;
  return term;
}

// Its mean over a rectangle, along whose sides x changes by `wide` and `narrow`.
static double mean_power(double middle, double wide, double narrow, int order) {
  if (wide == 0) return truncated_power(middle, order);
  const int sides = narrow > 0 ? 2 : 1;
  double sum = 0;
  for (int corner = 0; corner < 1 << sides; corner++) {
    const int one = outward(corner % 2), other = -outward(corner / 2);
    sum +=
        one * other * truncated_power(middle + 0.5 * (one * wide + other * narrow), order + sides);
  }
  return sum / (narrow > 0 ? wide * narrow : wide);
}

// A face's mean of the profile, and the fraction of it that lies in the plane slit.
typedef struct {
  double mean, open;
} Profile;

static Profile profile_of(const Grid *grid, const Slit *slit, const int64_t at[AXES], int axis) {
  double position[AXES], changes[2];
  grid_position(grid, at, axis, position);
  for (int n = 0; n < 2; n++) {
    const int across = (axis + 1 + n) % AXES;
    const double change =
        fabs(slit->wall.normal[across]) * axis_width(&grid->axis[across], at[across]);
    changes[n] = change > 1e-2 * slit->width ? change : 0;
  }
  const double wide = fmax(changes[0], changes[1]), narrow = fmin(changes[0], changes[1]);
  const double near = wall_distance(&slit->wall, position), far = near - slit->width;
  const double open = mean_power(near, wide, narrow, 0) - mean_power(far, wide, narrow, 0);
  const double mean =
      0.5 * slit->width * (mean_power(near, wide, narrow, 1) + mean_power(far, wide, narrow, 1)) -
      mean_power(near, wide, narrow, 2) + mean_power(far, wide, narrow, 2);
  return open > 1e-6 && mean > 0 ? (Profile){mean, open} : (Profile){0, 0};
}

// The slit's width at a distance along the face's axis, as a multiple of that at the face. It is
// infinite beyond the slit's end, and 1 in a dead end. Where walls touch, the gap narrows only to
// that of the finest slit.
static double relative_width(SolidSet *solid_set, const SlitFace *face, const double start[AXES],
                             const Slit *slit, double distance) {
  const double *normal = slit->wall.normal;
  const int axis = slit->axis;
  const GridAxis *along = &solid_set->config->grid.axis[axis];
  const Bounds *box = &solid_set->box;
  double point[AXES] = {start[0], start[1], start[2]};
  point[face->axis] += distance;
  const double middle = point[axis] - distance * normal[face->axis] / normal[axis];
  const double cell = cell_along(&solid_set->config->grid, face->at, normal);
  const double reach = (WIDEST + 1) * cell;
  Ray ray = ray_through(point, axis, middle - reach, middle + reach);
  ray.skips_normals = true;
  const Trace *trace = solid_set_trace(solid_set, ray);
  double ends[SIDES] = {along->periodic ? -INFINITY : box->lo[axis],
                        along->periodic ? INFINITY : box->hi[axis]};
  double nearest = 0.25 * reach, width = slit->open_width;
  for (int64_t n = trace->solid == NO_SOLID ? 0 : 1; n <= trace->crossings.count; n += 2) {
    const double from = n > 0 ? trace->crossings.items[n - 1].at : ends[SIDE_LOW];
    const double to = n < trace->crossings.count ? trace->crossings.items[n].at : ends[SIDE_HIGH];
    const double away = fmax(from - middle, middle - to);
    if (away >= nearest) continue;
    nearest = away;
    width = to - from > reach ? INFINITY : (to - from) * fabs(normal[axis]);
  }
  return fmax(width / slit->open_width, fmin(LEAST_SLIT * cell / slit->width, 1));
}

// The resistance of the slit's stretch that belongs to a face, and the number of its ends there.
typedef struct {
  double resistance; // over that of the face's own width along one control volume
  int ends;
} Stretch;

// The resistance is the integral of 1 / g^3. The last face in a slit has all up to its end.
static Stretch follow_slit(SolidSet *solid_set, const SlitFace *face, const double point[AXES],
                           const Slit *slit) {
  const Grid *grid = &solid_set->config->grid;
  const GridAxis *along = &grid->axis[face->axis];
  const double slope = slit->wall.normal[face->axis];
  if (axis_is_flat(along) || slope * slope > ALIGNED) return (Stretch){1, 0};
  const double cells = slit->width / cell_along(grid, face->at, slit->wall.normal);
  Stretch stretch = {0, 0};
  for (int side = 0; side < SIDES; side++) {
    const double step = outward(side) * axis_width(along, face->at[face->axis] - 1 + side);
    const double beyond = step + 2 * solid_set->tolerance[face->axis] * outward(side);
    const bool ends =
        step != 0 && cells * relative_width(solid_set, face, point, slit, beyond) >= WIDEST;
    for (int n = 0; n < (1 + ends) * STATIONS && step != 0; n++) {
      const double width =
          relative_width(solid_set, face, point, slit, step * (n + 0.5) / (2 * STATIONS));
      stretch.resistance += fabs(step) / (2 * STATIONS) / (width * width * width);
    }
    // The grid itself gives the loss at the end of a slit that is a cell wide.
    stretch.resistance += ends * END_LENGTH * slit->width * fmax(1 - cells * cells, 0);
    stretch.ends += ends;
  }
  stretch.resistance /= axis_gap(along, face->at[face->axis]);
  return stretch;
}

// 1 / the width of the face's cells, if a wall of the box at that side acts on the face itself.
static double box_wall_area(const SolidSet *solid_set, const SlitFace *face, int axis, int side) {
  const GridAxis *along = &solid_set->config->grid.axis[axis];
  if (along->periodic || axis == face->axis ||
      !boundary_is_no_slip(case_boundary_at(solid_set->config, axis, side, face->at)))
    return 0;
  return 1 / axis_width(along, face->at[axis]);
}

// The cut-cell form has the fluid's own velocity r / A, and no coupling to closed faces.
SlitDrag slit_drag(SolidSet *solid_set, const SlitFace *face, const double point[AXES],
                   const Slit *slit) {
  const Grid *grid = &solid_set->config->grid;
  const bool is_cut_form = case_has_variable_viscosity(solid_set->config);
  const double open = face->aperture,
               cells = slit->width / cell_along(grid, face->at, slit->wall.normal);
  Profile own = profile_of(grid, slit, face->at, face->axis);
  if (own.open == 0) own = (Profile){open * slit->width * slit->width / 12, open};
  const double velocity = own.mean / own.open, area = 2 * open / slit->width;
  const Stretch stretch = follow_slit(solid_set, face, point, slit);
  SlitDrag drag = {stretch.resistance / velocity * (is_cut_form ? open : 1 / open), area};
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    const double a_nb = grid_neighbour_coeff(grid, face->at, face->axis, axis, side);
    const double of_box = a_nb == 0 ? box_wall_area(solid_set, face, axis, side) : 0;
    const Profile other =
        profile_of(grid, slit, index_beside(face->at, axis, outward(side)).at, face->axis);
    if (!is_cut_form)
      drag.wall_coeff += a_nb * (other.mean / own.mean - 1);
    else if (other.open > 0)
      drag.wall_coeff += a_nb * (other.mean / other.open / velocity - 1);
    if (axis != slit->axis) continue;
    drag.wall_coeff -= 2 * of_box * of_box;
    drag.area -= of_box;
  }
  const double speed_ratio = fmax(own.open / open, 1) * 12 * velocity / (slit->width * slit->width);
  if (!is_cut_form)
    drag.loss_coeff = stretch.ends * 0.5 * END_LOSS * fmax(1 - cells, 0) /
                      (open * open * speed_ratio * speed_ratio *
                       axis_gap(&grid->axis[face->axis], face->at[face->axis]));
  drag.wall_coeff = fmax(drag.wall_coeff, 0);
  drag.area = is_cut_form && drag.wall_coeff > 0 ? fmax(drag.area, 0.01 * area) : 0;
  return drag;
}

SlitDrag slit_drag_in_whole_cells(const SolidSet *solid_set, const SlitFace *face, const Slit *slit,
                                  const bool is_closed[SIDES]) {
  const Grid *grid = &solid_set->config->grid;
  const GridAxis *across = &grid->axis[slit->axis];
  const bool is_cut_form = case_has_variable_viscosity(solid_set->config);
  double height = 0, position[AXES];
  for (int by = -2; by <= 2; by++) {
    const Index3 other = index_beside(face->at, slit->axis, by);
    grid_position(grid, other.at, face->axis, position);
    const double distance = wall_distance(&slit->wall, position);
    if (by == 0 || (distance > 0 && distance < slit->open_width))
      height += axis_width(across, other.at[slit->axis]) * fabs(slit->wall.normal[slit->axis]);
  }
  const double area = 2 * slit->open_width / (slit->width * height);
  SlitDrag drag = {12 * height / (slit->width * slit->width * slit->open_width), area};
  if (is_cut_form) drag.wall_coeff *= face->aperture * face->aperture;
  for (int side = 0; side < SIDES; side++) {
    const double a_nb = grid_neighbour_coeff(grid, face->at, face->axis, slit->axis, side);
    const double of_box = a_nb == 0 ? box_wall_area(solid_set, face, slit->axis, side) : 0;
    if (!is_cut_form && is_closed[side]) drag.wall_coeff -= a_nb;
    drag.wall_coeff -= 2 * of_box * of_box;
    drag.area -= of_box;
  }
  drag.wall_coeff = fmax(drag.wall_coeff, 0);
  drag.area = is_cut_form && drag.wall_coeff > 0 ? fmax(drag.area, 0.01 * area) : 0;
  return drag;
}
