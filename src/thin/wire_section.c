#include "thin/wire_section.h"

#include "grid/periodic.h"

// A wire is thinner than this many cells. The immersed boundary represents thicker ones.
static const double THICKEST = 1.3;

// A pin that conducts needs more cells for its section and its area.
static const double THICKEST_CONDUCTOR = 1.8;

// Its section is sought within this many cells of its centre.
static const double WIDEST_SECTION = 2.5;

// A plane has no share in a wire whose squared cosine with the plane's normal is below this. The
// section would be a long ellipse.
static const double LEAST_SQUARED_COSINE = 0.2;

// A wire goes on for at least this many diameters. Anything shorter is a grain.
static const double LEAST_LENGTH = 1.5;

// A pin's radius changes along it with less than this slope, which is 7 degrees. A corner or a
// cone's tip is thin on any grid, but its share of the heat vanishes.
static const double MOST_TAPER = 0.125;

enum { FAN_RAYS = 24, MOST_POINTS = 2 * 2 * SIDES * FAN_RAYS };

typedef struct {
  SolidSet *solid_set;
  int across[2]; // the axes in the plane
  double centre[AXES];
  double half_side;                 // of a square around the section that lies in the fluid
  double points[MOST_POINTS][AXES]; // on the section's rim
  int count;
  double moments[AXES][AXES]; // the sum of n n^T over the rim's normals
  int mirror;                 // as in Wire
  int solid, part;
} Section;

static double width_at(const SolidSet *solid_set, const double point[AXES], int axis) {
  const GridAxis *along = &solid_set->config->grid.axis[axis];
  return axis_width(along, axis_cell_at(along, wrapped_coordinate(along, point[axis])));
}

static bool is_beyond_box(const SolidSet *solid_set, int axis, double at) {
  return !solid_set->config->grid.axis[axis].periodic &&
         (at <= solid_set->box.lo[axis] || at >= solid_set->box.hi[axis]);
}

// The end of a stretch of solid. It is infinite if the solid goes on beyond the ray inside the box.
static double end_of_solid(const SolidSet *solid_set, const Trace *trace, int64_t n, Ray ray) {
  if (n >= 0 && n < trace->crossings.count) return trace->crossings.items[n].at;
  if (!is_beyond_box(solid_set, ray.axis, n < 0 ? ray.from : ray.to))
    return n < 0 ? -INFINITY : INFINITY;
  return (n < 0 ? solid_set->box.lo : solid_set->box.hi)[ray.axis];
}

double wire_centre_on_chord(SolidSet *solid_set, double point[AXES], int axis) {
  const double reach = WIDEST_SECTION * width_at(solid_set, point, axis), at = point[axis];
  const double slack = solid_set->tolerance[axis];
  Ray ray = ray_through(point, axis, at - reach, at + reach);
  ray.skips_normals = true;
  const Trace *trace = solid_set_trace(solid_set, ray);
  for (int64_t n = trace->solid == NO_SOLID ? 0 : -1; n < trace->crossings.count; n += 2) {
    const double from = end_of_solid(solid_set, trace, n, ray);
    const double to = end_of_solid(solid_set, trace, n + 1, ray);
    if (from > at + slack || to < at - slack || to - from > reach || to - from < slack) continue;
    point[axis] = 0.5 * (from + to);
    return to - from;
  }
  return 0;
}

// Casts a ray across the square, at an offset from its centre along `across[which]`.
static const Trace *trace_across(const Section *section, int which, double offset) {
  const int axis = section->across[1 - which];
  Ray ray = ray_through(section->centre, axis, section->centre[axis] - section->half_side,
                        section->centre[axis] + section->half_side);
  ray.through[section->across[which]] += offset;
  return solid_set_trace(section->solid_set, ray);
}

static bool meets_solid(const Trace *trace) {
  return trace->solid != NO_SOLID || trace->crossings.count > 0;
}

static bool is_symmetry_plane(const Section *section, int axis, int side) {
  const Case *config = section->solid_set->config;
  int64_t at[AXES];
  for (int n = 0; n < AXES; n++) at[n] = axis_cell_at(&config->grid.axis[n], section->centre[n]);
  return is_beyond_box(section->solid_set, axis,
                       section->centre[axis] + outward(side) * section->half_side) &&
         boundary_is_free_slip(case_boundary_at(config, axis, side, at));
}

// Returns whether the square's sides are in the fluid. A plane of symmetry may cut the section, and
// `mirror` is then that side of the square.
static bool is_island(const Section *section, int *mirror) {
  *mirror = -1;
  for (int n = 0; n < 2 * SIDES; n++) {
    if (!meets_solid(trace_across(section, n / SIDES, outward(n % SIDES) * section->half_side)))
      continue;
    if (*mirror >= 0 || !is_symmetry_plane(section, section->across[n / SIDES], n % SIDES))
      return false;
    *mirror = n;
  }
  return true;
}

