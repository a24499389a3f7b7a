#include "conduction/interfaces.h"

#include "shapes/fractions.h"

// The flow closes faces that are all but covered. Up to this share, that is not a wall of its own.
static const double LEAST_CLOSED = 0.02;

// A value that is nearer to a wall than this fraction of a cell is taken to be that far away.
static const double NEAREST = 1e-3;

// The part of a face that has the cell's fluid before it, and is closed all the same.
typedef struct {
  double share;
  int solid; // just beyond the face, or NO_SOLID if that is fluid which the flow leaves out
} ClosedFace;

static ClosedFace closed_face(const Materials *materials, const int64_t at[AXES], int axis,
                              int side) {
  CutCells *cut_cells = materials->cut_cells;
  const Index3 face = index_beside(at, axis, side);
  const double aperture = cut_cells_aperture(cut_cells, face.at, axis);
  if (aperture == 1 || axis_is_flat(&cut_cells->config->grid.axis[axis]) ||
      cut_cells_region(cut_cells, at) == NO_REGION ||
      cut_cells_boundary_of(cut_cells, face.at, axis))
    return (ClosedFace){0, NO_SOLID};
  const double skin = outward(side) * materials_skin(materials, at, axis);
  Fraction before = fraction_of(&cut_cells->solid_set, face.at, axis, -skin);
  if (before.fluid - aperture <= LEAST_CLOSED) return (ClosedFace){0, NO_SOLID};
  before.inside[axis] += 2 * skin;
  return (ClosedFace){before.fluid - aperture,
                      solid_set_solid_at(&cut_cells->solid_set, before.inside)};
}

Index3 interface_solid_cell(const Interface *interface) {
  const int face = interface->crossed_face;
  return face == WITHIN_CELL ? index_beside(interface->at, 0, 0)
                             : index_beside(interface->at, face / SIDES, outward(face % SIDES));
}

// A thin part closes whole faces, but a link has only the area of its true surface. Where that is
// slanted, the faces form steps, whose projections on it add up to its area. Where it is not, a
// face may have only an edge of the part behind it, of this `length` along the axis.
static double wetted_share(const Materials *materials, const Portion *owner, int axis,
                           double closed, double length, double width) {
  if (owner->share == 1) return closed;
  const WallPlanes near = solid_set_walls_near(&materials->cut_cells->solid_set, owner->centroid);
  const double *normal = near.walls[0].normal;
  if (near.count > 0 && fmax(fabs(normal[0]), fmax(fabs(normal[1]), fabs(normal[2]))) < 1 - 1e-6)
    return closed * fabs(normal[axis]);
  double share = 0;
  for (const Portion *each = owner; each; each = materials_next(materials, each))
    share += each->share;
  return length > 0 ? fmin(closed, share * width / length) : closed;
}

// The solid that gives a link its surface, or NO_SOLID if the cell has only still fluid.
static int wetted_solid(const Materials *materials, const Portion *owner, int outermost) {
  if (outermost != NO_SOLID && outermost != STILL_FLUID) return outermost;
  if (owner->solid == STILL_FLUID) owner = materials_next(materials, owner);
  return owner ? owner->solid : NO_SOLID;
}

static Interface cross_link(const Materials *materials, const int64_t at[AXES], int axis, int side,
                            ClosedFace closed) {
  const Case *config = materials->cut_cells->config;
  const GridAxis *along = &config->grid.axis[axis];
  Interface link = {{at[0], at[1], at[2]}, axis * SIDES + side, NO_SOLID};
  const Index3 next = interface_solid_cell(&link);
  const Portion *owner = materials_owner(materials, next.at);
  if (closed.share == 0 || !owner ||
      (closed.solid != NO_SOLID &&
       !solid_conducts(&config->solids.items[closed.solid], materials->scalar)))
    return link;
  const HalfLine near = materials_half_line(materials, next.at, axis, 1 - side, owner->centroid);
  const HalfLine far = materials_half_line(materials, next.at, axis, side, owner->centroid);
  const int solid = wetted_solid(materials, owner, near.outermost);
  if (solid == NO_SOLID) return link;
  link.surface = config->solids.items[solid].surface;
  link.area = wetted_share(materials, owner, axis, closed.share, near.length + far.length,
                           axis_width(along, next.at[axis])) *
              grid_face_area(&config->grid, at, axis);
  link.distance = 0.5 * axis_width(along, at[axis]);
  link.gap = near.gap * near.cosine;
  link.resistance =
      fmax(near.length * near.cosine / materials_conductivity(materials, owner->solid, axis) +
               near.excess,
           0);
  memcpy(link.point, owner->centroid, sizeof link.point);
  link.point[axis] = axis_node(along, at[axis] + side) + outward(side) * near.gap;
  return link;
}

