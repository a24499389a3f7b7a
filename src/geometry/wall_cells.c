#include "geometry/wall_cells.h"

#include "grid/periodic.h"

// A cell is a sliver if its mean aperture exceeds its fluid fraction by this factor.
static const double SLIVER_RATIO = 1.5;

// A master is at most one cell away along each axis. A code gives that offset, and 0 is no offset.
enum { OFFSETS = 27 };

typedef struct {
  WallCells *wall_cells;
  CutCells *cut_cells;
  Field code, mean_aperture; // in single precision
} Builder;

static bool is_flat(const CutCells *cut_cells, int axis) {
  return axis_is_flat(&cut_cells->config->grid.axis[axis]);
}

static bool is_in_box(const CutCells *cut_cells, const int64_t at[AXES]) {
  return grid_control_volume(&cut_cells->config->grid, at, NO_AXIS) > 0;
}

static bool is_wall_cell(const CutCells *cut_cells, const int64_t at[AXES]) {
  bool is_near = cut_cells_fluid_fraction(cut_cells, at) < 1;
  for (int face = 0; face < AXES * SIDES && cut_cells_fluid_fraction(cut_cells, at) > 0; face++) {
    const Index3 other = index_beside(at, face / SIDES, outward(face % SIDES));
    is_near |= cut_cells_fluid_fraction(cut_cells, other.at) < 1 && is_in_box(cut_cells, other.at);
    is_near |= cut_cells_aperture(cut_cells, index_beside(at, face / SIDES, face % SIDES).at,
                                  face / SIDES) < 1;
  }
  return is_near && cut_cells_fluid_fraction(cut_cells, at) > 0;
}

static int number_of(const CutCells *cut_cells, const Surface *surface) {
  return (int)(surface - cut_cells->config->surfaces.items);
}

// The surface of a solid, or that of its patch if one is nearest to the cell.
static int surface_near(CutCells *cut_cells, const int64_t at[AXES], int solid) {
  if (solid == NO_SOLID) return NO_SOLID;
  const Surface *own = solid_surface(cut_cells->config, solid);
  const Surface *nearest =
      cut_cells->config->solids_have_patches ? cut_cells_surface_of(cut_cells, at, NO_AXIS) : own;
  return number_of(cut_cells, nearest->solid == own->solid ? nearest : own);
}

static int surface_at_centre(CutCells *cut_cells, const int64_t at[AXES]) {
  const Grid *grid = &cut_cells->config->grid;
  double centre[AXES];
  grid_position(grid, wrapped_index(grid, at).at, NO_AXIS, centre);
  return surface_near(cut_cells, wrapped_index(grid, at).at,
                      solid_set_solid_at(&cut_cells->solid_set, centre));
}

// A closed face counts as a wall too, since a thin plate fills its cells. A ray that grazes a
// surface may miss the solid in which it ends.
static WallIntercept find_intercept(CutCells *cut_cells, const WallCell *cell, int axis, int side) {
  const GridAxis *along = &cut_cells->config->grid.axis[axis];
  const Index3 other = index_beside(cell->at, axis, outward(side)),
               face = index_beside(cell->at, axis, side);
  const bool has_neighbour = is_in_box(cut_cells, other.at);
  WallIntercept intercept = {NO_SOLID, axis_gap(along, face.at[axis]),
                             has_neighbour ? surface_at_centre(cut_cells, other.at) : NO_SOLID};
  if (cell->surface != NO_SOLID) return intercept;
  double centre[AXES];
  grid_position(&cut_cells->config->grid, cell->at, NO_AXIS, centre);
  const double from = centre[axis] - (side == SIDE_LOW ? intercept.distance : 0);
  const Trace *trace = solid_set_trace(&cut_cells->solid_set,
                                       ray_through(centre, axis, from, from + intercept.distance));
  if (trace->crossings.count > 0) {
    const Crossing *first =
        &trace->crossings.items[side == SIDE_LOW ? trace->crossings.count - 1 : 0];
    const Surface *surface = patched_surface(cut_cells->config, first->solid, first->patch);
    return (WallIntercept){number_of(cut_cells, surface), fabs(first->at - centre[axis]),
                           intercept.surface_beyond};
  }
  if (trace->solid != NO_SOLID)
    return (WallIntercept){surface_near(cut_cells, cell->at, trace->solid), 0,
                           intercept.surface_beyond};
  intercept.surface = intercept.surface_beyond;
  if (intercept.surface == NO_SOLID && cut_cells_aperture(cut_cells, face.at, axis) == 0)
    return (WallIntercept){number_of(cut_cells, cut_cells_surface_of(cut_cells, cell->at, NO_AXIS)),
                           0.5 * axis_width(along, cell->at[axis]), NO_SOLID};
  return intercept;
}

