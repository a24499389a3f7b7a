#include "surface/features.h"

// The cosines between two normals: above the first, a chord will do; only below the second may
// there be a sharp edge; below the third, the surfaces may be the sides of a plate.
static const double STRAIGHT_COSINE = 0.99, SHARP_COSINE = 0.9, OPPOSED_COSINE = -0.9;

// A rim or a border is found to 2^-8 of a cube.
enum { BISECTIONS = 8 };

static double width_of(Bounds cube, int axis) { return cube.hi[axis] - cube.lo[axis]; }

// Whether the point lies in the cube, grown by `margin` times its size on each side.
static bool is_near(Bounds cube, Vertex point, double margin) {
  for (int axis = 0; axis < AXES; axis++)
    if (!(fabs(point.at[axis] - 0.5 * (cube.lo[axis] + cube.hi[axis])) <=
          (0.5 + margin) * width_of(cube, axis)))
      return false;
  return true;
}

static int main_axis(Vertex vector) {
  const int larger = fabs(vector.at[1]) > fabs(vector.at[0]);
  return fabs(vector.at[2]) > fabs(vector.at[larger]) ? 2 : larger;
}

// Returns a surface with about that normal that passes within a distance of the point, if any.
static int surface_near(SolidSet *solid_set, Vertex point, Vertex normal, double distance) {
  const int axis = main_axis(normal);
  if (normal.at[axis] == 0) return NO_INDEX;
  const double reach = distance / fabs(normal.at[axis]);
  const GridAxis *along = &solid_set->config->grid.axis[axis];
  const double at = point.at[axis], length = reach + axis_width(along, axis_cell_at(along, at));
  const Trace *trace =
      solid_set_trace(solid_set, ray_through(point.at, axis, at - length, at + length));
  const Crossing *best = NULL;
  for (int64_t n = 0; n < trace->crossings.count; n++) {
    const Crossing *crossing = &trace->crossings.items[n];
    if (fabs(crossing->at - at) <= reach && (!best || dot(crossing->normal, normal.at) > 0))
      best = crossing;
  }
  return best ? crossing_surface(solid_set, best) : NO_INDEX;
}

static bool has_surface(SolidSet *solid_set, Vertex point, Vertex normal, double distance) {
  return surface_near(solid_set, point, normal, distance) != NO_INDEX;
}

// Finds where one surface gives way to another on a chord, as at the edge of a patch.
static Vertex find_border(SolidSet *solid_set, const EdgeCrossing *one, const EdgeCrossing *other) {
  const Vertex chord = minus(other->point, one->point);
  double low = 0, high = 1;
  for (int n = 0; n < BISECTIONS; n++) {
    const double middle = 0.5 * (low + high);
    const int found =
        surface_near(solid_set, plus(one->point, middle, chord), one->normal, 0.3 * norm(chord));
    *(found == one->surface ? &low : &high) = middle;
  }
  return plus(one->point, 0.5 * (low + high), chord);
}

// The surface's trace on a face, at one crossing.
typedef struct {
  Vertex point, normal;
} Tangent;

static Tangent tangent_at(const EdgeCrossing *crossing, int axis) {
  Tangent tangent = {crossing->point, crossing->normal};
  tangent.normal.at[axis] = 0;
  tangent.normal = unit(tangent.normal);
  return tangent;
}

// Follows a plate, or a slit, from the middle of its two sides to its end in the face.
static Vertex find_rim(SolidSet *solid_set, Bounds cube, int axis, const Tangent sides[2]) {
  const Vertex normal = unit(minus(sides[0].normal, sides[1].normal));
  const Vertex start = times(0.5, plus(sides[0].point, 1, sides[1].point));
  Vertex across = {{0}};
  across.at[axis] = 1;
  const Vertex along = outer(across, normal);
  const Vertex centre = times(0.5, plus(vertex_of(cube.lo), 1, vertex_of(cube.hi)));
  const int next = (axis + 1) % AXES, last = (axis + 2) % AXES;
  const double size = norm(
      (Vertex){{along.at[next] * width_of(cube, next), along.at[last] * width_of(cube, last)}});
  const double thickness = fabs(inner(normal, minus(sides[0].point, sides[1].point)));
  const double reach = 0.5 * thickness + 0.1 * width_of(cube, main_axis(normal));
  double inside = 0, outside = copysign(1.5 * size, inner(along, minus(centre, start)));
  for (int n = 0; n < BISECTIONS; n++) {
    const double middle = 0.5 * (inside + outside);
    const Vertex point = plus(start, middle, along);
    const bool goes_on = is_near(cube, point, 0.01) && has_surface(solid_set, point, normal, reach);
    *(goes_on ? &inside : &outside) = middle;
  }
  return plus(start, inside, along);
}

