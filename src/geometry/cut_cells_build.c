#include "geometry/cut_cells_build.h"

#include <assert.h>

#include "geometry/checks.h"
#include "geometry/part_pieces.h"
#include "geometry/patch_cells.h"
#include "geometry/patch_openings.h"
#include "geometry/regions.h"
#include "geometry/sheets.h"
#include "geometry/wall_faces.h"
#include "geometry/whole_cells.h"
#include "shapes/fractions.h"
#include "thin/slab.h"

// A face with less than the least aperture is closed. It would carry almost no flux, because the
// fluid is at rest at the wall, and the pressure behind it would be ill-conditioned.
static const double LEAST_APERTURE = 0.01, NEARLY_OPEN = 1 - 1e-5;

// In the cut-cell form of momentum the fluid slips, and must turn wherever a closed face changes a
// cell's normal, which costs drag. So that form keeps far smaller faces, and instead closes whole
// cells that have no face of the second size.
static const double LEAST_SLIPPING_APERTURE = 1e-4, LEAST_OPENING_OF_A_CELL = 0.02;

// A face that lies in a wall takes the smaller aperture of its two sides. A face of the box is
// evaluated one tolerance inside, where a round surface that only touches the box has opened a
// chord. That chord is twice as long at four times the depth, which extrapolates it away.
static double find_aperture(SolidSet *solid_set, const CellFlags *flags, const int64_t at[AXES],
                            int axis, double least) {
  const unsigned own = cell_flags_at(flags, at);
  const unsigned both = own | cell_flags_at(flags, index_beside(at, axis, -1).at);
  if (both & CELL_FILLED) return 0;
  if (!(both & CELL_CUT)) return both & CELL_SOLID ? 0 : 1;
  const double offset = own & CELL_FLUSH << axis ? 2 * solid_set->tolerance[axis] : 0;
  double aperture = fraction_of(solid_set, at, axis, offset).fluid;
  if (offset > 0) aperture = fmin(aperture, fraction_of(solid_set, at, axis, -offset).fluid);
  const GridAxis *along = &solid_set->config->grid.axis[axis];
  if (!along->periodic && at[axis] % along->cells == 0 && aperture > 0 && aperture < NEARLY_OPEN)
    aperture +=
        aperture -
        fraction_of(solid_set, at, axis, (at[axis] ? -4 : 4) * solid_set->tolerance[axis]).fluid;
  return aperture < least ? 0 : aperture > NEARLY_OPEN ? 1 : aperture;
}

static void exchange_fields(const CutCells *cut_cells, const Field *fields, int count) {
  level_exchange(&cut_cells->level, fields, count, cut_cells->level.shape.halo_depth);
}

static void find_apertures_in(void *worker, void *context, Batch batch) {
  CutCells *cut_cells = worker;
  const FlaggedFaces job = *(FlaggedFaces *)context;
  const Box faces = level_points(&cut_cells->level, job.axis);
  FOR_EACH_CELL_OF_BATCH(at, faces, batch) {
    const unsigned own = cell_flags_at(job.flags, at);
    *cut_cells_entry(cut_cells, cut_cells->aperture[job.axis], at) =
        own & CELL_REGULAR
            ? (float)!(own & CELL_SOLID)
            : (float)find_aperture(&cut_cells->solid_set, job.flags, at, job.axis, job.least);
  }
}

static void find_apertures(CutCells *cut_cells, const CellFlags *flags, double least) {
  for (int axis = 0; axis < AXES; axis++)
    cut_cells_run_tasks(cut_cells, tasks_over_rows(level_points(&cut_cells->level, axis),
                                                   (Tasks){find_apertures_in,
                                                           &(FlaggedFaces){flags, axis, least}}));
  if (cut_cells->sheet_cover->data) {
    sheets_cover_faces(cut_cells, flags, least);
    exchange_fields(cut_cells, cut_cells->sheet_cover, AXES);
    exchange_fields(cut_cells, cut_cells->sheet_margin, AXES);
  }
  exchange_fields(cut_cells, cut_cells->aperture, AXES);
}

