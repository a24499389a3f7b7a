#include "conduction/contacts.h"

// A slanted contact is sampled by this many lines, squared, along each axis.
enum { LINES = 8 };

// A value that is nearer to a contact than this fraction of a cell is taken to be that far away.
static const double NEAREST = 1e-3;

// One cell, and one solid that does not conduct.
typedef struct {
  SolidWalls *walls;
  const Materials *materials;
  const Case *config;
  const int64_t *at;
  const Portion *owner;
  int solid;
} Contact;

// The solid that holds a point, or STILL_FLUID.
static int material_at(const Contact *contact, const double point[AXES]) {
  const int solid = solid_set_solid_at(&contact->materials->cut_cells->solid_set, point);
  return solid == NO_SOLID ? STILL_FLUID : solid;
}

// `crossing` may be NULL. One that belongs to a later solid has no patch of this one.
static int surface_of(const Contact *contact, const Crossing *crossing) {
  const Boundary *patch = crossing && crossing->solid == contact->solid ? crossing->patch : NULL;
  return (int)(patched_surface(contact->config, contact->solid, patch) -
               contact->config->surfaces.items);
}

// Successive pieces of one surface in one cell become one wall, with their conductances in
// parallel.
static void add_piece(const Contact *contact, SolidWall piece) {
  const Case *config = contact->config;
  if (boundary_is_permeable(config->surfaces.items[piece.surface].boundary) ||
      !condition_formula(case_condition(config, contact->materials->scalar, piece.surface)))
    return;
  memcpy(piece.at, contact->at, sizeof piece.at);
  SolidWalls *walls = contact->walls;
  SolidWall *last = walls->count > 0 ? &walls->items[walls->count - 1] : NULL;
  if (!last || last->surface != piece.surface || memcmp(last->at, piece.at, sizeof piece.at) != 0) {
    LIST_ADD(walls, piece);
    return;
  }
  const double area = last->area + piece.area;
  last->resistance = area / (last->area / last->resistance + piece.area / piece.resistance);
  for (int axis = 0; axis < AXES; axis++)
    last->point[axis] += piece.area / area * (piece.point[axis] - last->point[axis]);
  last->area = area;
}

// A contact that is a plane across the axis has the lesser of the two solids' sections.
static void add_plane(const Contact *contact, const Portion *portion, int axis, int side) {
  const Materials *materials = contact->materials;
  const Grid *grid = &contact->config->grid;
  const int64_t *at = contact->at;
  const HalfLine line = materials_half_line(materials, at, axis, side, portion->centroid);
  if (line.length == 0 || line.outermost != portion->solid) return;
  const double skin = materials_skin(materials, at, axis);
  const double plane = axis_node(&grid->axis[axis], at[axis] + side) - outward(side) * line.gap;
  const double inner = plane - outward(side) * skin, outer = plane + outward(side) * skin;
  const FaceShare other = materials_on_plane(materials, contact->solid, at, axis, outer);
  if (other.share == 0) return;
  const FaceShare own = materials_on_plane(materials, portion->solid, at, axis, inner);
  const bool is_within = own.share <= other.share;
  FaceShare lesser = is_within ? own : other;
  lesser.point[axis] = is_within ? outer : inner;
  if (own.share == 0 ||
      material_at(contact, lesser.point) != (is_within ? contact->solid : portion->solid))
    return;
  lesser.point[axis] = plane;
  Crossing crossing;
  const bool crosses = materials_first_crossing(
      materials, contact->solid, ray_through(lesser.point, axis, plane - skin, plane + skin),
      &crossing);
  SolidWall piece = {.surface = surface_of(contact, crosses ? &crossing : NULL),
                     .area = lesser.share * grid_face_area(grid, at, axis),
                     .resistance = materials_resistance(materials, contact->owner, axis, line) +
                                   materials_contact(materials, portion->solid, contact->solid)};
  memcpy(piece.point, lesser.point, sizeof piece.point);
  add_piece(contact, piece);
}