// Near the point where the tangents meet, a round surface has left them by a third of that point's
// height above the chord.
static bool keeps_to_tangents(SolidSet *solid_set, const Tangent sides[2], Vertex apex) {
  const Vertex chord = unit(minus(sides[1].point, sides[0].point));
  const Vertex arms[] = {minus(apex, sides[0].point), minus(apex, sides[1].point)};
  const int longer = norm(arms[1]) > norm(arms[0]);
  const double height = norm(outer(chord, arms[0]));
  return has_surface(solid_set, plus(sides[longer].point, 0.8, arms[longer]), sides[longer].normal,
                     0.15 * height + 0.012 * norm(arms[longer]));
}

Bend bend_between(SolidSet *solid_set, Bounds cube, int axis, const EdgeCrossing *one,
                  const EdgeCrossing *other) {
  const double cosine = inner(one->normal, other->normal);
  const bool is_junction = one->surface != other->surface;
  const Vertex middle = times(0.5, plus(one->point, 1, other->point));
  if (is_junction && cosine > SHARP_COSINE)
    return (Bend){BEND_SHARP, find_border(solid_set, one, other)};
  if (cosine > STRAIGHT_COSINE) return (Bend){BEND_NONE, middle};
  const Tangent sides[] = {tangent_at(one, axis), tangent_at(other, axis)};
  const Vertex chord = minus(other->point, one->point);
  const Vertex along = outer(unit(outer(sides[0].normal, sides[1].normal)), sides[0].normal);
  const double slope = inner(along, sides[1].normal);
  const Vertex apex =
      plus(one->point, slope > 0 ? inner(chord, sides[1].normal) / slope : 0, along);
  const double share = inner(minus(apex, one->point), chord) / inner(chord, chord);
  const bool has_apex = slope > 0 && is_near(cube, apex, 0.5);
  const bool may_be_sharp = cosine <= SHARP_COSINE;
  if (has_apex && may_be_sharp && (is_junction || keeps_to_tangents(solid_set, sides, apex)))
    return (Bend){BEND_SHARP, apex};
  if (inner(sides[0].normal, sides[1].normal) < OPPOSED_COSINE)
    return (Bend){BEND_SHARP, find_rim(solid_set, cube, axis, sides)};
  if (!has_apex || !(share > 0 && share < 1))
    return (Bend){may_be_sharp ? BEND_SHARP : BEND_NONE, middle};
  // A circular arc reaches this fraction of the way from the chord to the apex.
  const double half_cosine = sqrt(0.5 + 0.5 * inner(sides[0].normal, sides[1].normal));
  return (Bend){BEND_SMOOTH, plus(middle, half_cosine / (1 + half_cosine), minus(apex, middle))};
}

// Minimises the squared distances from the tangent planes (Ju et al. 2002). The point stays where
// it is along any direction in which they hardly differ.
static Vertex nearest_to_planes(Vertex point, const EdgeCrossing *crossings, int count) {
  const double stiffness = 0.05;
  for (int pass = 0; pass < 4; pass++) {
    SmallSystem system = {AXES, .matrix = {{stiffness}, {0, stiffness}, {0, 0, stiffness}}};
    for (const EdgeCrossing *crossing = crossings; crossing < crossings + count; crossing++)
      system_add_row(&system, crossing->normal.at,
                     inner(crossing->normal, minus(crossing->point, point)), 1);
    Vertex step;
    system_solve(system, step.at);
    point = plus(point, 1, step);
  }
  return point;
}

// A paraboloid rises above the mean of a ring of its points by half of their tangents' mean height.
static Vertex middle_of_cap(const EdgeCrossing *crossings, int count) {
  Vertex mean = {{0}}, normal = {{0}};
  for (int n = 0; n < count; n++) {
    mean = plus(mean, 1. / count, crossings[n].point);
    normal = plus(normal, 1, crossings[n].normal);
  }
  double height = 0;
  for (int n = 0; n < count; n++)
    height += inner(crossings[n].normal, minus(crossings[n].point, mean)) / count;
  return plus(mean, 0.5 * height, unit(normal));
}

Vertex middle_of_loop(Bounds cube, const EdgeCrossing *crossings, const Bend *bends, int count) {
  Vertex sum = {{0}};
  int sharp = 0;
  for (int n = 0; n < count; n++) {
    if (bends[n].kind != BEND_SHARP) continue;
    sum = plus(sum, 1, bends[n].point);
    sharp++;
  }
  if (sharp == 0) return middle_of_cap(crossings, count);
  const Vertex mean = times(1. / sharp, sum), corner = nearest_to_planes(mean, crossings, count);
  return sharp > 2 && is_near(cube, corner, 0.5) ? corner : mean;
}