static void trace_rim(Section *section) {
  for (int n = 0; n < 2 * FAN_RAYS; n++) {
    const int which = n / FAN_RAYS, step = n % FAN_RAYS - FAN_RAYS / 2;
    const double offset = 2 * section->half_side * step / FAN_RAYS;
    if (is_beyond_box(section->solid_set, section->across[which],
                      section->centre[section->across[which]] + offset))
      continue;
    const Trace *trace = trace_across(section, which, offset);
    for (int side = 0; side < SIDES && side < trace->crossings.count; side++) {
      const Crossing *crossing = &trace->crossings.items[side * (trace->crossings.count - 1)];
      double *point = section->points[section->count++];
      memcpy(point, section->centre, sizeof section->centre);
      point[section->across[which]] += offset;
      point[section->across[1 - which]] = crossing->at;
      for (int k = 0; k < AXES * AXES; k++)
        section->moments[k / AXES][k % AXES] +=
            crossing->normal[k / AXES] * crossing->normal[k % AXES];
      section->solid = crossing->solid;
      section->part = crossing->part;
    }
  }
}

static void mirror_rim(Section *section, int axis, int side) {
  const Bounds *box = &section->solid_set->box;
  for (int n = 0; n < section->count; n++) {
    double *image = section->points[section->count + n];
    memcpy(image, section->points[n], sizeof section->centre);
    image[axis] = 2 * (side == SIDE_LOW ? box->lo : box->hi)[axis] - image[axis];
  }
  section->count *= 2;
  section->mirror = axis;
}

// Finds the smallest square around the section, and then its rim.
static bool find_rim(Section *section, double chord) {
  const double widest = fmax(width_at(section->solid_set, section->centre, section->across[0]),
                             width_at(section->solid_set, section->centre, section->across[1]));
  int mirror;
  section->half_side = 0.7 * chord;
  while (!is_island(section, &mirror)) {
    if (section->half_side > widest) return false;
    section->half_side *= 1.6;
  }
  trace_rim(section);
  if (mirror >= 0) mirror_rim(section, section->across[mirror / SIDES], mirror % SIDES);
  return section->count > 0;
}

// The normals are all normal to the wire, so its direction is the null vector of their moments.
static bool find_direction(const Section *section, double direction[AXES]) {
  double longest = 0;
  for (int row = 0; row < AXES; row++) {
    const double *a = section->moments[row], *b = section->moments[(row + 1) % AXES];
    const double cross[AXES] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                                a[0] * b[1] - a[1] * b[0]};
    const double length = sqrt(dot(cross, cross));
    if (length <= longest) continue;
    longest = length;
    for (int n = 0; n < AXES; n++) direction[n] = cross[n] / length;
  }
  return longest > 1e-3;
}

// The mean width is the perimeter over pi, for any convex section (Cauchy's formula).
static void find_size(const Section *section, Wire *wire) {
  static const double TURNS[][2] = {
      {1, 0}, {0, 1}, {M_SQRT1_2, M_SQRT1_2}, {M_SQRT1_2, -M_SQRT1_2}};
  Bounds bounds = bounds_empty();
  for (int n = 0; n < section->count; n++) bounds_include(&bounds, section->points[n]);
  for (int n = 0; n < AXES; n++) wire->centre[n] = 0.5 * (bounds.lo[n] + bounds.hi[n]);
  double across[2][AXES];
  find_normal_plane(wire->direction, across);
  for (int turn = 0; turn < COUNT_OF(TURNS); turn++) {
    double line[AXES], least = INFINITY, most = -INFINITY;
    for (int n = 0; n < AXES; n++)
      line[n] = TURNS[turn][0] * across[0][n] + TURNS[turn][1] * across[1][n];
    for (int n = 0; n < section->count; n++) {
      const double at = dot(line, section->points[n]) - dot(line, wire->centre);
      least = fmin(least, at);
      most = fmax(most, at);
    }
    wire->radius += 0.5 * (most - least) / COUNT_OF(TURNS);
    wire->reach = fmax(wire->reach, fmax(most, -least));
  }
}

