#include "thin/passage.h"

#include "shapes/fractions.h"

// A path passes through a plate if the cosine between the normals where it enters and leaves is
// below this.
static const double OPPOSED_COSINE = -0.5;

// A sheet covers a face of the box only if the cosine between their normals exceeds this.
static const double PARALLEL_COSINE = 0.9;

// A wall is normal to an axis if the cosine between them exceeds this.
static const double ALIGNED_COSINE = 1 - 1e-9;

// A face is sampled at the points of a Fibonacci lattice, which has as many different coordinates
// along each side as it has points. The second lattice is for faces that are partly blocked.
typedef struct {
  int count, stride;
} Lattice;

static const Lattice COARSE = {34, 21}, FINE = {233, 144};

// An opening's rim is sought in so many steps a cell, and then found to this fraction of one.
enum { RIM_STEPS = 8 };
static const double RIM_ACCURACY = 1e-3;

static const int ORDERS[][AXES] = {{0, 1, 2}, {2, 1, 0}, {1, 2, 0},
                                   {0, 2, 1}, {2, 0, 1}, {1, 0, 2}};

typedef struct {
  SolidSet *solid_set;
  double at[AXES];
  double entry[AXES];           // the normal where it last entered a solid
  double entered_at, thickness; // along the last move, and of the last plate
  int plates, others; // how many plates it has passed through, and how often it met another solid
  bool is_exacting;   // as in Ray
} Path;

void passage_shift(const SolidSet *solid_set, const double point[AXES], double shifted[AXES]) {
  static const double SHIFTS[AXES] = {3.14, 2.24, 1.41}; // No simple slope cancels them.
  for (int n = 0; n < AXES; n++) shifted[n] = point[n] + SHIFTS[n] * solid_set->tolerance[n];
}

static void move_along(Path *path, int axis, double to) {
  const double from = path->at[axis];
  if (from == to || axis_is_flat(&path->solid_set->config->grid.axis[axis])) return;
  Ray ray = ray_through(path->at, axis, fmin(from, to), fmax(from, to));
  ray.is_exacting = path->is_exacting;
  const Trace *trace = solid_set_trace(path->solid_set, ray);
  const int64_t count = trace->crossings.count;
  for (int64_t n = 0; n < count; n++) {
    const Crossing *crossing = &trace->crossings.items[from < to ? n : count - 1 - n];
    if (crossing->enters == (from < to)) {
      memcpy(path->entry, crossing->normal, sizeof path->entry);
      path->entered_at = crossing->at;
      continue;
    }
    ++*(dot(path->entry, crossing->normal) < OPPOSED_COSINE ? &path->plates : &path->others);
    path->thickness = fabs((crossing->at - path->entered_at) * crossing->normal[axis]);
  }
  path->at[axis] = to;
}

static Path path_from(SolidSet *solid_set, const double point[AXES]) {
  return (Path){solid_set, {point[0], point[1], point[2]}};
}

// A wire on a grid line leaves a hole where it pierces a sheet.
static bool is_at_wire(const SolidSet *solid_set, const double point[AXES]) {
  return wire_set_at(&solid_set->wires, &solid_set->config->grid, point);
}

static bool is_wall_of_box(const SolidSet *solid_set, const int64_t at[AXES], int axis, int side) {
  return !solid_set->config->grid.axis[axis].periodic &&
         !boundary_is_permeable(case_boundary_at(solid_set->config, axis, side, at));
}

// Whether a plate and its gap to another wall are both thinner than `width`.
static bool is_slit_at_sheet(const Crossing *far_side, const Crossing *near_side, double other_wall,
                             int axis, double width) {
  return fabs(near_side->normal[axis]) > ALIGNED_COSINE &&
         fabs(near_side->at - far_side->at) < width && fabs(other_wall - near_side->at) < width &&
         fabs(other_wall - near_side->at) >= LEAST_SLIT * width;
}

// A slit beside a sheet would lose its fluid if no centre lay in it. So the cell that holds its
// middle stands for it.
static void move_into_slit(SolidSet *solid_set, const int64_t at[AXES], int axis,
                           double anchor[AXES]) {
  const GridAxis *along = &solid_set->config->grid.axis[axis];
  const double width = axis_width(along, at[axis]), centre = anchor[axis];
  const Trace *trace =
      solid_set_trace(solid_set, ray_through(anchor, axis, centre - 2 * width, centre + 2 * width));
  const Crossing *crossings = trace->crossings.items;
  const int64_t count = trace->crossings.count;
  for (int64_t n = trace->solid != NO_SOLID; n + 1 < count; n += 2) {
    for (int side = 0; side < SIDES; side++) {
      const int64_t other = side == SIDE_LOW ? n - 1 : n + 2;
      const bool is_solid = other >= 0 && other < count;
      if (!is_solid && !is_wall_of_box(solid_set, at, axis, side)) continue;
      const double wall = is_solid ? crossings[other].at : axis_node(along, side * along->cells);
      const double middle = 0.5 * (wall + crossings[n + side].at) - centre;
      if ((!is_solid || fabs(crossings[other].normal[axis]) > ALIGNED_COSINE) &&
          is_slit_at_sheet(&crossings[n + 1 - side], &crossings[n + side], wall, axis, width) &&
          middle >= -0.5 * width && middle < 0.5 * width)
        anchor[axis] = centre + middle;
    }
  }
}

