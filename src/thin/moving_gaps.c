#include "thin/moving_gaps.h"

#include "grid/periodic.h"
#include "thin/passage.h"

// The widest gap, and the reach of a ray to each side, in cells.
static const double WIDEST = 2, REACH = 3;

// The grid cannot tell a throat from a contact if it is narrower than the first number of cells,
// and is wider by the second factor one cell away. The pressure's peaks are then within four cells.
static const double NARROW_THROAT = 0.1, STEEP_THROAT = 1 + 1. / 16;

// A gap is followed for so many steps, until one is shorter than this many cells.
enum { MOST_STEPS = 64 };
static const double LEAST_STEP = 0.1;

bool walls_move_alike(const Surface *one, const Surface *other) {
  if (!is_moving_wall(one) || !is_moving_wall(other))
    return is_moving_wall(one) == is_moving_wall(other);
  for (int axis = 0; axis < AXES; axis++)
    if (strcmp(formula_text(one->velocity[axis]), formula_text(other->velocity[axis])) != 0)
      return false;
  return true;
}

// A stretch of fluid between two walls, along one axis.
typedef struct {
  double cells; // its length; infinite if it has no two walls within reach
  double middle[AXES];
  double opening[AXES]; // the sum of the walls' normals
  const Surface *walls[SIDES];
} Chord;

static int64_t cell_of(const GridAxis *along, double at) {
  return axis_cell_at(along, wrapped_coordinate(along, at));
}

static double width_at(const SolidSet *solid_set, const double point[AXES], int axis) {
  const GridAxis *along = &solid_set->config->grid.axis[axis];
  return axis_width(along, cell_of(along, point[axis]));
}

// Where a ray leaves the fluid: at its crossing `n` or, if it has no such, on a face of the box.
static Crossing end_of(const SolidSet *solid_set, Ray ray, int64_t n, int side) {
  const Trace *trace = &solid_set->trace;
  if (n >= 0 && n < trace->crossings.count) return trace->crossings.items[n];
  const Grid *grid = &solid_set->config->grid;
  Crossing end = {(side == SIDE_LOW ? solid_set->box.lo : solid_set->box.hi)[ray.axis]};
  if (grid->axis[ray.axis].periodic || end.at < ray.from || end.at > ray.to)
    return (Crossing){outward(side) * (double)INFINITY};
  int64_t at[AXES];
  for (int axis = 0; axis < AXES; axis++) at[axis] = cell_of(&grid->axis[axis], ray.through[axis]);
  end.normal[ray.axis] = -outward(side);
  end.patch = case_boundary_at(solid_set->config, ray.axis, side, at);
  return end;
}

// Gives the stretch that is nearest to the point, and at most `slack` cells from it.
static Chord chord_near(SolidSet *solid_set, const double point[AXES], int axis, double slack) {
  const double width = width_at(solid_set, point, axis), at = point[axis];
  const Ray ray = ray_through(point, axis, at - REACH * width, at + REACH * width);
  const Trace *trace = solid_set_trace(solid_set, ray);
  Chord chord = {INFINITY, {point[0], point[1], point[2]}};
  double nearest = slack * width;
  for (int64_t n = trace->solid == NO_SOLID ? 0 : 1; n <= trace->crossings.count; n += 2) {
    const Crossing low = end_of(solid_set, ray, n - 1, SIDE_LOW),
                   high = end_of(solid_set, ray, n, SIDE_HIGH);
    if (fmax(low.at - at, at - high.at) > nearest) continue;
    nearest = fmax(low.at - at, at - high.at);
    chord.cells = (high.at - low.at) / width;
    if (isinf(chord.cells)) continue;
    chord.middle[axis] = 0.5 * (low.at + high.at);
    for (int k = 0; k < AXES; k++) chord.opening[k] = low.normal[k] + high.normal[k];
    chord.walls[SIDE_LOW] = patched_surface(solid_set->config, low.solid, low.patch);
    chord.walls[SIDE_HIGH] = patched_surface(solid_set->config, high.solid, high.patch);
  }
  return chord;
}

