#include "measure/surface_elements.h"

#include "geometry/whole_cells.h"
#include "grid/row_list.h"
#include "kernels/measure/surface_loads.h"

enum { ELEMENT_BATCH = 4096 };

// What the elements are made from.
typedef struct {
  const Domain *domain;
  Box sides[AXES * SIDES];          // the rank's faces on each side of the box
  int64_t firsts[AXES * SIDES + 1]; // Those faces are numbered in turn.
  bool has_outlet;
} Source;

// Elements of one type. Each candidate belongs to the row of one surface or part, or to none.
typedef struct {
  int64_t (*count)(const Source *source); // of candidates
  RowFinder *row_of;                      // Its context is the Source.
  // It also adds to the row's sums that do not depend on the flow.
  void (*fill)(const Source *source, int64_t candidate, void *element, SurfaceElements *sums);
  int64_t bytes;
  size_t member; // the offset of their list in SurfaceElements
} ElementKind;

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
static void add_uniform_pressure(SurfaceElements *elements, const Source *source,
                                 const int64_t cell[AXES], WallPiece piece) {
  const CutCells *cut_cells = &source->domain->cut_cells;
  const double offset = cut_cells->config->pressure_offset;
  const int region = cut_cells_region(cut_cells, cell);
  if (!source->has_outlet || region == NO_REGION ||
      (cut_cells_has_solids(cut_cells) && !cut_cells->regions.items[region].has_outlet))
    return;
  Terms terms;
  set_load(&terms, piece.position, piece.normal);
  terms.sums[LOAD_PRESSURE] = piece.area;
  for (int n = 0; n < LOAD_SUMS; n++) reduction_add(&elements->unit_load, n, terms.sums[n]);
  for (int n = 0; n < LOAD_SUMS && offset != 0; n++)
    reduction_add(&elements->offset_load, n, offset * terms.sums[n]);
}

static Source source_of(const Domain *domain) {
  Source source = {domain, .has_outlet = case_has_boundary(domain->config, boundary_is_outlet)};
  for (int face = 0; face < AXES * SIDES; face++) {
    source.sides[face] = level_boundary_faces(&domain->level, face / SIDES, face % SIDES);
    source.firsts[face + 1] = source.firsts[face] + box_cells(source.sides[face]);
  }
  return source;
}

static int64_t count_box_faces(const Source *source) {
  return source->firsts[COUNT_OF(source->sides)];
}

// Returns the side of the box.
static int find_box_face(const Source *source, int64_t number, int64_t at[AXES]) {
  int face = 0;
  while (number >= source->firsts[face + 1]) face++;
  box_cell(source->sides[face], number - source->firsts[face], at);
  return face;
}

static int row_of_box_face(const void *source, int64_t number) {
  const Domain *domain = ((const Source *)source)->domain;
  int64_t at[AXES];
  const int face = find_box_face(source, number, at), axis = face / SIDES;
  const Boundary *boundary = cut_cells_boundary_of(&domain->cut_cells, at, axis);
  const Index3 cell = index_beside(at, axis, -(face % SIDES));
  return boundary && cut_cells_region(&domain->cut_cells, cell.at) != NO_REGION ? boundary->surface
                                                                                : NO_ROW;
}

static void fill_box_face(const Source *source, int64_t number, void *element,
                          SurfaceElements *sums) {
  const Domain *domain = source->domain;
  const CutCells *cut_cells = &domain->cut_cells;
  int64_t at[AXES];
  const int face = find_box_face(source, number, at), axis = face / SIDES, side = face % SIDES;
  *(BoundaryElement *)element =
      box_contact(cut_cells, cut_cells_boundary_of(cut_cells, at, axis), at, axis, side);
  WallPiece piece = {.area = cut_cells_aperture(cut_cells, at, axis) *
                             grid_face_area(&domain->config->grid, at, axis)};
  piece.normal[axis] = outward(side) * piece.area;
  grid_position(&domain->config->grid, at, axis, piece.position);
  reduction_add(&sums->area, 0, piece.area);
  add_uniform_pressure(sums, source, index_beside(at, axis, -side).at, piece);
}

static ImmersedFace immersed_face(const Grid *grid, const WallFace *face) {
  const double volume = grid_control_volume(grid, face->at, face->axis);
  return (ImmersedFace){.at = NARROWED(face->at),
                        .axis = (uint8_t)face->axis,
                        .closed = (1 - face->aperture) * volume,
                        .friction = wall_face_shear_coeff(face) * volume};
}