Interface interface_through(const Materials *materials, const int64_t at[AXES], int axis,
                            int side) {
  return cross_link(materials, at, axis, side, closed_face(materials, at, axis, side));
}

// One cell of fluid, with its entries in the list of cut cells.
typedef struct {
  const Materials *materials;
  const CutCell *first, *last;
  Fraction fraction;
  ClosedFace closed[AXES * SIDES];
  Interface crossing[AXES * SIDES];
  const CutCell *holders[AXES * SIDES]; // the entries whose walls include the closed faces
} WettedCell;

static const CutCell *entry_of(const WettedCell *cell, int solid) {
  const CutCell *found = NULL;
  for (const CutCell *entry = cell->first; entry <= cell->last; entry++)
    if (entry->solid == solid && (!found || entry->area > found->area)) found = entry;
  return found ? found : cell->last;
}

static void find_crossings(WettedCell *cell) {
  const Case *config = cell->materials->cut_cells->config;
  for (int face = 0; face < AXES * SIDES; face++) {
    const ClosedFace closed = cell->closed[face] =
        closed_face(cell->materials, cell->first->at, face / SIDES, face % SIDES);
    Interface *link = &cell->crossing[face];
    *link = cross_link(cell->materials, cell->first->at, face / SIDES, face % SIDES, closed);
    const int solid =
        link->area > 0 ? (int)(config->surfaces.items[link->surface].solid - config->solids.items)
                       : closed.solid;
    cell->holders[face] = entry_of(cell, solid);
    if (cell->holders[face]->solid == solid) link->surface = cell->holders[face]->surface;
  }
}

// Where the walls are planes of the grid, or meet in an edge, each medium is taken as a layer.
static void measure_layers(const WettedCell *cell, const Portion *portion,
                           const double vector[AXES], Interface *link) {
  const Grid *grid = &cell->materials->cut_cells->config->grid;
  const double volume = grid_control_volume(grid, link->at, NO_AXIS);
  const double sum = fabs(vector[0]) + fabs(vector[1]) + fabs(vector[2]);
  double width = 0, conductivity = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double weight = fabs(vector[axis]) / sum;
    width += weight * axis_width(&grid->axis[axis], link->at[axis]);
    conductivity += weight * materials_conductivity(cell->materials, portion->solid, axis);
  }
  link->distance =
      0.5 * fmin(fmax(cell->fraction.fluid * volume / link->area, NEAREST * width), width);
  link->resistance = 0.5 * fmin(portion->share * volume / link->area, width) / conductivity;
  for (int axis = 0; axis < AXES; axis++)
    link->point[axis] = link->centroid[axis] + link->distance * vector[axis] / sum;
}

// The solid's flux through the wall follows the conormal K n. The link acts near the foot of the
// smaller medium's centroid, since that has the poorer gradient. A wall function takes none.
static void measure_slanted(const WettedCell *cell, const Portion *owner, const double vector[AXES],
                            Interface *link) {
  CutCells *cut_cells = cell->materials->cut_cells;
  double normal[AXES], conormal[AXES], between[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    normal[axis] = -vector[axis] / link->area;
    conormal[axis] = materials_conductivity(cell->materials, owner->solid, axis) * normal[axis];
    between[axis] = link->centroid[axis] - owner->centroid[axis];
  }
  const double span = dot(normal, between);
  const WallPlanes near = solid_set_walls_near(&cut_cells->solid_set, link->centroid);
  if (!(span > 0) || near.count == 0) return;
  link->distance = fmin(fmax(wall_distance(near.walls, link->centroid), NEAREST * span), span);
  link->resistance = (span - link->distance) / dot(normal, conormal);
  const double fluid = scalars_are_turbulent(cut_cells->config) ? 1 : cell->fraction.fluid;
  for (int axis = 0; axis < AXES; axis++) {
    link->along_wall[IN_FLUID][axis] = -fluid * (between[axis] - span * normal[axis]);
    link->point[axis] =
        link->centroid[axis] - link->distance * normal[axis] + link->along_wall[IN_FLUID][axis];
    link->along_wall[IN_SOLID][axis] =
        link->point[axis] - owner->centroid[axis] - link->resistance * conormal[axis];
  }
}