static bool is_sliver(const CutCells *cut_cells, const int64_t at[AXES], double least) {
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES;
    if (!axis_is_flat(&cut_cells->config->grid.axis[axis]) &&
        cut_cells_aperture(cut_cells, index_beside(at, axis, face % SIDES).at, axis) >= least)
      return false;
  }
  return true;
}

// The solid fraction is not yet known, so its field marks the slivers.
static void close_slivers(CutCells *cut_cells, double least) {
  const Field marks = cut_cells->solid_fraction;
  level_fill(&cut_cells->level, &marks, 1, 0);
  FOR_EACH_CELL_IN_THREADS(at, cut_cells->level.owned)
    *cut_cells_entry(cut_cells, marks, at) = is_sliver(cut_cells, at, least);
  exchange_fields(cut_cells, &marks, 1);
  for (int axis = 0; axis < AXES; axis++) {
    const Box faces = level_points(&cut_cells->level, axis);
    FOR_EACH_CELL_IN_THREADS(at, faces) {
      if (*cut_cells_entry(cut_cells, marks, at) > 0 ||
          *cut_cells_entry(cut_cells, marks, index_beside(at, axis, -1).at) > 0)
        *cut_cells_entry(cut_cells, cut_cells->aperture[axis], at) = 0;
    }
  }
  exchange_fields(cut_cells, cut_cells->aperture, AXES);
}

// An axis-aligned wall may turn a corner inside the cell, so its area is the sum of the area
// vector's components. A slanted wall's is the vector's length.
static void add_wall(CutCells *cut_cells, CutCell cell, bool is_slanted) {
  const double *normal = cell.normal;
  cell.area =
      is_slanted ? sqrt(dot(normal, normal)) : fabs(normal[0]) + fabs(normal[1]) + fabs(normal[2]);
  cell.surface = cut_cells->config->solids.items[cell.solid].surface;
  if (!cell.is_secondary) sheet_project_area(cut_cells, &cell);
  LIST_ADD(&cut_cells->cells, cell);
}

// Moves the walls of other solids from the cell's entry to entries of their own.
static void add_secondary_cells(CutCells *cut_cells, CutCell *host, const Fraction *fraction) {
  const WallPlanes near = solid_set_walls_near(&cut_cells->solid_set, fraction->inside);
  for (int n = -1; n < near.count; n++) {
    CutCell secondary = {{host->at[0], host->at[1], host->at[2]},
                         n < 0 ? fraction->other_solid : near.walls[n].solid,
                         true};
    bool is_new = secondary.solid != NO_SOLID && secondary.solid != host->solid &&
                  (n < 0 || secondary.solid != fraction->other_solid);
    for (int earlier = 0; earlier < n; earlier++)
      is_new &= near.walls[earlier].solid != secondary.solid;
    if (is_new)
      wall_area_vector(&cut_cells->solid_set, secondary.at, secondary.solid, secondary.normal);
    if (dot(secondary.normal, secondary.normal) == 0) continue;
    for (int axis = 0; axis < AXES; axis++) host->normal[axis] -= secondary.normal[axis];
    add_wall(cut_cells, secondary, fraction->is_slanted);
  }
}

// Returns the cell's fluid fraction. The walls and the open parts of the faces enclose the fluid,
// so by the divergence theorem the wall's area vector is minus the sum of the faces' area vectors.
static double add_cut_cell(CutCells *cut_cells, const int64_t at[AXES]) {
  Fraction fraction = fraction_of(&cut_cells->solid_set, at, NO_AXIS, 0);
  double outside;
  if (sheets_are_slabs(cut_cells) &&
      slab_open_fraction(&cut_cells->solid_set, at, NO_AXIS, &outside)) {
    fraction.fluid = fmin(fraction.fluid, outside);
    fraction.is_slanted = true;
  }
  CutCell cell = {{at[0], at[1], at[2]},
                  fraction.solid == NO_SOLID ? cut_cells_solid_of(cut_cells, at, NO_AXIS)
                                             : fraction.solid};
  for (int axis = 0; axis < AXES; axis++)
    cell.normal[axis] = grid_face_area(&cut_cells->config->grid, at, axis) *
                        (cut_cells_aperture(cut_cells, at, axis) -
                         cut_cells_aperture(cut_cells, index_beside(at, axis, 1).at, axis));
  if (cut_cells->config->solids.count > 1) add_secondary_cells(cut_cells, &cell, &fraction);
  add_wall(cut_cells, cell, fraction.is_slanted);
  return fmin(fmax(fraction.fluid, 1e-6), 1);
}