// At a sheet's edge, the wall acts on the part of the face that it covers.
static WallIntercept find_partial_intercept(CutCells *cut_cells, const WallCell *cell, int axis,
                                            int side) {
  WallIntercept intercept = find_intercept(cut_cells, cell, axis, side);
  if (!cut_cells->sheet_cover->data || cell->surface != NO_SOLID) return intercept;
  const Index3 face = index_beside(cell->at, axis, side);
  const double cover = *cut_cells_entry(cut_cells, cut_cells->sheet_cover[axis], face.at);
  if (cover == 0 || cover == 1 || intercept.surface_beyond != NO_SOLID) return intercept;
  if (intercept.surface == NO_SOLID)
    intercept =
        (WallIntercept){number_of(cut_cells, cut_cells_surface_of(cut_cells, face.at, axis)),
                        0.5 * intercept.distance, NO_SOLID};
  intercept.open = 1 - cover;
  return intercept;
}

static double mean_aperture_of(const CutCells *cut_cells, const int64_t at[AXES]) {
  double sum = 0, faces = 0;
  for (int face = 0; face < AXES * SIDES; face++) {
    if (is_flat(cut_cells, face / SIDES)) continue;
    sum += cut_cells_aperture(cut_cells, index_beside(at, face / SIDES, face % SIDES).at,
                              face / SIDES);
    faces++;
  }
  return sum > 0 ? sum / faces : cut_cells_fluid_fraction(cut_cells, at);
}

static bool is_small(const CutCells *cut_cells, const int64_t at[AXES]) {
  return mean_aperture_of(cut_cells, at) > SLIVER_RATIO * cut_cells_fluid_fraction(cut_cells, at);
}

// The digits of `path`, in base 6, are the faces through which it leaves each cell. Returns the
// product of their apertures, or 0 if the path uses an axis twice or leaves the box.
static double follow_path(const CutCells *cut_cells, Index3 *place, int path, int steps) {
  double width = 1;
  for (unsigned taken = 0; steps > 0 && width > 0; steps--, path /= AXES * SIDES) {
    const int axis = path % (AXES * SIDES) / SIDES, side = path % SIDES;
    if (taken >> axis & 1 || is_flat(cut_cells, axis)) return 0;
    taken |= 1U << axis;
    width *= cut_cells_aperture(cut_cells, index_beside(place->at, axis, side).at, axis);
    place->at[axis] += outward(side);
    if (!is_in_box(cut_cells, place->at)) return 0;
  }
  return width;
}

// The master is the nearest cell that is no sliver. Among equally near ones, the widest path wins.
static Index3 master_of(const CutCells *cut_cells, const int64_t at[AXES]) {
  Index3 best = index_beside(at, 0, 0);
  if (case_is_steady(cut_cells->config) || !is_small(cut_cells, at)) return best;
  double widest = 0;
  for (int steps = 1, paths = AXES * SIDES; steps <= AXES && widest == 0;
       steps++, paths *= AXES * SIDES) {
    for (int path = 0; path < paths; path++) {
      Index3 end = index_beside(at, 0, 0);
      const double width = follow_path(cut_cells, &end, path, steps);
      if (width > widest && !is_small(cut_cells, end.at)) widest = width, best = end;
    }
  }
  return best;
}

static int code_of(const int64_t at[AXES], const int64_t master[AXES]) {
  int code = 0;
  for (int axis = 0; axis < AXES; axis++)
    code = 3 * code + (int)wrap_int(master[axis] - at[axis], 3);
  return code;
}

static void add_cell(Builder *builder, const int64_t at[AXES]) {
  CutCells *cut_cells = builder->cut_cells;
  WallCell cell = {
      {at[0], at[1], at[2]}, surface_at_centre(cut_cells, at), .master = master_of(cut_cells, at)};
  for (int face = 0; face < AXES * SIDES; face++)
    cell.intercepts[face / SIDES][face % SIDES] =
        is_flat(cut_cells, face / SIDES)
            ? (WallIntercept){NO_SOLID, 0, NO_SOLID}
            : find_partial_intercept(cut_cells, &cell, face / SIDES, face % SIDES);
  cell.has_master = code_of(at, cell.master.at) != 0;
  *cut_cells_entry(cut_cells, builder->code, at) = (float)code_of(at, cell.master.at);
  *cut_cells_entry(cut_cells, builder->mean_aperture, at) = (float)mean_aperture_of(cut_cells, at);
  LIST_ADD(&builder->wall_cells->cells, cell);
}

// The master comes first.
static int list_members(const Builder *builder, Index3 master, Index3 members[OFFSETS]) {
  const CutCells *cut_cells = builder->cut_cells;
  const int64_t *centre = master.at;
  const Box around = box_grown(
      (Box){{centre[0], centre[1], centre[2]}, {centre[0] + 1, centre[1] + 1, centre[2] + 1}},
      (int64_t[]){!is_flat(cut_cells, 0), !is_flat(cut_cells, 1), !is_flat(cut_cells, 2)});
  int count = 0;
  members[count++] = master;
  FOR_EACH_CELL(at, around) {
    const int code = code_of(at, centre);
    if (code != 0 && *cut_cells_entry(cut_cells, builder->code, at) == (float)code)
      members[count++] = index_beside(at, 0, 0);
  }
  return count;
}

