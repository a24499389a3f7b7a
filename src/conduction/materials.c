#include "conduction/materials.h"

#include "geometry/cell_flags.h"
#include "shapes/fractions.h"

static const double LEAST_SHARE = 1e-4;

static const Case *config_of(const Materials *materials) { return materials->cut_cells->config; }

static const ScalarConditions *keys_of(const Materials *materials, int solid) {
  return &config_of(materials)->solids.items[solid].scalars;
}

static double fluid_conductivity(const Materials *materials) {
  return config_of(materials)->scalars.items[materials->scalar].conductivity;
}

double materials_conductivity(const Materials *materials, int solid, int axis) {
  if (solid == STILL_FLUID) return 1;
  return keys_of(materials, solid)->conductivities[materials->scalar][axis] /
         fluid_conductivity(materials);
}

static double own_contact(const Materials *materials, int solid) {
  return keys_of(materials, solid)->contact_resistances[materials->scalar] *
         fluid_conductivity(materials);
}

double materials_contact(const Materials *materials, int one, int other) {
  if (one == other || one == STILL_FLUID || other == STILL_FLUID) return 0;
  return own_contact(materials, one) + own_contact(materials, other);
}

const Portion *materials_owner(const Materials *materials, const int64_t at[AXES]) {
  if (!box_contains(materials->box, at)) return NULL;
  const int64_t first = materials->firsts[box_position(materials->box, at)];
  return first ? &materials->portions.items[first - 1] : NULL;
}

const Portion *materials_next(const Materials *materials, const Portion *portion) {
  return portion->next ? &materials->portions.items[portion->next - 1] : NULL;
}

bool materials_are_near(const Materials *materials, const int64_t at[AXES]) {
  for (int face = 0; face < AXES * SIDES; face++)
    if (materials_owner(materials, index_beside(at, face / SIDES, outward(face % SIDES)).at))
      return true;
  return materials_owner(materials, at);
}

static double least_share(const Materials *materials, const int64_t at[AXES]) {
  double least = LEAST_SHARE;
  for (int axis = 0; axis < AXES; axis++)
    least = fmax(least, 4 * materials->cut_cells->solid_set.tolerance[axis] /
                            axis_width(&config_of(materials)->grid.axis[axis], at[axis]));
  return least;
}

double materials_skin(const Materials *materials, const int64_t at[AXES], int axis) {
  return 2 * least_share(materials, at) *
         axis_width(&config_of(materials)->grid.axis[axis], at[axis]);
}

// Follow it with isolate(materials, NO_SOLID).
static SolidSet *isolate(const Materials *materials, int solid) {
  SolidSet *solid_set = &materials->cut_cells->solid_set;
  solid_set->isolated =
      solid == NO_SOLID || solid == STILL_FLUID ? NULL : &config_of(materials)->solids.items[solid];
  return solid_set;
}

static bool conducts_better(const Materials *materials, const Portion *one, const Portion *other) {
  double excess = 0;
  for (int axis = 0; axis < AXES; axis++)
    excess += materials_conductivity(materials, one->solid, axis) -
              materials_conductivity(materials, other->solid, axis);
  return excess != 0 ? excess > 0 : one->share > other->share + LEAST_SHARE;
}

static void add_portion(Materials *materials, int solid, const int64_t at[AXES], bool is_cut) {
  int64_t *first = &materials->firsts[box_position(materials->box, at)];
  Portion portion = {solid, .share = 1, .next = *first};
  grid_position(&config_of(materials)->grid, at, NO_AXIS, portion.centroid);
  if (is_cut) {
    const Fraction fraction = fraction_of(&materials->cut_cells->solid_set, at, NO_AXIS, 0);
    if (fraction.fluid < least_share(materials, at)) return;
    if (fraction.fluid < 1 - 1e-9) {
      portion.share = fraction.fluid;
      portion.is_slanted = fraction.is_slanted;
      memcpy(portion.centroid, fraction.centroid, sizeof portion.centroid);
    }
  }
  LIST_ADD(&materials->portions, portion);
  if (materials->portions.out_of_memory) return;
  Portion *added = &materials->portions.items[materials->portions.count - 1];
  Portion *owner = *first ? &materials->portions.items[*first - 1] : NULL;
  if (!owner || conducts_better(materials, added, owner)) {
    *first = materials->portions.count;
    return;
  }
  added->next = owner->next;
  owner->next = materials->portions.count;
}

bool materials_has_fluid(const Materials *materials, const int64_t at[AXES]) {
  double rest = 1;
  for (const Portion *each = materials_owner(materials, at); each;
       each = materials_next(materials, each))
    rest -= each->share;
  const double least = least_share(materials, at);
  return rest >= least &&
         fraction_of(&materials->cut_cells->solid_set, at, NO_AXIS, 0).fluid >= least;
}