typedef struct {
  const CellFlags *flags;
  Reduction volume;
} FractionJob;

static void find_fractions_in(void *worker, void *context, Batch batch) {
  CutCells *cut_cells = worker;
  FractionJob *job = context;
  const Box owned = cut_cells->level.owned;
  Reduction volume = {.sum_count = 1};
  double terms[REDUCTION_BATCH];
  int count = 0;
  FOR_EACH_CELL_OF_BATCH(at, owned, batch) {
    if (cut_cells_region(cut_cells, at) == NO_REGION) continue;
    const double fluid =
        !(cell_flags_at(job->flags, at) & CELL_REGULAR) && cut_cells_is_cut(cut_cells, at)
            ? add_cut_cell(cut_cells, at)
            : 1;
    *cut_cells_entry(cut_cells, cut_cells->solid_fraction, at) = (float)(1 - fluid);
    terms[count++] = cut_cells_fluid_fraction(cut_cells, at) *
                     grid_control_volume(&cut_cells->config->grid, at, NO_AXIS);
    if (count < REDUCTION_BATCH) continue;
    reduction_add_batch(&volume, 0, terms, count);
    count = 0;
  }
  reduction_add_batch(&volume, 0, terms, count);
#pragma omp critical
  reduction_merge(&job->volume, &volume);
}

static void find_fractions(CutCells *cut_cells, const CellFlags *flags) {
  const Level *level = &cut_cells->level;
  FractionJob job = {flags, {.sum_count = 1}};
  level_fill(level, &cut_cells->solid_fraction, 1, 1);
  cut_cells_run_tasks(
      cut_cells, tasks_over_rows(level->owned, (Tasks){find_fractions_in, &job,
                                                       .lists = {TASK_LIST(&cut_cells->cells)}}));
  exchange_fields(cut_cells, &cut_cells->solid_fraction, 1);
  const Reduction volume = level_combine(level, job.volume);
  cut_cells->fluid_volume = reduction_sum(&volume, 0);
}

static bool is_in_fluid(const CutCells *cut_cells, const WireContact *contact) {
  const int64_t *at = contact->at;
  if (contact->staggered == NO_AXIS) return cut_cells_region(cut_cells, at) != NO_REGION;
  return cut_cells_aperture(cut_cells, at, contact->staggered) > 0 &&
         !boundary_fixes_normal_velocity(cut_cells_boundary_of(cut_cells, at, contact->staggered));
}

// Lists the wires' contacts with the fluid, and adds their surfaces to the cut cells.
static Status add_wires(CutCells *cut_cells, Error *error) {
  WireContacts *contacts = &cut_cells->wire_contacts;
  wires_list_contacts(&cut_cells->solid_set.wires, &cut_cells->level, contacts);
  TRY(LIST_CHECK(contacts, error));
  int64_t kept = 0;
  for (int64_t n = 0; n < contacts->count; n++) {
    const WireContact contact = contacts->items[n];
    if (!is_in_fluid(cut_cells, &contact)) continue;
    contacts->items[kept++] = contact;
    if (contact.staggered != NO_AXIS) continue;
    LIST_ADD(&cut_cells->cells, (CutCell){.at = {contact.at[0], contact.at[1], contact.at[2]},
                                          .solid = (int)contact.wire->solid,
                                          .is_secondary = true,
                                          .area = 2 * M_PI * contact.wire->radius * contact.length,
                                          .surface = (int)contact.wire->surface,
                                          .wire = contact.wire});
  }
  contacts->count = kept;
  return LIST_CHECK(&cut_cells->cells, error);
}