// A wall face is a candidate for its surface and, if there are parts, then for its part.
static int64_t count_wall_faces(const Source *source) {
  const Domain *domain = source->domain;
  return (1 + (case_part_count(domain->config) > 0)) * domain->cut_cells.wall_faces.count;
}

static const WallFace *wall_face_of(const Domain *domain, int64_t number) {
  const int64_t count = domain->cut_cells.wall_faces.count;
  return &domain->cut_cells.wall_faces.items[number < count ? number : number - count];
}

static int row_of_wall_face(const void *source, int64_t number) {
  const Domain *domain = ((const Source *)source)->domain;
  const WallFace *face = wall_face_of(domain, number);
  if (number >= domain->cut_cells.wall_faces.count)
    return face->part != NO_PART && !solid_is_one_part(face->surface->solid)
               ? part_row(domain->config, face->part)
               : NO_ROW;
  return face->surface && face->surface->solid
             ? (int)(face->surface - domain->config->surfaces.items)
             : NO_ROW;
}

static void fill_wall_face(const Source *source, int64_t number, void *element,
                           SurfaceElements *sums) {
  const Domain *domain = source->domain;
  (void)sums;
  *(ImmersedFace *)element = immersed_face(&domain->config->grid, wall_face_of(domain, number));
}

typedef LIST_OF(ImmersedFace) ImmersedFaces;

static void list_faces_in(void *list, void *context, Batch batch) {
  const CutCells *cut_cells = context;
  const Box points = level_points(&cut_cells->level, WITH_BOUNDARY);
  for (int axis = 0; axis < AXES; axis++) {
    const Box faces = level_points(&cut_cells->level, axis);
    FOR_EACH_CELL_OF_BATCH(at, points, batch) {
      if (!box_contains(faces, at) || !whole_cells_face_is_at_wall(cut_cells, at, axis)) continue;
      const WallFace face = {.at = {at[0], at[1], at[2]},
                             .axis = axis,
                             .aperture = cut_cells_aperture(cut_cells, at, axis),
                             .wall_coeff =
                                 *cut_cells_entry(cut_cells, cut_cells->wall_coeff[axis], at)};
      LIST_ADD((ImmersedFaces *)list, immersed_face(&cut_cells->config->grid, &face));
    }
  }
}

