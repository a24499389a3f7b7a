#include "measure/surface_elements.h"

#include "geometry/whole_cells.h"
#include "kernels/measure/surface_loads.h"

// The lists of one surface or part, before they go to the device.
typedef struct {
  LIST_OF(BoundaryElement) box;
  LIST_OF(ImmersedFace) faces;
  LIST_OF(WallElement) cells;
} HostLists;

// Copies the items to the device, and frees them.
static Status upload_list(ElementList *list, const Level *level, void *items, int64_t count,
                          int64_t item_bytes, Status status) {
  *list =
      (ElementList){.list = device_clone(level->device, items, count * item_bytes), .count = count};
  free(items);
  return status;
}

#define UPLOAD_LIST(to, level, list, error)                                                        \
  upload_list((to), (level), (list).items, (list).count, sizeof *(list).items,                     \
              LIST_CHECK(&(list), (error)))

static BoundaryElement box_contact(const CutCells *cut_cells, const Boundary *boundary,
                                   const int64_t face[AXES], int axis, int side) {
  const Index3 cell = index_beside(face, axis, -side),
               inward = index_beside(face, axis, -outward(side));
  return (BoundaryElement){.at = NARROWED(cell.at),
                           .wetted = (float)cut_cells_aperture(cut_cells, face, axis),
                           .axis = (uint8_t)axis,
                           .side = (uint8_t)side,
                           .is_no_slip = boundary_is_no_slip(boundary),
                           .is_outlet = boundary_is_outlet(boundary) &&
                                        cut_cells_aperture(cut_cells, face, axis) > 0,
                           .extrapolates = cut_cells->config->grid.axis[axis].cells > 1 &&
                                           cut_cells_aperture(cut_cells, inward.at, axis) > 0};
}

// The part of a surface that lies in one cell. `normal` is its area vector, out of the fluid.
typedef struct {
  double position[AXES], normal[AXES], area;
} WallPiece;

// Adds the loads that a uniform pressure exerts on the piece, if its fluid reaches an outlet.
static void add_uniform_pressure(SurfaceElements *elements, const CutCells *cut_cells,
                                 const int64_t cell[AXES], WallPiece piece) {
  const double offset = cut_cells->config->pressure_offset;
  const int region = cut_cells_region(cut_cells, cell);
  if (!case_has_boundary(cut_cells->config, boundary_is_outlet) || region == NO_REGION ||
      (cut_cells_has_solids(cut_cells) && !cut_cells->regions.items[region].has_outlet))
    return;
  Terms terms;
  set_load(&terms, piece.position, piece.normal);
  terms.sums[LOAD_PRESSURE] = piece.area;
  for (int n = 0; n < LOAD_SUMS; n++) reduction_add(&elements->unit_load, n, terms.sums[n]);
  for (int n = 0; n < LOAD_SUMS && offset != 0; n++)
    reduction_add(&elements->offset_load, n, offset * terms.sums[n]);
}

static void list_box_face(SurfaceElements *elements, HostLists *lists, const Domain *domain,
                          int axis, int side) {
  const CutCells *cut_cells = &domain->cut_cells;
  const Box layer = level_boundary_faces(&domain->level, axis, side);
  FOR_EACH_CELL(at, layer) {
    const Boundary *boundary = cut_cells_boundary_of(cut_cells, at, axis);
    const Index3 cell = index_beside(at, axis, -side);
    if (!boundary || cut_cells_region(cut_cells, cell.at) == NO_REGION) continue;
    LIST_ADD(&lists[boundary->surface].box, box_contact(cut_cells, boundary, at, axis, side));
    WallPiece piece = {.area = cut_cells_aperture(cut_cells, at, axis) *
                               grid_face_area(&domain->config->grid, at, axis)};
    piece.normal[axis] = outward(side) * piece.area;
    grid_position(&domain->config->grid, at, axis, piece.position);
    reduction_add(&elements[boundary->surface].area, 0, piece.area);
    add_uniform_pressure(&elements[boundary->surface], cut_cells, cell.at, piece);
  }
}