static Status find_fractions_and_walls(CutCells *cut_cells, const CellFlags *flags, Error *error) {
  find_fractions(cut_cells, flags);
  TRY(LIST_CHECK(&cut_cells->cells, error));
  TRY(wall_faces_find(cut_cells, flags, error));
  return solid_set_status(&cut_cells->solid_set, error);
}

static Status divide_walls(CutCells *cut_cells, Error *error) {
  TRY(patch_cells_find(cut_cells, error));
  TRY(patch_openings_find(cut_cells, error));
  Status status = add_wires(cut_cells, error);
  if (status == STATUS_OK) status = part_pieces_find(cut_cells, error);
  if (status == STATUS_OK) status = solid_set_status(&cut_cells->solid_set, error);
  return world_agree(cut_cells->level.world, status, error);
}

static Status allocate(CutCells *cut_cells, const LevelShape *shape, World *world, Error *error) {
  TRY(solid_set_create(&cut_cells->solid_set, cut_cells->config, error));
  TRY(device_open(&cut_cells->host, DEVICE_CPU, 0, world->threads, error));
  TRY(level_create(&cut_cells->level, shape, world, &cut_cells->host, &cut_cells->arena, error));
  TRY(solid_set_map_signs(&cut_cells->solid_set, cut_cells->level.owned, error));
  level_cleared_fields(&cut_cells->level, PRECISION_SINGLE, cut_cells->aperture, AXES);
  level_fields(&cut_cells->level, PRECISION_SINGLE, &cut_cells->solid_fraction, 1);
  level_fields(&cut_cells->level, PRECISION_SINGLE, &cut_cells->region, 1);
  return device_status(&cut_cells->host, error);
}

// Only the solids whose thin parts are modelled count.
static bool has_any(const CutCells *cut_cells, const int64_t *last_cells) {
  for (int n = 0; n < cut_cells->config->solids.count; n++)
    if (last_cells[n] > 0 && solid_models_thin_parts(&cut_cells->config->solids.items[n]))
      return true;
  return false;
}

static Status find_flags(CutCells *cut_cells, CellFlags *flags, Arena *scratch, Error *error) {
  const World *world = cut_cells->level.world;
  const Status status =
      cell_flags_find(flags, &cut_cells->solid_set, &cut_cells->level, scratch, error);
  TRY(world_agree(world, status, error));
  assert(status == STATUS_OK);
  world_max(world, flags->thin, cut_cells->config->solids.count);
  world_max(world, flags->narrow, cut_cells->config->solids.count);
  cell_flags_combine_slits(flags, world);
  return STATUS_OK;
}

// Rays seek thin parts until it is known that there are none.
static Status classify_cells(CutCells *cut_cells, CellFlags *flags, Arena *scratch, Error *error) {
  SolidSet *solid_set = &cut_cells->solid_set;
  for (int n = 0; n < cut_cells->config->solids.count; n++)
    solid_set->has_thin_parts |= solid_models_thin_parts(&cut_cells->config->solids.items[n]);
  TRY(wires_find(solid_set, &cut_cells->level, error));
  TRY(find_flags(cut_cells, flags, scratch, error));
  cut_cells->has_sheets = has_any(cut_cells, flags->thin);
  solid_set->has_thin_parts =
      cut_cells->has_sheets || solid_set->wires.count > 0 || has_any(cut_cells, flags->narrow);
  if (!cut_cells->has_sheets) return STATUS_OK;
  level_cleared_fields(&cut_cells->level, PRECISION_SINGLE, cut_cells->sheet_cover, AXES);
  level_cleared_fields(&cut_cells->level, PRECISION_SINGLE, cut_cells->sheet_margin, AXES);
  level_fields(&cut_cells->level, PRECISION_SINGLE, &cut_cells->sheet_cells, 1);
  return world_agree(cut_cells->level.world, device_status(&cut_cells->host, error), error);
}