static bool find_fluid(SolidSet *solid_set, const int64_t at[AXES], double anchor[AXES]) {
  const Grid *grid = &solid_set->config->grid;
  grid_position(grid, at, NO_AXIS, anchor);
  const double step = is_at_wire(solid_set, anchor) ? 0.45 : 0;
  for (int n = 0; n < AXES; n++) anchor[n] += step * axis_width(&grid->axis[n], at[n]);
  passage_shift(solid_set, anchor, anchor);
  for (int n = 0; n < AXES; n++)
    if (!axis_is_flat(&grid->axis[n])) move_into_slit(solid_set, at, n, anchor);
  if (solid_set_solid_at(solid_set, anchor) == NO_SOLID) return true;
  const WallPlanes near = solid_set_walls_near(solid_set, anchor);
  if (near.count > 0 && near.walls->cells_away < 0.5) {
    for (int n = 0; n < AXES; n++)
      anchor[n] = near.walls->point[n] + 4 * near.walls->normal[n] * solid_set->tolerance[n];
    if (solid_set_solid_at(solid_set, anchor) == NO_SOLID) return true;
  }
  const Fraction fraction = fraction_of(solid_set, at, NO_AXIS, 0);
  memcpy(anchor, fraction.inside, sizeof fraction.inside);
  return fraction.fluid > 0;
}

// If the wall is the rim of a plate that is thin along the axis, this moves the anchor out of the
// plate's layer.
static bool leave_layer(SolidSet *solid_set, const WallPlane *rim, int axis, double width,
                        double anchor[AXES]) {
  double inside[AXES];
  for (int n = 0; n < AXES; n++)
    inside[n] = rim->point[n] - 4 * rim->normal[n] * solid_set->tolerance[n];
  const Trace *trace = solid_set_trace(
      solid_set, ray_through(inside, axis, inside[axis] - width, inside[axis] + width));
  if (trace->solid != NO_SOLID || trace->crossings.count != 2) return false;
  const Crossing *sides = trace->crossings.items;
  if (sides[1].at - sides[0].at >= width || sides[0].at > anchor[axis] ||
      sides[1].at < anchor[axis] || dot(sides[0].normal, sides[1].normal) > OPPOSED_COSINE ||
      fabs(dot(sides[0].normal, rim->normal)) > -OPPOSED_COSINE)
    return false;
  const int side = anchor[axis] > 0.5 * (sides[0].at + sides[1].at);
  const double beyond = sides[side].at + outward(side) * 4 * solid_set->tolerance[axis];
  Path path = path_from(solid_set, anchor);
  move_along(&path, axis, beyond);
  if (path.plates + path.others > 0 || dot(path.entry, path.entry) > 0) return false;
  anchor[axis] = beyond;
  return true;
}

// Beside a plate's rim, an anchor would be on neither side of it.
bool passage_anchor(SolidSet *solid_set, const int64_t at[AXES], double anchor[AXES]) {
  if (!find_fluid(solid_set, at, anchor)) return false;
  const WallPlanes near = solid_set_walls_near(solid_set, anchor);
  for (int n = 0; n < AXES * near.count && near.walls[n / AXES].cells_away < 1; n++) {
    const GridAxis *along = &solid_set->config->grid.axis[n % AXES];
    if (!axis_is_flat(along) && fabs(near.walls[n / AXES].normal[n % AXES]) < -OPPOSED_COSINE &&
        leave_layer(solid_set, &near.walls[n / AXES], n % AXES, axis_width(along, at[n % AXES]),
                    anchor))
      break;
  }
  return true;
}

// Beside a plane wall, one order of the moves stays in the fluid.
static bool are_parted(SolidSet *solid_set, double anchors[SIDES][AXES]) {
  bool is_parted = false;
  for (int order = 0; order < COUNT_OF(ORDERS); order++) {
    Path path = path_from(solid_set, anchors[SIDE_LOW]);
    path.is_exacting = true;
    for (int n = 0; n < AXES; n++)
      move_along(&path, ORDERS[order][n], anchors[SIDE_HIGH][ORDERS[order][n]]);
    if (path.others == 0) return path.plates > 0;
    is_parted |= path.plates > 0;
  }
  return is_parted;
}

