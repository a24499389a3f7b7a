#include "shapes/placement.h"

static const double TOLERANCE_OF_BOX = 1e-6;

enum { MOST_CORNERS = 16 }; // A triangle gains one at each face of the box, but for rounding.

static int floor_of(const double gravity[AXES]) {
  int down = 0;
  for (int axis = 1; axis < AXES; axis++)
    if (fabs(gravity[axis]) > fabs(gravity[down])) down = axis;
  return gravity[down] == 0 ? NO_FACE : SIDES * down + (gravity[down] > 0);
}

Placement placement_of(const Case *config, const Solid *solid) {
  Placement placement = {.tolerance = TOLERANCE_OF_BOX * grid_longest_side(&config->grid),
                         .floor = floor_of(config->fluid.gravity),
                         .is_inverted = solid->invert,
                         .config = config->solids_have_patches ? config : NULL,
                         .solid = (int)(solid - config->solids.items)};
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &config->grid.axis[axis];
    const double lo = along->nodes[0], hi = along->nodes[along->cells];
    const double most = (0.5 - TOLERANCE_OF_BOX) * (hi - lo);
    const double margin = axis_is_flat(along) ? most : fmin(placement.tolerance, most);
    placement.box.lo[axis] = lo;
    placement.box.hi[axis] = hi;
    placement.inside.lo[axis] = lo + margin;
    placement.inside.hi[axis] = hi - margin;
    placement.is_flat[axis] = axis_is_flat(along);
    placement.is_periodic[axis] = along->periodic;
  }
  for (int face = 0; face < AXES * SIDES; face++) {
    placement.is_open[face] = placement.is_periodic[face / SIDES];
    for (int n = 0; n < config->boundaries.count; n++)
      placement.is_open[face] |= config->boundaries.items[n].faces[face] &&
                                 boundary_is_permeable(&config->boundaries.items[n]);
  }
  return placement;
}

// The other members follow from these.
bool placements_are_equal(const Placement *one, const Placement *other) {
  bool are_equal = one->floor == other->floor && one->is_inverted == other->is_inverted &&
                   one->config == other->config && one->solid == other->solid &&
                   memcmp(one->is_open, other->is_open, sizeof one->is_open) == 0;
  for (int axis = 0; axis < AXES; axis++)
    are_equal &= one->box.lo[axis] == other->box.lo[axis] &&
                 one->box.hi[axis] == other->box.hi[axis] &&
                 one->is_flat[axis] == other->is_flat[axis] &&
                 one->is_periodic[axis] == other->is_periodic[axis];
  return are_equal;
}

// A faulty formula is reported when the cells are cut.
bool placement_is_opening(const Placement *placement, int part, const double point[AXES]) {
  const Boundary *patch;
  Error ignored;
  return placement->config &&
         case_patch_on(placement->config, placement->solid, part, point, &patch, &ignored) ==
             STATUS_OK &&
         boundary_is_permeable(patch);
}

typedef struct {
  double corners[MOST_CORNERS][AXES];
  int count;
} Polygon;

// Keeps the part on the inner side of one face (Sutherland & Hodgman 1974).
static Polygon clipped(const Polygon *polygon, int axis, int side, double limit) {
  Polygon kept = {.count = 0};
  for (int n = 0; n < polygon->count && kept.count + 2 <= MOST_CORNERS; n++) {
    const double *a = polygon->corners[n], *b = polygon->corners[(n + 1) % polygon->count];
    const bool has_a = outward(side) * (a[axis] - limit) < 0;
    if (has_a) memcpy(kept.corners[kept.count++], a, sizeof *kept.corners);
    if (has_a == (outward(side) * (b[axis] - limit) < 0)) continue;
    for (int k = 0; k < AXES; k++)
      kept.corners[kept.count][k] = a[k] + (limit - a[axis]) / (b[axis] - a[axis]) * (b[k] - a[k]);
    kept.count++;
  }
  return kept;
}

bool placement_meets(const Placement *placement, const double *const corners[], int count) {
  Polygon polygon = {.count = count};
  for (int n = 0; n < count; n++) memcpy(polygon.corners[n], corners[n], sizeof *polygon.corners);
  for (int axis = 0; axis < AXES && polygon.count > 0; axis++) {
    polygon = clipped(&polygon, axis, SIDE_LOW, placement->inside.lo[axis]);
    polygon = clipped(&polygon, axis, SIDE_HIGH, placement->inside.hi[axis]);
  }
  return polygon.count > 0;
}

double placement_cover(const Placement *placement, const Bounds *bounds, int axis) {
  const double lo = placement->inside.lo[axis], hi = placement->inside.hi[axis];
  return fmax(fmin(bounds->hi[axis], hi) - fmax(bounds->lo[axis], lo), 0) / (hi - lo);
}