static ImmersedFace immersed_face(const Grid *grid, const WallFace *face) {
  const double volume = grid_control_volume(grid, face->at, face->axis);
  return (ImmersedFace){.at = NARROWED(face->at),
                        .axis = (uint8_t)face->axis,
                        .closed = (1 - face->aperture) * volume,
                        .friction = wall_face_shear_coeff(face) * volume};
}

static void list_wall_faces(HostLists *lists, const CutCells *cut_cells) {
  const Case *config = cut_cells->config;
  for (int64_t n = 0; n < cut_cells->wall_faces.count; n++) {
    const WallFace *face = &cut_cells->wall_faces.items[n];
    const ImmersedFace element = immersed_face(&config->grid, face);
    if (face->surface && face->surface->solid)
      LIST_ADD(&lists[face->surface - config->surfaces.items].faces, element);
    if (face->part != NO_PART) LIST_ADD(&lists[part_row(config, face->part)].faces, element);
  }
}

// Counts the faces at walls in one plane, and stores them unless `list` is NULL.
static int64_t list_plane_of_faces(const CutCells *cut_cells, int64_t plane, ImmersedFace *list) {
  int64_t count = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const Box all = level_points(&cut_cells->level, axis);
    const Box faces = box_with_range(all, 2, plane, min_int(plane + 1, all.hi[2]));
    FOR_EACH_CELL(at, faces) {
      if (!whole_cells_face_is_at_wall(cut_cells, at, axis)) continue;
      if (list)
        list[count] = immersed_face(&cut_cells->config->grid,
                                    &(WallFace){.at = {at[0], at[1], at[2]},
                                                .axis = axis,
                                                .aperture = cut_cells_aperture(cut_cells, at, axis),
                                                .wall_coeff = *cut_cells_entry(
                                                    cut_cells, cut_cells->wall_coeff[axis], at)});
      count++;
    }
  }
  return count;
}

static Status list_faces_of_whole_cells(SurfaceElements *elements, const Domain *domain,
                                        Error *error) {
  const CutCells *cut_cells = &domain->cut_cells;
  const Box faces = level_points(&domain->level, 2);
  const int64_t planes = box_extent(faces, 2);
  int64_t *first = calloc((size_t)planes + 1, sizeof *first);
  if (!first) return FAIL(error, STATUS_SYSTEM, "out of memory for a list");
#pragma omp parallel for schedule(dynamic) num_threads(domain->level.world->threads)
  for (int64_t n = 0; n < planes; n++)
    first[n + 1] = list_plane_of_faces(cut_cells, faces.lo[2] + n, NULL);
  for (int64_t n = 0; n < planes; n++) first[n + 1] += first[n];
  const int64_t count = first[planes];
  ImmersedFace *list = calloc((size_t)count + 1, sizeof *list);
#pragma omp parallel for schedule(dynamic) num_threads(domain->level.world->threads)
  for (int64_t n = 0; n < (list ? planes : 0); n++)
    list_plane_of_faces(cut_cells, faces.lo[2] + n, list + first[n]);
  free(first);
  if (!list) return FAIL(error, STATUS_SYSTEM, "out of memory for a list");
  return upload_list(&elements->faces, &domain->level, list, count, sizeof *list, STATUS_OK);
}

static WallElement wall_element(const CutCells *cut_cells, const CutCell *cell) {
  WallElement contact = {.at = NARROWED(cell->at), .area = cell->area};
  memcpy(contact.normal, cell->normal, sizeof contact.normal);
  const bool is_open = boundary_is_permeable(cut_cell_surface(cut_cells->config, cell)->boundary);
  for (int axis = 0; axis < AXES && !cell->is_secondary && !is_open; axis++) {
    const double counted =
        0.5 * (cut_cells_aperture(cut_cells, cell->at, axis) +
               cut_cells_aperture(cut_cells, index_beside(cell->at, axis, 1).at, axis));
    contact.volume_defect[axis] = (cut_cells_fluid_fraction(cut_cells, cell->at) - counted) *
                                  grid_control_volume(&cut_cells->config->grid, cell->at, NO_AXIS);
  }
  return contact;
}