typedef struct {
  SolidSet *solid_set;
  const int64_t *at;
  int axis, across[2];
  double anchors[SIDES][AXES];
  bool is_parted; // on the direct way between the anchors
  // Of the last plate that barred a way: its thickness, and its normal along the axis.
  double thickness, cosine;
} Passage;

// A point in the face's plane, in cells from its centre.
typedef struct {
  double at[2];
} Spot;

// A way is barred if a plate lies across the face's axis there, and there is no other. It makes a
// detour if it crosses a plate sideways, as it does within a slanted sheet.
typedef enum { WAY_OPEN, WAY_BARRED, WAY_DETOUR, WAY_UNKNOWN } Way;

static void place_spot(const Passage *passage, Spot spot, double point[AXES]) {
  const Grid *grid = &passage->solid_set->config->grid;
  grid_position(grid, passage->at, passage->axis, point);
  for (int n = 0; n < 2; n++) {
    const int across = passage->across[n];
    point[across] += spot.at[n] * axis_width(&grid->axis[across], passage->at[across]);
  }
  passage_shift(passage->solid_set, point, point);
}

// Whether the way through a spot meets a solid along the axis. This one ray settles most ways.
static bool meets_solid(const Passage *passage, Spot spot) {
  Path path = {passage->solid_set};
  place_spot(passage, spot, path.at);
  path.at[passage->axis] = passage->anchors[SIDE_LOW][passage->axis];
  move_along(&path, passage->axis, passage->anchors[SIDE_HIGH][passage->axis]);
  return path.plates > 0 || path.others > 0 || dot(path.entry, path.entry) > 0;
}

// Follows the way from one anchor sideways, along the axis through the spot, and to the other.
static Way follow_way(Passage *passage, Spot spot, bool is_exacting) {
  const int axis = passage->axis, *across = passage->across;
  double point[AXES];
  place_spot(passage, spot, point);
  if (is_at_wire(passage->solid_set, point)) return WAY_UNKNOWN;
  Path path = path_from(passage->solid_set, passage->anchors[SIDE_LOW]);
  path.is_exacting = is_exacting;
  for (int n = 0; n < 2; n++) move_along(&path, across[n], point[across[n]]);
  if (path.plates > 0) return WAY_DETOUR;
  move_along(&path, axis, passage->anchors[SIDE_HIGH][axis]);
  const int barring = path.plates;
  if (barring > 0) passage->thickness = path.thickness, passage->cosine = fabs(path.entry[axis]);
  for (int n = 1; n >= 0; n--) move_along(&path, across[n], passage->anchors[SIDE_HIGH][across[n]]);
  if (path.plates > barring) return WAY_DETOUR;
  return path.others > 0 ? WAY_UNKNOWN : barring > 0 ? WAY_BARRED : WAY_OPEN;
}

// A way through a sheet would be a leak, so it is checked twice.
static Way way_through(Passage *passage, Spot spot) {
  const Way way = follow_way(passage, spot, false);
  return way == WAY_OPEN && passage->is_parted ? follow_way(passage, spot, true) : way;
}

// Whether a way is barred at a corner of the square that reaches that far from a spot.
static bool is_barred_around(Passage *passage, Spot spot, double reach) {
  const Grid *grid = &passage->solid_set->config->grid;
  for (int corner = 0; corner < 4; corner++) {
    if ((corner % 2 && axis_is_flat(&grid->axis[passage->across[0]])) ||
        (corner / 2 && axis_is_flat(&grid->axis[passage->across[1]])))
      continue;
    const Spot beside = {
        {spot.at[0] + outward(corner % 2) * reach, spot.at[1] + outward(corner / 2) * reach}};
    if (meets_solid(passage, beside) && way_through(passage, beside) == WAY_BARRED) return true;
  }
  return false;
}

static Spot lattice_spot(Lattice lattice, int n) {
  return (Spot){{(n + 0.5) / lattice.count - 0.5,
                 (n * lattice.stride % lattice.count + 0.5) / lattice.count - 0.5}};
}

static bool has_open_way(Passage *passage) {
  for (int n = 0; n < COARSE.count; n++)
    if (!meets_solid(passage, lattice_spot(COARSE, n)) &&
        way_through(passage, lattice_spot(COARSE, n)) == WAY_OPEN)
      return true;
  return false;
}