void materials_add_fluid(Materials *materials, const int64_t at[AXES]) {
  add_portion(materials, STILL_FLUID, at, true);
}

Box materials_cells_near(const Materials *materials, int solid) {
  const Bounds *bounds = &materials->cut_cells->solid_set.bodies[solid].bounds;
  Box near = materials->cut_cells->level.owned;
  for (int axis = 0; axis < AXES && !config_of(materials)->solids.items[solid].invert; axis++) {
    const GridAxis *along = &config_of(materials)->grid.axis[axis];
    if (along->periodic) continue;
    near.lo[axis] = max_int(near.lo[axis], axis_cell_at(along, bounds->lo[axis]) - 2);
    near.hi[axis] = min_int(near.hi[axis], axis_cell_at(along, bounds->hi[axis]) + 3);
    near.hi[axis] = max_int(near.hi[axis], near.lo[axis]);
  }
  return near;
}

static Status add_solid(Materials *materials, int solid, Error *error) {
  Level near = materials->cut_cells->level;
  near.owned = materials_cells_near(materials, solid);
  if (box_cells(near.owned) == 0) return STATUS_OK;
  Arena scratch = {0};
  CellFlags flags;
  const Status status = cell_flags_find(&flags, isolate(materials, solid), &near, &scratch, error);
  const Box cells = status == STATUS_OK ? flags.box : (Box){{0}, {0}};
  FOR_EACH_CELL(at, cells) {
    const unsigned bits = cell_flags_at(&flags, at);
    if (bits & CELL_CUT || !(bits & CELL_SOLID)) add_portion(materials, solid, at, bits & CELL_CUT);
  }
  isolate(materials, NO_SOLID);
  arena_release(&scratch);
  return status;
}

Status materials_find(Materials *materials, CutCells *cut_cells, int scalar, Error *error) {
  const Case *config = cut_cells->config;
  *materials = (Materials){cut_cells, scalar,
                           box_grown(cut_cells->level.owned, cut_cells->level.layout.reach)};
  materials->firsts =
      calloc((size_t)max_int(box_cells(materials->box), 1), sizeof *materials->firsts);
  if (!materials->firsts) return FAIL(error, STATUS_SYSTEM, "out of memory for the solids' cells");
  for (int solid = 0; solid < config->solids.count; solid++)
    if (solid_conducts(&config->solids.items[solid], scalar))
      TRY(add_solid(materials, solid, error));
  return LIST_CHECK(&materials->portions, error);
}

void materials_release(Materials *materials) {
  free(materials->firsts);
  free(materials->portions.items);
  *materials = (Materials){0};
}

FaceShare materials_on_face(const Materials *materials, const Portion *portion,
                            const int64_t at[AXES], int axis, int side) {
  const Index3 face = index_beside(at, axis, side);
  FaceShare covered = {1};
  grid_position(&config_of(materials)->grid, face.at, axis, covered.point);
  if (portion->share == 1) return covered;
  SolidSet *solid_set = isolate(materials, portion->solid);
  const Fraction fraction =
      fraction_of(solid_set, face.at, axis, -2 * outward(side) * solid_set->tolerance[axis]);
  isolate(materials, NO_SOLID);
  covered.share = fraction.fluid;
  for (int n = 0; n < AXES; n++)
    if (n != axis) covered.point[n] = fraction.inside[n];
  return covered;
}

FaceShare materials_on_plane(const Materials *materials, int solid, const int64_t at[AXES],
                             int axis, double coordinate) {
  const double offset = coordinate - axis_node(&config_of(materials)->grid.axis[axis], at[axis]);
  const Fraction fraction = fraction_of(isolate(materials, solid), at, axis, offset);
  isolate(materials, NO_SOLID);
  FaceShare covered = {fraction.fluid};
  memcpy(covered.point, fraction.inside, sizeof covered.point);
  covered.point[axis] = coordinate;
  return covered;
}

bool materials_first_crossing(const Materials *materials, int solid, Ray ray, Crossing *crossing) {
  const Trace *trace = solid_set_trace(isolate(materials, solid), ray);
  isolate(materials, NO_SOLID);
  if (trace->crossings.count == 0) return false;
  *crossing = trace->crossings.items[0];
  return true;
}

// Adds one solid's stretches of a ray that ends at the cell's face on `side`. Returns their length.
static double add_stretches(const Materials *materials, int solid, Ray ray, int side,
                            HalfLine *line) {
  const Trace *trace = solid_set_trace(isolate(materials, solid), ray);
  const Crossing *crossings = trace->crossings.items;
  const int64_t count = trace->crossings.count;
  double length = 0;
  for (int64_t n = trace->solid == NO_SOLID ? 0 : 1; n <= count; n += 2) {
    const double from = n > 0 ? crossings[n - 1].at : ray.from;
    const double to = n < count ? crossings[n].at : ray.to;
    const double gap = side == SIDE_LOW ? from - ray.from : ray.to - to;
    const int64_t outer = side == SIDE_LOW ? n - 1 : n;
    length += to - from;
    if (line->outermost != NO_SOLID && gap >= line->gap) continue;
    line->outermost = solid;
    line->gap = gap;
    line->cosine = outer >= 0 && outer < count ? fabs(crossings[outer].normal[ray.axis]) : 1;
  }
  isolate(materials, NO_SOLID);
  return length;
}