// The planes of the three axes share the wire's length, by their cosines in units of cells.
static double share_of_plane(const SolidSet *solid_set, const Wire *wire) {
  double slopes[AXES], weights[AXES];
  for (int n = 0; n < AXES; n++)
    slopes[n] = wire->direction[n] / width_at(solid_set, wire->centre, n);
  for (int n = 0; n < AXES; n++)
    weights[n] = fmax(slopes[n] * slopes[n] / dot(slopes, slopes) - LEAST_SQUARED_COSINE, 0);
  return weights[wire->axis] / (weights[0] + weights[1] + weights[2]);
}

bool wires_are_sought(const Case *config, const Solid *solid) {
  const bool has_models = solid->has_gap_model; // as all solids do, unless the user says filled
  for (int n = 0; n < config->scalars.count && has_models; n++)
    if (solid_conducts(solid, n)) return true;
  return solid_models_thin_parts(solid);
}

// Finds the section around a point, and its wire's direction, centre and size.
static bool find_section(Section *section, SolidSet *solid_set, const double seed[AXES], int axis,
                         Wire *wire) {
  *section = (Section){solid_set, {(axis + 1) % AXES, (axis + 2) % AXES}, .mirror = NO_AXIS};
  memcpy(section->centre, seed, sizeof section->centre);
  double chords[2];
  for (int n = 0; n < 4; n++) {
    chords[n % 2] = wire_centre_on_chord(solid_set, section->centre, section->across[n % 2]);
    if (chords[n % 2] == 0) return false;
  }
  *wire = (Wire){.axis = axis};
  if (!find_rim(section, fmax(chords[0], chords[1])) || !find_direction(section, wire->direction))
    return false;
  find_size(section, wire);
  return true;
}

static bool is_pin(const Section *section, const Wire *wire) {
  const int axis = (int)wire->axis;
  const double step =
      fmax(2 * wire->radius, 0.5 * width_at(section->solid_set, wire->centre, axis));
  for (int side = 0; side < SIDES; side++) {
    double point[AXES];
    for (int n = 0; n < AXES; n++)
      point[n] = section->centre[n] + outward(side) * step * wire->direction[n];
    Section next;
    Wire further;
    if (find_section(&next, section->solid_set, point, axis, &further) &&
        fabs(further.radius - wire->radius) < MOST_TAPER * step)
      return true;
  }
  return false;
}

static bool is_thin(const Section *section, const Wire *wire) {
  const double area = width_at(section->solid_set, wire->centre, section->across[0]) *
                      width_at(section->solid_set, wire->centre, section->across[1]);
  const Case *config = section->solid_set->config;
  const Solid *solid = &config->solids.items[section->solid];
  if (solid_models_thin_parts(solid)) return 2 * wire->radius < THICKEST * sqrt(area);
  return 2 * wire->radius < THICKEST_CONDUCTOR * sqrt(area) && wires_are_sought(config, solid) &&
         is_pin(section, wire);
}

static bool goes_on(SolidSet *solid_set, const double inside[AXES], const Wire *wire) {
  for (int side = 0; side < SIDES; side++) {
    double point[AXES];
    for (int n = 0; n < AXES; n++)
      point[n] = inside[n] + outward(side) * LEAST_LENGTH * 2 * wire->radius * wire->direction[n];
    if (solid_set_solid_at(solid_set, point) != NO_SOLID) return true;
  }
  return false;
}

static int surface_of(SolidSet *solid_set, const Wire *wire) {
  const Case *config = solid_set->config;
  const Boundary *patch = NULL;
  if (solid_set->status == STATUS_OK)
    solid_set->status = case_patch_on(config, (int)wire->solid, (int)wire->part, wire->centre,
                                      &patch, &solid_set->error);
  return patch ? patch->surface : config->solids.items[wire->solid].surface;
}

bool wire_measure(SolidSet *solid_set, const double seed[AXES], int axis, Wire *wire) {
  Section section;
  if (!find_section(&section, solid_set, seed, axis, wire)) return false;
  const double share = share_of_plane(solid_set, wire);
  if (share == 0 || !is_thin(&section, wire) || !goes_on(solid_set, section.centre, wire))
    return false;
  const Grid *grid = &solid_set->config->grid;
  for (int n = 0; n < AXES; n++)
    wire->centre[n] = wrapped_coordinate(&grid->axis[n], wire->centre[n]);
  wire->solid = section.solid;
  wire->mirror = section.mirror;
  wire->part = section.part;
  wire->surface = surface_of(solid_set, wire);
  wire->plane = axis_cell_at(&grid->axis[axis], wire->centre[axis]);
  wire->spacing = axis_width(&grid->axis[axis], wire->plane) / fabs(wire->direction[axis]);
  wire->length = (section.mirror == NO_AXIS ? 1 : 0.5) * share * wire->spacing;
  if (axis_is_flat(&grid->axis[axis])) wire->spacing = 0;
  return true;
}
