// The fluid's length along a ray is exact. It is integrated over the other axes by two-point
// Gauss-Legendre quadrature, piecewise between the points where a surface crosses an edge.
#include "shapes/fractions.h"

enum { MAX_BREAKS = 16 };

static const double GAUSS_POINT = 0.21132486540518713; // (1 - 1 / sqrt(3)) / 2

typedef struct Integral {
  SolidSet *solid_set;
  void (*add_line)(struct Integral *, double weight);
  int solid;             // whose wall area is measured
  PartWalls *parts;      // or NULL; it gets that area by parts
  const Boundary *patch; // on which those parts count
  Bounds bounds;
  int axes[AXES], count; // the axes of integration; rays run along the first
  double point[AXES];
  double first_moment[AXES], best_weight;
  Fraction fraction;
} Integral;

// Rays need normals until one has shown that a surface is slanted.
static const Trace *trace_along(Integral *integral, const double point[AXES], int axis) {
  Ray ray = ray_through(point, axis, integral->bounds.lo[axis], integral->bounds.hi[axis]);
  ray.skips_normals = integral->fraction.is_slanted;
  const Trace *trace = solid_set_trace(integral->solid_set, ray);
  for (int64_t n = 0; n < trace->crossings.count; n++) {
    if (integral->fraction.solid != trace->crossings.items[n].solid)
      integral->fraction.other_solid = integral->fraction.solid;
    integral->fraction.solid = trace->crossings.items[n].solid;
    integral->fraction.is_slanted |= fabs(trace->crossings.items[n].normal[axis]) < 1 - 1e-6;
  }
  return trace;
}

static void add_fluid(Integral *integral, double weight) {
  integral->fraction.fluid += weight;
  for (int n = 0; n < AXES; n++) integral->first_moment[n] += weight * integral->point[n];
  if (weight <= integral->best_weight) return;
  integral->best_weight = weight;
  memcpy(integral->fraction.inside, integral->point, sizeof integral->point);
}

static void add_fluid_length(Integral *integral, double weight) {
  const int axis = integral->axes[0];
  const double lo = integral->bounds.lo[axis], hi = integral->bounds.hi[axis];
  const Trace *trace = trace_along(integral, integral->point, axis);
  for (int64_t n = trace->solid == NO_SOLID ? 0 : 1; n <= trace->crossings.count; n += 2) {
    const double from = n > 0 ? trace->crossings.items[n - 1].at : lo;
    const double to = n < trace->crossings.count ? trace->crossings.items[n].at : hi;
    integral->point[axis] = 0.5 * (from + to);
    add_fluid(integral, weight * (to - from) / (hi - lo));
  }
}

// Lists in rising order the two ends of axis number `depth`, and the points where a surface crosses
// the edges along it. The integrand has its kinks there.
static int find_breaks(Integral *integral, int depth, double breaks[MAX_BREAKS]) {
  const int axis = integral->axes[depth];
  int count = 2;
  breaks[0] = integral->bounds.lo[axis];
  breaks[1] = integral->bounds.hi[axis];
  for (int edge = 0; edge < 1 << depth; edge++) {
    double point[AXES];
    memcpy(point, integral->point, sizeof point);
    for (int n = 0; n < depth; n++) {
      const int other = integral->axes[n], side = edge >> n & 1;
      point[other] = (side == SIDE_LOW ? integral->bounds.lo : integral->bounds.hi)[other] -
                     outward(side) * integral->solid_set->tolerance[other];
    }
    const Trace *trace = trace_along(integral, point, axis);
    for (int64_t n = 0; n < trace->crossings.count && count < MAX_BREAKS; n++) {
      int place = count++;
      for (; place > 0 && breaks[place - 1] > trace->crossings.items[n].at; place--)
        breaks[place] = breaks[place - 1];
      breaks[place] = trace->crossings.items[n].at;
    }
  }
  return count;
}

static void integrate(Integral *integral, int depth, double weight,
                      void (*add_section)(Integral *, double)) {
  const int axis = integral->axes[depth];
  double breaks[MAX_BREAKS];
  const int count = find_breaks(integral, depth, breaks);
  for (int n = 0; n < 2 * (count - 1); n++) {
    const double from = breaks[n / 2], length = breaks[n / 2 + 1] - from;
    integral->point[axis] = from + length * (n % 2 ? 1 - GAUSS_POINT : GAUSS_POINT);
    if (length > 0) add_section(integral, weight * 0.5 * length / (breaks[count - 1] - breaks[0]));
  }
}

static void add_plane(Integral *integral, double weight) {
  integrate(integral, 1, weight, integral->add_line);
}

static void integrate_over_axes(Integral *integral) {
  if (integral->count == 0)
    integral->fraction.fluid = solid_set_solid_at(integral->solid_set, integral->point) == NO_SOLID;
  if (integral->count == 1) integral->add_line(integral, 1);
  if (integral->count == 2) add_plane(integral, 1);
  if (integral->count == 3) integrate(integral, 2, 1, add_plane);
}

static void add_to_part(PartWalls *walls, const Crossing *crossing, int axis, double weight) {
  int n = 0;
  while (n < walls->count && walls->items[n].part != crossing->part) n++;
  if (n == COUNT_OF(walls->items) || !(weight > 0)) return;
  if (n == walls->count) walls->items[walls->count++] = (PartWall){.part = crossing->part};
  walls->items[n].vector[axis] += crossing->enters ? weight : -weight;
  walls->items[n].projected[axis] += weight;
}