static void find_renewed_drag(CutCells *cut_cells) {
  int64_t is_found = cut_cells->solid_set.wires.count > 0;
  for (int64_t n = 0; n < cut_cells->wall_faces.count; n++)
    is_found |= cut_cells->wall_faces.items[n].loss_coeff > 0;
  world_max(cut_cells->level.world, &is_found, 1);
  cut_cells->has_renewed_drag = is_found && cut_cells->config->fluid.viscosity > 0;
}

// The bits of positive numbers have their order.
static void find_most_slit_damping(CutCells *cut_cells) {
  double most = 0;
  for (int64_t n = 0; n < cut_cells->wall_faces.count; n++)
    if (cut_cells->wall_faces.items[n].slit_damping > most)
      most = cut_cells->wall_faces.items[n].slit_damping;
  int64_t bits;
  memcpy(&bits, &most, sizeof bits);
  world_max(cut_cells->level.world, &bits, 1);
  memcpy(&cut_cells->most_slit_damping, &bits, sizeof bits);
}

// A slit must not lose some of its faces and keep others. So a fine one keeps far smaller faces
// than usual, and one that is too fine loses all.
static double least_opening(const CellFlags *flags, double usual) {
  const double margin = flags->finest_slit.margin;
  return margin < 1 ? LEAST_SLIT : margin * LEAST_SLIT < 20 * usual ? 0.1 * usual : usual;
}

static Status build_from_flags(CutCells *cut_cells, const CellFlags *flags, Text *warnings,
                               Error *error) {
  const bool is_cut_form = case_has_variable_viscosity(cut_cells->config);
  find_apertures(cut_cells, flags,
                 is_cut_form ? LEAST_SLIPPING_APERTURE : least_opening(flags, LEAST_APERTURE));
  if (is_cut_form) close_slivers(cut_cells, least_opening(flags, LEAST_OPENING_OF_A_CELL));
  TRY(regions_find(cut_cells, warnings, error));
  TRY(world_agree(cut_cells->level.world, find_fractions_and_walls(cut_cells, flags, error),
                  error));
  TRY(divide_walls(cut_cells, error));
  find_renewed_drag(cut_cells);
  find_most_slit_damping(cut_cells);
  return geometry_check(cut_cells, flags, warnings, error);
}

static Status build_from_voxels(CutCells *cut_cells, Text *warnings, Error *error) {
  TRY(world_agree(cut_cells->level.world, whole_cells_create(cut_cells, error), error));
  whole_cells_find_apertures(cut_cells);
  exchange_fields(cut_cells, cut_cells->aperture, AXES);
  TRY(regions_find(cut_cells, warnings, error));
  TRY(world_agree(cut_cells->level.world, whole_cells_find_walls(cut_cells, error), error));
  int64_t none = 0;
  const CellFlags flags = {
      .thin = &none, .missed = &none, .narrow = &none, .finest_slit = {.margin = INFINITY}};
  return geometry_check(cut_cells, &flags, warnings, error);
}

Status cut_cells_open_box(CutCells *cut_cells, const Case *config, Error *error) {
  *cut_cells = (CutCells){.config = config, .fluid_volume = grid_volume(&config->grid)};
  LIST_ADD(&cut_cells->regions,
           (Region){.has_outlet = case_has_boundary(config, boundary_is_outlet)});
  return LIST_CHECK(&cut_cells->regions, error);
}

Status cut_cells_create(CutCells *cut_cells, const Case *config, const LevelShape *shape,
                        World *world, Text *warnings, Error *error) {
  if (config->solids.count == 0)
    return world_agree(world, cut_cells_open_box(cut_cells, config, error), error);
  *cut_cells = (CutCells){.config = config};
  TRY(world_agree(world, allocate(cut_cells, shape, world, error), error));
  if (whole_cells_are_possible(cut_cells)) return build_from_voxels(cut_cells, warnings, error);
  Arena scratch = {0};
  CellFlags flags;
  Status status = classify_cells(cut_cells, &flags, &scratch, error);
  if (status == STATUS_OK) status = build_from_flags(cut_cells, &flags, warnings, error);
  arena_release(&scratch);
  return status;
}