static Interface inner_link(const WettedCell *cell, const CutCell *entry) {
  const Materials *materials = cell->materials;
  const Grid *grid = &materials->cut_cells->config->grid;
  const int64_t *at = entry->at;
  Interface link = {{at[0], at[1], at[2]}, WITHIN_CELL, entry->surface};
  const Portion *owner = materials_owner(materials, at), *portion = owner;
  while (portion && portion->solid != entry->solid) portion = materials_next(materials, portion);
  if (!portion) return link;
  double vector[AXES], largest = 0;
  memcpy(vector, entry->normal, sizeof vector);
  for (int face = 0; face < AXES * SIDES; face++)
    if (cell->holders[face] == entry)
      vector[face / SIDES] -=
          outward(face % SIDES) * cell->closed[face].share * grid_face_area(grid, at, face / SIDES);
  for (int axis = 0; axis < AXES; axis++)
    largest = fmax(largest, fabs(vector[axis]) / grid_face_area(grid, at, axis));
  if (largest < 1e-6) return link;
  link.area = cell->fraction.is_slanted ? sqrt(dot(vector, vector))
                                        : fabs(vector[0]) + fabs(vector[1]) + fabs(vector[2]);
  memcpy(link.centroid, cell->fraction.centroid, sizeof link.centroid);
  measure_layers(cell, portion, vector, &link);
  if (portion != owner)
    link.resistance =
        2 * link.resistance + materials_contact(materials, owner->solid, entry->solid);
  else if (cell->fraction.is_slanted)
    measure_slanted(cell, owner, vector, &link);
  return link;
}

static bool is_linked(const Materials *materials, const Interface *link) {
  return link->area > 0 &&
         case_condition(materials->cut_cells->config, materials->scalar, link->surface)->conducts;
}

static void add_cell(Interfaces *interfaces, WettedCell *cell) {
  const Materials *materials = cell->materials;
  const int64_t *at = cell->first->at;
  double position[AXES]; // of the fluid's value
  grid_position(&materials->cut_cells->config->grid, at, NO_AXIS, position);
  cell->fraction = fraction_of(&materials->cut_cells->solid_set, at, NO_AXIS, 0);
  find_crossings(cell);
  for (const CutCell *entry = cell->first; entry <= cell->last; entry++) {
    const Interface link = inner_link(cell, entry);
    if (!is_linked(materials, &link)) continue;
    LIST_ADD(interfaces, link);
    memcpy(position, link.centroid, sizeof position);
  }
  for (int face = 0; face < AXES * SIDES; face++) {
    Interface *link = &cell->crossing[face];
    if (!is_linked(materials, link)) continue;
    const GridAxis *along = &materials->cut_cells->config->grid.axis[face / SIDES];
    const double node = axis_node(along, at[face / SIDES] + face % SIDES);
    link->distance = fmax(fabs(node - position[face / SIDES]), NEAREST * link->distance);
    LIST_ADD(interfaces, *link);
  }
}

Status interfaces_find(Interfaces *interfaces, const Materials *materials, Error *error) {
  const CutCells *cut_cells = materials->cut_cells;
  // The entries of wires come last.
  for (int64_t n = 0; n < cut_cells->cells.count && !cut_cells->cells.items[n].wire; n++) {
    WettedCell cell = {materials, &cut_cells->cells.items[n]};
    while (cut_cells->cells.items[n].is_secondary) n++;
    cell.last = &cut_cells->cells.items[n];
    if (materials_are_near(materials, cell.first->at)) add_cell(interfaces, &cell);
  }
  return LIST_CHECK(interfaces, error);
}