// Each member gets a part of the cluster's fluid volume in proportion to its open area. The largest
// Courant number among the members then bounds the cluster's.
static void add_cluster(const Builder *builder, Index3 master) {
  const CutCells *cut_cells = builder->cut_cells;
  WallCells *wall_cells = builder->wall_cells;
  Index3 members[OFFSETS];
  double volumes[OFFSETS], fluid = 0, open = 0;
  const int count = list_members(builder, master, members);
  for (int n = 0; n < count; n++) {
    volumes[n] = grid_control_volume(&cut_cells->config->grid, members[n].at, NO_AXIS);
    fluid += volumes[n] * cut_cells_fluid_fraction(cut_cells, members[n].at);
    open += volumes[n] * (double)*cut_cells_entry(cut_cells, builder->mean_aperture, members[n].at);
  }
  for (int n = 0; n < count; n++) {
    const int64_t *at = members[n].at;
    LIST_ADD(
        &wall_cells->members,
        (ClusterCell){.element = layout_index(&cut_cells->level.layout, at),
                      .fluid_weight = volumes[n] * cut_cells_fluid_fraction(cut_cells, at) / fluid,
                      .volume_weight = volumes[n] / fluid});
    if (box_contains(cut_cells->level.owned, at))
      LIST_ADD(
          &wall_cells->small_cells,
          (SmallCell){.at = NARROWED(at),
                      .is_small = n > 0,
                      .capacity = (double)*cut_cells_entry(cut_cells, builder->mean_aperture, at) *
                                  fluid / open});
  }
  LIST_ADD(&wall_cells->firsts, wall_cells->members.count);
}

static int compare_indices(const void *one, const void *other) {
  const int64_t *a = ((const Index3 *)one)->at, *b = ((const Index3 *)other)->at;
  const int axis = a[2] != b[2] ? 2 : a[1] != b[1];
  return ORDER_OF(a[axis], b[axis]);
}

// A master lies beside a sliver, so it is a wall cell too.
static Status add_clusters(const Builder *builder, Error *error) {
  WallCells *wall_cells = builder->wall_cells;
  LIST_OF(Index3) masters = {0};
  for (int64_t n = 0; n < wall_cells->cells.count; n++)
    LIST_ADD(&masters, wall_cells->cells.items[n].master);
  LIST_SORT(&masters, compare_indices);
  LIST_ADD(&wall_cells->firsts, 0);
  for (int64_t n = 0; n < masters.count; n++)
    if (n == 0 || compare_indices(&masters.items[n - 1], &masters.items[n]) != 0)
      add_cluster(builder, masters.items[n]);
  free(masters.items);
  TRY(LIST_CHECK(&masters, error));
  TRY(LIST_CHECK(&wall_cells->cells, error));
  TRY(LIST_CHECK(&wall_cells->small_cells, error));
  TRY(LIST_CHECK(&wall_cells->members, error));
  TRY(LIST_CHECK(&wall_cells->firsts, error));
  return solid_set_status(&builder->cut_cells->solid_set, error);
}

Status wall_cells_find(WallCells *wall_cells, CutCells *cut_cells, Error *error) {
  const Level *level = &cut_cells->level;
  *wall_cells = (WallCells){0};
  Builder builder = {wall_cells, cut_cells};
  level_cleared_fields(level, PRECISION_SINGLE, &builder.code, 1);
  level_cleared_fields(level, PRECISION_SINGLE, &builder.mean_aperture, 1);
  TRY(world_agree(level->world, device_status(level->device, error), error));
  FOR_EACH_CELL(at, level->owned) {
    if (is_wall_cell(cut_cells, at)) add_cell(&builder, at);
  }
  level_exchange(level, (Field[]){builder.code, builder.mean_aperture}, 2, MAX_HALO_DEPTH);
  return world_agree(level->world, add_clusters(&builder, error), error);
}

static int compare_with_cell(const void *place, const void *cell) {
  const Index3 other = index_beside(((const WallCell *)cell)->at, 0, 0);
  return compare_indices(place, &other);
}

// The cells were listed in the order of compare_indices.
const WallCell *wall_cell_at(const WallCells *wall_cells, const int64_t at[AXES]) {
  const Index3 place = index_beside(at, 0, 0);
  if (wall_cells->cells.count == 0) return NULL;
  return bsearch(&place, wall_cells->cells.items, (size_t)wall_cells->cells.count, sizeof(WallCell),
                 compare_with_cell);
}

void wall_cells_release(WallCells *wall_cells) {
  free(wall_cells->cells.items);
  free(wall_cells->small_cells.items);
  free(wall_cells->members.items);
  free(wall_cells->firsts.items);
  *wall_cells = (WallCells){0};
}
