#include "thin/slab.h"

#include "grid/periodic.h"
#include "shapes/fractions.h"

// Steps that are further apart than about 50 cells do less harm than a slab.
static const double LEAST_SLOPE = 0.02;

// The two sides of a plate have a cosine below this.
static const double OPPOSED_COSINE = -0.9;

// A plane is tilted by at least this against each axis, so that one formula serves all planes.
static const double LEAST_TILT = 1e-4;

typedef struct {
  WallPlane middle;
  double rises[AXES]; // of the distance from it, across a cell
  double thickness;
  int axis; // that is nearest to its normal
} Slab;

// Finds the middle of a plate that is thinner than the slab, on the slab's axis through a point.
static bool find_middle(SolidSet *solid_set, const Slab *slab, const double point[AXES],
                        double *middle) {
  const int axis = slab->axis;
  const double reach = slab->thickness / fabs(slab->middle.normal[axis]);
  const double expected =
      point[axis] - wall_distance(&slab->middle, point) / slab->middle.normal[axis];
  const Trace *trace =
      solid_set_trace(solid_set, ray_through(point, axis, expected - reach, expected + reach));
  for (int64_t n = trace->solid != NO_SOLID; n + 1 < trace->crossings.count; n += 2) {
    const Crossing *pair = &trace->crossings.items[n];
    *middle = 0.5 * (pair[0].at + pair[1].at);
    if (dot(pair[0].normal, pair[1].normal) < OPPOSED_COSINE && pair[1].at - pair[0].at < reach &&
        fabs(*middle - expected) <= 0.5 * reach)
      return true;
  }
  return false;
}

static bool find_slab(SolidSet *solid_set, const WallPlane *wall, Slab *slab) {
  *slab = (Slab){*wall};
  for (int n = 0; n < AXES; n++) {
    const GridAxis *along = &solid_set->config->grid.axis[n];
    slab->rises[n] =
        fabs(wall->normal[n]) *
        axis_width(along, axis_cell_at(along, wrapped_coordinate(along, wall->point[n])));
    slab->thickness += slab->rises[n];
    if (slab->rises[n] > slab->rises[slab->axis]) slab->axis = n;
  }
  double middle;
  if (slab->thickness < (1 + LEAST_SLOPE) * slab->rises[slab->axis] ||
      !solid_models_thin_parts(&solid_set->config->solids.items[wall->solid]) ||
      !find_middle(solid_set, slab, wall->point, &middle))
    return false;
  slab->middle.point[slab->axis] = middle;
  return true;
}

bool slab_open_fraction(SolidSet *solid_set, const int64_t at[AXES], int staggered,
                        double *fraction) {
  const Grid *grid = &solid_set->config->grid;
  double centre[AXES], rises[AXES], ignored;
  grid_position(grid, at, staggered, centre);
  WallPlane wall;
  Slab slab;
  if (!solid_set_nearest_wall(solid_set, centre, &wall) || !find_slab(solid_set, &wall, &slab))
    return false;
  for (int corner = 0; corner < CORNERS; corner++) {
    double point[AXES];
    for (int n = 0; n < AXES; n++)
      point[n] = axis_node(&grid->axis[n], at[n] + (n != staggered && corner >> n & 1));
    if (!(corner >> slab.axis & 1) && !find_middle(solid_set, &slab, point, &ignored)) return false;
  }
  for (int n = 0; n < AXES; n++) {
    const double width = n == staggered ? 0 : axis_width(&grid->axis[n], at[n]);
    rises[n] = fmax(fabs(wall.normal[n]) * width / slab.thickness, LEAST_TILT);
  }
  const double height = fabs(wall_distance(&slab.middle, centre)) / slab.thickness - 0.5;
  const double reach = 0.5 * (rises[0] + rises[1] + rises[2]) - 2 * LEAST_TILT;
  *fraction = fabs(height) >= reach ? height > 0 : positive_moment(height, rises, 3);
  return true;
}

// A wall moves along the ray that met it.
void slab_move_walls(SolidSet *solid_set, const double point[AXES], WallPlanes *near) {
  for (WallPlane *wall = near->walls; wall < near->walls + near->count; wall++) {
    Slab slab;
    if (!find_slab(solid_set, wall, &slab)) continue;
    const double missing = 0.5 * slab.thickness - wall_distance(&slab.middle, wall->point);
    int axis = slab.axis;
    for (int n = 0; n < AXES; n++)
      if (wall->point[n] != point[n] && wall->normal[n] != 0) axis = n;
    wall->point[axis] += missing / wall->normal[axis];
  }
}