// Adds the signed count of the ray's wall crossings, whose integral is the projected wall area. A
// wall on a face of the cell counts if the fluid is on the cell's side.
static void add_wall_crossings(Integral *integral, double weight) {
  const int axis = integral->axes[0];
  const double slack = integral->solid_set->tolerance[axis], lo = integral->bounds.lo[axis],
               hi = integral->bounds.hi[axis];
  const Trace *trace = solid_set_trace(integral->solid_set,
                                       ray_through(integral->point, axis, lo - slack, hi + slack));
  for (int64_t n = 0; n < trace->crossings.count; n++) {
    const Crossing *crossing = &trace->crossings.items[n];
    if (crossing->solid != integral->solid ||
        !(crossing->enters ? crossing->at > lo + slack : crossing->at < hi - slack))
      continue;
    integral->fraction.fluid += crossing->enters ? weight : -weight;
    if (integral->parts && crossing->patch == integral->patch)
      add_to_part(integral->parts, crossing, axis, weight);
  }
}

// Integrates over the cell or face that is centred on integral->point. Rays run along `first`, or
// along the next axis if that one is flat or normal to the face.
static void integrate_all(Integral *integral, const int64_t at[AXES], int staggered, int first) {
  for (int n = 0; n < AXES; n++) {
    const int axis = (first + n) % AXES;
    const GridAxis *along = &integral->solid_set->config->grid.axis[axis];
    if (axis == staggered || axis_is_flat(along)) continue;
    integral->bounds.lo[axis] = axis_node(along, at[axis]);
    integral->bounds.hi[axis] = axis_node(along, at[axis] + 1);
    integral->axes[integral->count++] = axis;
  }
  integrate_over_axes(integral);
}

double fraction_within(SolidSet *solid_set, Bounds bounds) {
  Integral integral = {.solid_set = solid_set, .add_line = add_fluid_length, .bounds = bounds};
  for (int axis = 0; axis < AXES; axis++) {
    integral.point[axis] = 0.5 * (bounds.lo[axis] + bounds.hi[axis]);
    if (!axis_is_flat(&solid_set->config->grid.axis[axis])) integral.axes[integral.count++] = axis;
  }
  integrate_over_axes(&integral);
  return integral.fraction.fluid;
}

void wall_area_vector(SolidSet *solid_set, const int64_t at[AXES], int solid, double vector[AXES]) {
  const Grid *grid = &solid_set->config->grid;
  for (int axis = 0; axis < AXES; axis++) {
    Integral integral = {.solid_set = solid_set, .add_line = add_wall_crossings, .solid = solid};
    grid_position(grid, at, NO_AXIS, integral.point);
    if (!axis_is_flat(&grid->axis[axis])) integrate_all(&integral, at, NO_AXIS, axis);
    vector[axis] = integral.fraction.fluid * grid_face_area(grid, at, axis);
  }
}

PartWalls part_walls_of(SolidSet *solid_set, const int64_t at[AXES], int solid,
                        const Boundary *patch) {
  const Grid *grid = &solid_set->config->grid;
  PartWalls walls = {.count = 0};
  for (int axis = 0; axis < AXES; axis++) {
    Integral integral = {.solid_set = solid_set,
                         .add_line = add_wall_crossings,
                         .solid = solid,
                         .parts = &walls,
                         .patch = patch};
    grid_position(grid, at, NO_AXIS, integral.point);
    if (!axis_is_flat(&grid->axis[axis])) integrate_all(&integral, at, NO_AXIS, axis);
    for (PartWall *wall = walls.items; wall < walls.items + walls.count; wall++) {
      wall->vector[axis] *= grid_face_area(grid, at, axis);
      wall->projected[axis] *= grid_face_area(grid, at, axis);
    }
  }
  return walls;
}

Fraction fraction_of(SolidSet *solid_set, const int64_t at[AXES], int staggered, double offset) {
  Integral integral = {.solid_set = solid_set,
                       .add_line = add_fluid_length,
                       .fraction = {.solid = NO_SOLID, .other_solid = NO_SOLID}};
  double middle[AXES];
  grid_position(&solid_set->config->grid, at, staggered, middle);
  if (staggered != NO_AXIS) middle[staggered] += offset;
  memcpy(integral.point, middle, sizeof middle);
  memcpy(integral.fraction.inside, middle, sizeof middle);
  integrate_all(&integral, at, staggered, 0);
  Fraction fraction = integral.fraction;
  for (int axis = 0; axis < AXES; axis++)
    fraction.centroid[axis] =
        integral.best_weight > 0 ? integral.first_moment[axis] / fraction.fluid : middle[axis];
  return fraction;
}

double positive_moment(double middle, const double rises[AXES], int order) {
  double sum = 0;
  for (int corner = 0; corner < CORNERS; corner++) {
    double value = middle, term = 1;
    for (int axis = 0; axis < AXES; axis++) {
      const int sign = corner >> axis & 1 ? 1 : -1;
      value += 0.5 * sign * rises[axis];
      term *= sign;
    }
    for (int n = 1; n <= order; n++) term *= fmax(value, 0) / n;
    sum += term;
  }
  return sum / (rises[0] * rises[1] * rises[2]);
}