static Blockage sample_face(Passage *passage, Lattice lattice, double margin) {
  double known = 0, blocked = 0, in_margin = 0;
  for (int n = 0; n < lattice.count; n++) {
    const Way way = way_through(passage, lattice_spot(lattice, n));
    const bool is_blocked = way == WAY_BARRED || (way == WAY_DETOUR && passage->is_parted);
    known += way != WAY_UNKNOWN;
    blocked += is_blocked;
    in_margin += way == WAY_OPEN && margin > 0 &&
                 is_barred_around(passage, lattice_spot(lattice, n), margin * passage->cosine);
  }
  if (known == 0) return (Blockage){passage->is_parted, passage->is_parted};
  return (Blockage){blocked / known, (blocked + in_margin) / known};
}

// Returns the distance in cells from an open spot to the first that is not, or infinity if it is
// more than one. A plane of symmetry sets `is_mirrored`.
static double distance_to_rim(Passage *passage, Spot spot, int which, int side, bool *is_mirrored) {
  const Case *config = passage->solid_set->config;
  const int across = passage->across[which];
  const GridAxis *along = &config->grid.axis[across];
  const double start = spot.at[which];
  const bool is_at_box = !along->periodic && passage->at[across] == side * (along->cells - 1);
  const double limit = is_at_box ? 0.5 - outward(side) * start : 1;
  double open = 0;
  for (double step = 1. / RIM_STEPS; step > RIM_ACCURACY;) {
    spot.at[which] = start + outward(side) * fmin(open + step, limit);
    if (way_through(passage, spot) != WAY_OPEN)
      step /= 4;
    else if ((open += step) >= limit)
      break;
  }
  if (open < limit) return open;
  const Boundary *boundary = is_at_box ? case_boundary_at(config, across, side, passage->at) : NULL;
  if (!boundary || boundary_is_permeable(boundary)) return INFINITY;
  *is_mirrored |= !boundary_is_no_slip(boundary);
  return limit;
}

static SheetOpening find_opening(Passage *passage) {
  const Grid *grid = &passage->solid_set->config->grid;
  SheetOpening opening = {INFINITY};
  int open = 0;
  while (open < FINE.count && way_through(passage, lattice_spot(FINE, open)) != WAY_OPEN) open++;
  for (int which = 0; which < 2 && open < FINE.count; which++) {
    const int across = passage->across[which];
    if (axis_is_flat(&grid->axis[across])) continue;
    bool is_mirrored = false;
    double cells = 0;
    for (int side = 0; side < SIDES; side++)
      cells += distance_to_rim(passage, lattice_spot(FINE, open), which, side, &is_mirrored);
    cells = fmax(cells, RIM_ACCURACY) * (1 + is_mirrored);
    const double width = cells * axis_width(&grid->axis[across], passage->at[across]);
    if (cells < 1 && width < opening.width)
      opening = (SheetOpening){width, passage->thickness, across};
  }
  return opening;
}

static bool find_passage(Passage *passage, SolidSet *solid_set, const int64_t at[AXES], int axis) {
  *passage = (Passage){solid_set, at, axis, {(axis + 1) % AXES, (axis + 2) % AXES}};
  for (int side = 0; side < SIDES; side++)
    if (!passage_anchor(solid_set, index_beside(at, axis, side - 1).at, passage->anchors[side]))
      return false;
  passage->is_parted = are_parted(solid_set, passage->anchors);
  return true;
}

static bool covers_box_face(SolidSet *solid_set, const int64_t at[AXES], int axis) {
  const int side = at[axis] > 0;
  double anchor[AXES];
  if (!passage_anchor(solid_set, index_beside(at, axis, -side).at, anchor)) return false;
  Path path = path_from(solid_set, anchor);
  move_along(&path, axis, axis_node(&solid_set->config->grid.axis[axis], at[axis]));
  return path.plates > 0 && fabs(path.entry[axis]) > PARALLEL_COSINE;
}

// The margin lies in the sheet's plane. It would choke a narrow opening, so that has none.
Blockage passage_blockage(SolidSet *solid_set, const int64_t at[AXES], int axis, double margin) {
  const GridAxis *along = &solid_set->config->grid.axis[axis];
  if (!along->periodic && at[axis] % along->cells == 0) {
    const double share = covers_box_face(solid_set, at, axis);
    return (Blockage){share, share};
  }
  Passage passage;
  if (!find_passage(&passage, solid_set, at, axis)) return (Blockage){0, 0};
  const Spot centre = {{0, 0}};
  if (passage.is_parted ? !has_open_way(&passage)
                        : !is_barred_around(&passage, centre, 0.49 + margin) &&
                              !is_barred_around(&passage, centre, 0.49))
    return (Blockage){passage.is_parted, passage.is_parted};
  return sample_face(&passage, FINE, isinf(find_opening(&passage).width) ? margin : 0);
}

SheetOpening passage_opening(SolidSet *solid_set, const int64_t at[AXES], int axis) {
  Passage passage;
  return find_passage(&passage, solid_set, at, axis) ? find_opening(&passage)
                                                     : (SheetOpening){INFINITY};
}