// Adds a wall to the sums that do not depend on the flow.
static void add_wall(SurfaceElements *elements, const CutCells *cut_cells, const int64_t at[AXES],
                     const WallElement *wall) {
  reduction_add(&elements->area, 0, wall->area);
  WallPiece piece = {.normal = {wall->normal[0], wall->normal[1], wall->normal[2]},
                     .area = wall->area};
  grid_position(&cut_cells->config->grid, at, NO_AXIS, piece.position);
  add_uniform_pressure(elements, cut_cells, at, piece);
}

static void list_cut_cells(SurfaceElements *elements, HostLists *lists, const CutCells *cut_cells) {
  const Case *config = cut_cells->config;
  for (int64_t n = 0; n < cut_cells->cells.count; n++) {
    const CutCell *cell = &cut_cells->cells.items[n];
    const int64_t row = cut_cell_surface(config, cell) - config->surfaces.items;
    const WallElement contact = wall_element(cut_cells, cell);
    LIST_ADD(&lists[row].cells, contact);
    add_wall(&elements[row], cut_cells, cell->at, &contact);
  }
}

static void list_pieces(SurfaceElements *elements, HostLists *lists, const CutCells *cut_cells) {
  for (int64_t n = 0; n < cut_cells->pieces.count; n++) {
    const PartPiece *piece = &cut_cells->pieces.items[n];
    const CutCell *cell = &cut_cells->cells.items[piece->cell];
    const int row = part_row(cut_cells->config, piece->part);
    WallElement contact = wall_element(cut_cells, cell);
    contact.area *= piece->share;
    for (int axis = 0; axis < AXES; axis++) {
      contact.normal[axis] = piece->normal[axis];
      contact.volume_defect[axis] *= piece->share_across[axis];
    }
    LIST_ADD(&lists[row].cells, contact);
    add_wall(&elements[row], cut_cells, cell->at, &contact);
  }
}

static bool upload_lists(SurfaceElements *elements, const Level *level, HostLists *lists,
                         Error *error) {
  const Status of_box = UPLOAD_LIST(&elements->box, level, lists->box, error);
  const Status of_faces = UPLOAD_LIST(&elements->faces, level, lists->faces, error);
  const Status of_cells = UPLOAD_LIST(&elements->cells, level, lists->cells, error);
  return of_box == STATUS_OK && of_faces == STATUS_OK && of_cells == STATUS_OK;
}

Status surface_elements_create(SurfaceElements *elements, const Domain *domain, Error *error) {
  const Case *config = domain->config;
  const CutCells *cut_cells = &domain->cut_cells;
  const int rows = case_surfaces_and_parts(config);
  Arena scratch = {0};
  HostLists *lists;
  TRY_ALLOC(&scratch, lists, rows, error);
  for (int n = 0; n < rows; n++)
    elements[n] = (SurfaceElements){
        .area.sum_count = 1, .offset_load.sum_count = LOAD_SUMS, .unit_load.sum_count = LOAD_SUMS};
  for (int face = 0; face < AXES * SIDES; face++)
    list_box_face(elements, lists, domain, face / SIDES, face % SIDES);
  if (!cut_cells_are_whole(cut_cells)) list_wall_faces(lists, cut_cells);
  list_cut_cells(elements, lists, cut_cells);
  list_pieces(elements, lists, cut_cells);
  Status status = STATUS_OK;
  for (int n = 0; n < rows; n++)
    if (!upload_lists(&elements[n], &domain->level, &lists[n], error)) status = STATUS_SYSTEM;
  arena_release(&scratch);
  if (status != STATUS_OK || !cut_cells_are_whole(cut_cells)) return status;
  return list_faces_of_whole_cells(&elements[config->solids.items->surface], domain, error);
}