HalfLine materials_half_line(const Materials *materials, const int64_t at[AXES], int axis, int side,
                             const double point[AXES]) {
  const Portion *owner = materials_owner(materials, at);
  const double start = owner->centroid[axis];
  const double face = axis_node(&config_of(materials)->grid.axis[axis], at[axis] + side);
  if (owner->share == 1) return (HalfLine){fabs(face - start), 0, owner->solid, 0, 1};
  const double slack = materials->cut_cells->solid_set.tolerance[axis];
  const double end = face - outward(side) * slack;
  const Ray ray = ray_through(point, axis, fmin(start, end), fmax(start, end));
  HalfLine line = {.outermost = NO_SOLID, .cosine = 1};
  for (const Portion *portion = owner; portion; portion = materials_next(materials, portion)) {
    double length = add_stretches(materials, portion->solid, ray, side, &line);
    if (line.outermost == portion->solid && line.gap == 0) length += slack;
    line.length += length;
    if (portion == owner || length == 0) continue;
    line.excess += length * (1 / materials_conductivity(materials, portion->solid, axis) -
                             1 / materials_conductivity(materials, owner->solid, axis));
    if (portion->solid != STILL_FLUID && owner->solid != STILL_FLUID)
      line.excess += 2 * own_contact(materials, portion->solid);
  }
  // The line enters the outermost solid, but does not leave it.
  if (line.outermost != NO_SOLID && materials_contact(materials, line.outermost, owner->solid) > 0)
    line.excess += own_contact(materials, owner->solid) - own_contact(materials, line.outermost);
  return line;
}

double materials_resistance(const Materials *materials, const Portion *owner, int axis,
                            HalfLine line) {
  const double plain = line.length / materials_conductivity(materials, owner->solid, axis);
  return fmax(plain + line.excess, 0.1 * plain);
}

// The resistance between the centres of two cells, each taken as in its owner, along a line.
static double line_resistance(const Materials *materials, const Index3 cells[SIDES], int axis,
                              const double point[AXES]) {
  const GridAxis *along = &config_of(materials)->grid.axis[axis];
  double resistance = 0;
  int meeting[SIDES];
  for (int side = 0; side < SIDES; side++) {
    const int64_t *at = cells[side].at;
    const HalfLine line = materials_half_line(materials, at, axis, 1 - side, point);
    if (line.outermost == NO_SOLID || line.gap > materials_skin(materials, at, axis))
      return INFINITY;
    const double plain =
        0.5 * axis_width(along, at[axis]) /
        materials_conductivity(materials, materials_owner(materials, at)->solid, axis);
    resistance += fmax(plain + line.excess, 0.1 * plain);
    meeting[side] = line.outermost;
  }
  return resistance + materials_contact(materials, meeting[SIDE_LOW], meeting[SIDE_HIGH]);
}

double materials_conductance(const Materials *materials, const int64_t at[AXES], int axis) {
  const Index3 cells[SIDES] = {index_beside(at, axis, -1), index_beside(at, axis, 0)};
  const Portion *owners[SIDES] = {materials_owner(materials, cells[SIDE_LOW].at),
                                  materials_owner(materials, at)};
  if (!owners[SIDE_LOW] || !owners[SIDE_HIGH]) return 0;
  double covered[SIDES] = {0};
  for (int side = 0; side < SIDES; side++)
    for (const Portion *each = owners[side]; each; each = materials_next(materials, each))
      covered[side] += materials_on_face(materials, each, cells[side].at, axis, 1 - side).share;
  if (!owners[SIDE_LOW]->next && !owners[SIDE_HIGH]->next && owners[0]->solid == owners[1]->solid)
    return fmin(covered[0], covered[1]) * materials_conductivity(materials, owners[0]->solid, axis);
  // The lines pass through the side that covers less or, failing that, has several solids.
  const int side = fabs(covered[SIDE_LOW] - covered[SIDE_HIGH]) > LEAST_SHARE
                       ? covered[SIDE_HIGH] < covered[SIDE_LOW]
                       : owners[SIDE_HIGH]->next != 0;
  double sum = 0;
  for (const Portion *each = owners[side]; each; each = materials_next(materials, each)) {
    const FaceShare face = materials_on_face(materials, each, cells[side].at, axis, 1 - side);
    if (face.share > 0) sum += face.share / line_resistance(materials, cells, axis, face.point);
  }
  return sum * axis_gap(&config_of(materials)->grid.axis[axis], at[axis]);
}