static Status list_faces_of_whole_cells(SurfaceElements *elements, const Domain *domain,
                                        Error *error) {
  ImmersedFaces list = {0};
  tasks_run(tasks_over_rows(level_points(&domain->level, WITH_BOUNDARY),
                            (Tasks){list_faces_in, (void *)&domain->cut_cells, .worker = &list,
                                    .worker_bytes = sizeof list, .lists = {TASK_LIST(&list)}}));
  elements->faces = (ElementList){
      device_clone(domain->level.device, list.items, list.count * (int64_t)sizeof *list.items),
      list.count};
  free(list.items);
  return LIST_CHECK(&list, error);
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

// The cut cells are candidates for their surfaces, and then their pieces for the parts.
static int64_t count_walls(const Source *source) {
  const Domain *domain = source->domain;
  return domain->cut_cells.cells.count + domain->cut_cells.pieces.count;
}

static const PartPiece *piece_of(const CutCells *cut_cells, int64_t number) {
  return number < cut_cells->cells.count
             ? NULL
             : &cut_cells->pieces.items[number - cut_cells->cells.count];
}

static int row_of_wall(const void *source, int64_t number) {
  const Domain *domain = ((const Source *)source)->domain;
  const PartPiece *piece = piece_of(&domain->cut_cells, number);
  const int surface = domain->cut_cells.cells.items[piece ? piece->cell : number].surface;
  if (!piece) return surface;
  return solid_is_one_part(domain->config->surfaces.items[surface].solid)
             ? NO_ROW
             : part_row(domain->config, piece->part);
}

static void fill_wall(const Source *source, int64_t number, void *element, SurfaceElements *sums) {
  const Domain *domain = source->domain;
  const CutCells *cut_cells = &domain->cut_cells;
  const PartPiece *part = piece_of(cut_cells, number);
  const CutCell *cell = &cut_cells->cells.items[part ? part->cell : number];
  WallElement wall = wall_element(cut_cells, cell);
  if (part) wall.area *= part->share;
  for (int axis = 0; part && axis < AXES; axis++) {
    wall.normal[axis] = part->normal[axis];
    wall.volume_defect[axis] *= part->share_across[axis];
  }
  *(WallElement *)element = wall;
  reduction_add(&sums->area, 0, wall.area);
  WallPiece piece = {.normal = {wall.normal[0], wall.normal[1], wall.normal[2]}, .area = wall.area};
  grid_position(&cut_cells->config->grid, cell->at, NO_AXIS, piece.position);
  add_uniform_pressure(sums, source, cell->at, piece);
}

static const ElementKind KINDS[] = {
    {count_box_faces, row_of_box_face, fill_box_face, sizeof(BoundaryElement),
     offsetof(SurfaceElements, box)},
    {count_wall_faces, row_of_wall_face, fill_wall_face, sizeof(ImmersedFace),
     offsetof(SurfaceElements, faces)},
    {count_walls, row_of_wall, fill_wall, sizeof(WallElement), offsetof(SurfaceElements, cells)}};

static void clear(SurfaceElements *elements) {
  *elements = (SurfaceElements){
      .area.sum_count = 1, .offset_load.sum_count = LOAD_SUMS, .unit_load.sum_count = LOAD_SUMS};
}

typedef struct {
  const Source *source;
  const ElementKind *kind;
  SurfaceElements *elements;
  RowIndex candidates;
  char *items;
} Listing;

static void fill_elements(void *worker, void *context, Batch batch) {
  (void)worker;
  const Listing *listing = context;
  const RowIndex candidates = listing->candidates;
  for (int64_t n = batch.first; n < batch.end;) {
    const int row = listing->kind->row_of(listing->source, candidates.numbers[n]);
    SurfaceElements sums, *total = &listing->elements[row];
    clear(&sums);
    for (; n < min_int(batch.end, candidates.firsts[row + 1]); n++)
      listing->kind->fill(listing->source, candidates.numbers[n],
                          listing->items + n * listing->kind->bytes, &sums);
#pragma omp critical
    {
      reduction_merge(&total->area, &sums.area);
      reduction_merge(&total->unit_load, &sums.unit_load);
      reduction_merge(&total->offset_load, &sums.offset_load);
    }
  }
}

static Status list_elements(Listing listing, Arena *scratch, Error *error) {
  const Domain *domain = listing.source->domain;
  const int rows = case_surfaces_and_parts(domain->config);
  const RowItems items = {listing.kind->row_of, listing.source,
                          listing.kind->count(listing.source)};
  TRY(row_index_create(&listing.candidates, items, rows, scratch, error));
  const int64_t *firsts = listing.candidates.firsts, bytes = listing.kind->bytes;
  TRY_ALLOC(scratch, listing.items, firsts[rows] * bytes, error);
  tasks_run((Tasks){fill_elements, &listing, firsts[rows], ELEMENT_BATCH});
  const char *uploaded = device_clone(domain->level.device, listing.items, firsts[rows] * bytes);
  for (int row = 0; row < rows; row++)
    *(ElementList *)((char *)&listing.elements[row] + listing.kind->member) = (ElementList){
        uploaded ? uploaded + firsts[row] * bytes : NULL, firsts[row + 1] - firsts[row]};
  return STATUS_OK;
}

Status surface_elements_create(SurfaceElements *elements, const Domain *domain, Error *error) {
  const Case *config = domain->config;
  for (int n = 0; n < case_surfaces_and_parts(config); n++) clear(&elements[n]);
  const Source source = source_of(domain);
  for (int n = 0; n < COUNT_OF(KINDS); n++) {
    Arena scratch = {0};
    const Status status = list_elements((Listing){&source, &KINDS[n], elements}, &scratch, error);
    arena_release(&scratch);
    TRY(status);
  }
  for (int n = 0; n < config->solids.count; n++) {
    const Solid *solid = &config->solids.items[n];
    if (solid_is_one_part(solid))
      elements[part_row(config, solid->first_part)] = elements[solid->surface];
  }
  if (!cut_cells_are_whole(&domain->cut_cells)) return STATUS_OK;
  return list_faces_of_whole_cells(&elements[config->solids.items->surface], domain, error);
}