// A line stands for `section` of the area across its axis. Weighted by the cosine to the normal,
// the lines of the three axes add up to the contact's area.
static void add_crossing(const Contact *contact, Ray ray, const Crossing *crossing,
                         double section) {
  const Materials *materials = contact->materials;
  const int axis = ray.axis;
  const GridAxis *along = &contact->config->grid.axis[axis];
  const double skin = materials_skin(materials, contact->at, axis);
  SolidWall piece = {.surface = surface_of(contact, crossing),
                     .area = section * fabs(crossing->normal[axis])};
  memcpy(piece.point, ray.through, sizeof piece.point);
  piece.point[axis] = crossing->at + (crossing->enters ? skin : -skin);
  if (piece.area == 0 || piece.point[axis] < axis_node(along, contact->at[axis]) ||
      piece.point[axis] >= axis_node(along, contact->at[axis] + 1))
    return;
  const int touched = material_at(contact, piece.point);
  const Portion *portion = contact->owner;
  while (portion && portion->solid != touched) portion = materials_next(materials, portion);
  if (!portion) return;
  piece.point[axis] = crossing->at;
  double distance = 0, conductivity = 0;
  for (int n = 0; n < AXES; n++) {
    const double normal = crossing->normal[n];
    distance += normal * (piece.point[n] - contact->owner->centroid[n]);
    conductivity += normal * normal * materials_conductivity(materials, touched, n);
  }
  piece.resistance =
      fmax(fabs(distance), NEAREST * axis_width(along, contact->at[axis])) / conductivity +
      materials_contact(materials, touched, contact->owner->solid) +
      materials_contact(materials, touched, contact->solid);
  add_piece(contact, piece);
}

static void add_lines(const Contact *contact, int axis) {
  const Grid *grid = &contact->config->grid;
  const int64_t *at = contact->at;
  const double skin = materials_skin(contact->materials, at, axis);
  const int across[] = {(axis + 1) % AXES, (axis + 2) % AXES};
  const int counts[] = {axis_is_flat(&grid->axis[across[0]]) ? 1 : LINES,
                        axis_is_flat(&grid->axis[across[1]]) ? 1 : LINES};
  const double section = grid_face_area(grid, at, axis) / (counts[0] * counts[1]);
  for (int line = 0; line < counts[0] * counts[1]; line++) {
    const int places[] = {line % counts[0], line / counts[0]};
    double point[AXES] = {0};
    for (int n = 0; n < COUNT_OF(across); n++) {
      const GridAxis *along = &grid->axis[across[n]];
      point[across[n]] = axis_node(along, at[across[n]]) +
                         axis_width(along, at[across[n]]) * (places[n] + 0.5) / counts[n];
    }
    Ray ray = ray_through(point, axis, axis_node(&grid->axis[axis], at[axis]) - skin,
                          axis_node(&grid->axis[axis], at[axis] + 1) + skin);
    Crossing crossing;
    while (ray.from < ray.to &&
           materials_first_crossing(contact->materials, contact->solid, ray, &crossing)) {
      add_crossing(contact, ray, &crossing, section);
      ray.from = crossing.at + skin;
    }
  }
}

static void add_planes(const Contact *contact, int axis, int side) {
  const Materials *materials = contact->materials;
  const Portion *next =
      materials_owner(materials, index_beside(contact->at, axis, outward(side)).at);
  if (contact->owner->share == 1 && next && next->share == 1) return;
  for (const Portion *each = contact->owner; each; each = materials_next(materials, each))
    add_plane(contact, each, axis, side);
}

// Whether a solid does not conduct, and may prescribe something on itself or on a patch.
static bool prescribes(const Case *config, int solid, int scalar) {
  const Solid *own = &config->solids.items[solid];
  return !solid_conducts(own, scalar) &&
         (config->solids_have_patches ||
          condition_formula(case_condition(config, scalar, own->surface)));
}

void contacts_add(SolidWalls *walls, const Materials *materials, const int64_t at[AXES]) {
  const Case *config = materials->cut_cells->config;
  const Portion *owner = materials_owner(materials, at);
  if (!owner) return;
  bool is_slanted = false;
  for (const Portion *each = owner; each; each = materials_next(materials, each))
    is_slanted |= each->is_slanted;
  for (int solid = 0; solid < config->solids.count; solid++) {
    if (!prescribes(config, solid, materials->scalar) ||
        !box_contains(materials_cells_near(materials, solid), at))
      continue;
    const Contact contact = {walls, materials, config, at, owner, solid};
    for (int axis = 0; axis < AXES; axis++) {
      if (axis_is_flat(&config->grid.axis[axis])) continue;
      if (is_slanted)
        add_lines(&contact, axis);
      else
        for (int side = 0; side < SIDES; side++) add_planes(&contact, axis, side);
    }
  }
}