static bool is_unresolved_throat(SolidSet *solid_set, const Chord *throat, int across) {
  for (int axis = 0; axis < AXES && throat->cells < NARROW_THROAT; axis++) {
    if (axis == across || axis_is_flat(&solid_set->config->grid.axis[axis])) continue;
    double mean = 0;
    for (int side = 0; side < SIDES; side++) {
      double beside[AXES] = {throat->middle[0], throat->middle[1], throat->middle[2]};
      beside[axis] += outward(side) * width_at(solid_set, throat->middle, axis);
      mean += 0.5 * chord_near(solid_set, beside, across, 1).cells;
    }
    if (isfinite(mean) && mean > STEEP_THROAT * throat->cells) return true;
  }
  return false;
}

// Follows a gap the way that it narrows, to a contact or to its throat. A step goes at most half
// the way to the apex of the walls' tangents, and is halved after it has passed a throat.
static bool gap_closes(SolidSet *solid_set, Chord chord, int across) {
  double longest = 1;
  for (int step = 0; step < MOST_STEPS && longest > LEAST_STEP; step++) {
    const double angle = sqrt(dot(chord.opening, chord.opening));
    if (angle < 1e-6) break;
    if (chord.cells < LEAST_SLIT) return true;
    double in_cells[AXES], next[AXES];
    for (int n = 0; n < AXES; n++)
      in_cells[n] = chord.opening[n] / angle / width_at(solid_set, chord.middle, n);
    const double to_apex = chord.cells * width_at(solid_set, chord.middle, across) / angle;
    const double length = longest * fmin(1 / sqrt(dot(in_cells, in_cells)), 0.5 * to_apex);
    for (int n = 0; n < AXES; n++) next[n] = chord.middle[n] - length * chord.opening[n] / angle;
    const Chord narrower = chord_near(solid_set, next, across, 0.5);
    if (narrower.cells < chord.cells)
      chord = narrower;
    else
      longest *= 0.5;
  }
  return is_unresolved_throat(solid_set, &chord, across);
}

// The walls must face each other within 60 degrees. A slip wall is a mirror, in which the other
// wall meets its own image.
static bool is_sheared(Chord *chord) {
  const Surface **walls = chord->walls;
  if (isinf(chord->cells) || dot(chord->opening, chord->opening) > 1 ||
      walls_move_alike(walls[SIDE_LOW], walls[SIDE_HIGH]))
    return false;
  for (int side = 0; side < SIDES; side++)
    if (boundary_is_permeable(walls[side]->boundary) ||
        (walls[side]->solid && !walls[side]->solid->has_gap_model))
      return false;
  for (int side = 0; side < SIDES; side++)
    if (!surface_is_wall(walls[side])) walls[side] = walls[1 - side];
  return true;
}

// A plane gap g has the chords c along the axes, with 1 / g^2 = sum(1 / c^2).
MovingGap moving_gap_at(SolidSet *solid_set, const double point[AXES]) {
  Chord shortest = {INFINITY};
  double sum = 0, sum_of_lengths = 0;
  int across = 0;
  for (int axis = 0; axis < AXES; axis++) {
    if (axis_is_flat(&solid_set->config->grid.axis[axis])) continue;
    Chord chord = chord_near(solid_set, point, axis, 0.01);
    if (!is_sheared(&chord)) continue;
    const double length = chord.cells * width_at(solid_set, point, axis);
    sum += 1 / (chord.cells * chord.cells);
    sum_of_lengths += 1 / (length * length);
    if (chord.cells < shortest.cells) shortest = chord, across = axis;
  }
  if (sum * WIDEST * WIDEST <= 1) return (MovingGap){.fade = 1};
  MovingGap gap = {{shortest.walls[SIDE_LOW], shortest.walls[SIDE_HIGH]},
                   1 / sqrt(sum),
                   1 / sqrt(sum_of_lengths),
                   1};
  const double ratio = gap.cells / WIDEST;
  if (gap_closes(solid_set, shortest, across)) gap.fade = ratio * ratio * ratio;
  return gap;
}
