#include "conduction/network.h"

#include "conduction/still_fluid.h"

typedef struct {
  SolidNetwork *network;
  Materials materials;
  CutCells *cut_cells;
  const Case *config;
  int scalar;
  MediumCells media[MEDIA];
} Builder;

static float *entry(const Builder *builder, Field field, const int64_t at[AXES]) {
  return cut_cells_entry(builder->cut_cells, field, at);
}

static double capacity_of(const Builder *builder, int solid) {
  if (case_is_steady(builder->config) || solid == STILL_FLUID) return 1;
  const Solid *own = &builder->config->solids.items[solid];
  return own->density * own->scalars.heat_capacities[builder->scalar] /
         case_capacity(builder->config, builder->scalar);
}

static void set_offsets(const Builder *builder, int medium, const int64_t at[AXES],
                        const double position[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &builder->config->grid.axis[axis];
    const double offset = position[axis] - axis_centre(along, at[axis]);
    if (fabs(offset) > 1e-9 * axis_width(along, at[axis]))
      *entry(builder, builder->media[medium].offsets[axis], at) = (float)offset;
  }
}

// Power that reached another solid's value would bypass the contact resistance between them.
static void add_cell(const Builder *builder, const int64_t at[AXES], const Portion *owner) {
  const Materials *materials = &builder->materials;
  const Grid *grid = &builder->config->grid;
  SolidNetwork *network = builder->network;
  double capacity = 0;
  for (const Portion *each = owner; each; each = materials_next(materials, each)) {
    capacity += each->share * capacity_of(builder, each->solid);
    if (each->solid != STILL_FLUID && materials_contact(materials, each->solid, owner->solid) == 0)
      LIST_ADD(&network->volumes[each->solid].cells,
               (SolidCell){NARROWED(at), each->share * grid_control_volume(grid, at, NO_AXIS)});
  }
  if (network->capacity.precision == PRECISION_DOUBLE)
    ((double *)network->capacity.data)[layout_index(&builder->cut_cells->level.layout, at)] =
        capacity;
  else
    *entry(builder, network->capacity, at) = (float)capacity;
  *entry(builder, builder->media[IN_SOLID].material, at) = (float)owner->solid;
  set_offsets(builder, IN_SOLID, at, owner->centroid);
  for (int axis = 0; axis < AXES; axis++)
    if (!axis_is_flat(&grid->axis[axis]) && !cut_cells_boundary_of(builder->cut_cells, at, axis))
      *entry(builder, network->conductance[axis], at) =
          (float)materials_conductance(materials, at, axis);
}

static const ScalarCondition *condition_on(const Builder *builder, int surface) {
  return case_condition(builder->config, builder->scalar, surface);
}

// Inlets and outlets concern only the fluid.
static void add_box_walls(const Builder *builder, const int64_t at[AXES], int axis, int side,
                          const Boundary *boundary) {
  const Materials *materials = &builder->materials;
  const Portion *owner = materials_owner(materials, at);
  if (boundary_is_permeable(boundary) ||
      !condition_passes(condition_on(builder, boundary->surface)))
    return;
  for (const Portion *each = owner; each; each = materials_next(materials, each)) {
    const FaceShare face = materials_on_face(materials, each, at, axis, side);
    const HalfLine line = materials_half_line(materials, at, axis, side, face.point);
    if (face.share == 0 || line.length == 0) continue;
    SolidWall wall = {{at[0], at[1], at[2]},
                      boundary->surface,
                      face.share * grid_face_area(&builder->config->grid, at, axis),
                      materials_resistance(materials, owner, axis, line)};
    memcpy(wall.point, each->centroid, sizeof wall.point);
    wall.point[axis] = face.point[axis];
    LIST_ADD(&builder->network->walls, wall);
  }
}

// A conductor's own transfer coefficient acts on its wetted surface.
static void add_wetted_wall(const Builder *builder, const Interface *link) {
  if (link->area == 0 || !condition_on(builder, link->surface)->ambient) return;
  const Index3 cell = interface_solid_cell(link);
  LIST_ADD(&builder->network->walls, (SolidWall){{cell.at[0], cell.at[1], cell.at[2]},
                                                 link->surface,
                                                 link->area,
                                                 link->resistance,
                                                 {link->point[0], link->point[1], link->point[2]}});
}

static void add_walls(const Builder *builder, const int64_t at[AXES]) {
  contacts_add(&builder->network->walls, &builder->materials, at);
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    if (axis_is_flat(&builder->config->grid.axis[axis])) continue;
    const Boundary *boundary =
        cut_cells_boundary_of(builder->cut_cells, index_beside(at, axis, side).at, axis);
    if (boundary) {
      add_box_walls(builder, at, axis, side, boundary);
      continue;
    }
    const Interface link = interface_through(
        &builder->materials, index_beside(at, axis, outward(side)).at, axis, 1 - side);
    add_wetted_wall(builder, &link);
  }
}

static Status find_cells(Builder *builder, Error *error) {
  const Level *level = &builder->cut_cells->level;
  SolidNetwork *network = builder->network;
  network->volumes = calloc((size_t)builder->config->solids.count, sizeof *network->volumes);
  if (!network->volumes) return FAIL(error, STATUS_SYSTEM, "out of memory for the solids' cells");
  network->solid_count = builder->config->solids.count;
  level_cleared_fields(level, PRECISION_SINGLE, network->conductance, AXES);
  level_cleared_fields(level, builder->config->solver.precision, &network->capacity, 1);
  level_cleared_fields(level, PRECISION_SINGLE, &builder->media[IN_SOLID].material, 1);
  for (int medium = 0; medium < MEDIA; medium++)
    level_cleared_fields(level, PRECISION_SINGLE, builder->media[medium].offsets, AXES);
  TRY(device_status(level->device, error));
  TRY(interfaces_find(&network->interfaces, &builder->materials, error));
  FOR_EACH_CELL(at, level->owned) {
    const Portion *owner = materials_owner(&builder->materials, at);
    if (owner) add_cell(builder, at, owner), add_walls(builder, at);
  }
  for (int64_t n = 0; n < network->interfaces.count; n++) {
    const Interface *link = &network->interfaces.items[n];
    if (link->crossed_face != WITHIN_CELL) continue;
    add_wetted_wall(builder, link);
    if (!scalars_are_turbulent(builder->config))
      set_offsets(builder, IN_FLUID, link->at, link->centroid);
  }
  for (int n = 0; n < network->solid_count; n++) TRY(LIST_CHECK(&network->volumes[n].cells, error));
  TRY(LIST_CHECK(&network->walls, error));
  return solid_set_status(&builder->cut_cells->solid_set, error);
}

// The interfaces are in the order of their cells.
static Status find_shifts(const Builder *builder, Error *error) {
  const Level *level = &builder->cut_cells->level;
  SolidNetwork *network = builder->network;
  int64_t next = 0;
  FOR_EACH_CELL(at, level->owned) {
    double along[MEDIA][AXES] = {{0}}, largest = 0;
    for (; next < network->interfaces.count; next++) {
      const Interface *link = &network->interfaces.items[next];
      if (memcmp(link->at, at, sizeof link->at) != 0) break;
      if (link->crossed_face != WITHIN_CELL || link->area <= largest) continue;
      largest = link->area;
      memcpy(along, link->along_wall, sizeof along);
    }
    if (!materials_owner(&builder->materials, at)) continue;
    for (int axis = 0; axis < AXES; axis++)
      along[IN_FLUID][axis] *= scalars_are_turbulent(builder->config) ? 0 : -1;
    ShiftedCell cell = {layout_index(&level->layout, at), {network->terms.count}};
    for (int medium = 0; medium < MEDIA; medium++) {
      gradients_add_terms(&network->terms, builder->cut_cells, &builder->media[medium], at,
                          along[medium]);
      cell.firsts[medium + 1] = network->terms.count;
    }
    if (cell.firsts[MEDIA] > cell.firsts[0]) LIST_ADD(&network->shifted, cell);
  }
  TRY(LIST_CHECK(&network->terms, error));
  return LIST_CHECK(&network->shifted, error);
}

static Status sum_volumes(const Builder *builder, Error *error) {
  const Case *config = builder->config;
  for (int n = 0; n < config->solids.count; n++) {
    if (!solid_conducts(&config->solids.items[n], builder->scalar)) continue;
    SolidVolume *own = &builder->network->volumes[n];
    Reduction sum = {.sum_count = 1};
    for (int64_t k = 0; k < own->cells.count; k++)
      reduction_add(&sum, 0, own->cells.items[k].weight);
    sum = level_combine(&builder->cut_cells->level, sum);
    own->volume = reduction_sum(&sum, 0);
    if (own->volume == 0)
      return FAIL(
          error, STATUS_BAD_INPUT,
          "%s: [solid %s] conductivity.%s: the grid finds no volume of this solid. It is a "
          "sheet, lies outside the box or within a later solid, or shares each of its cells "
          "with another across a contact resistance. Give it a thickness, or finer cells",
          config->path, config->solids.items[n].name, config->scalars.items[builder->scalar].name);
  }
  return STATUS_OK;
}

static Status build(Builder *builder, Error *error) {
  const Level *level = &builder->cut_cells->level;
  SolidNetwork *network = builder->network;
  TRY(world_agree(level->world,
                  materials_find(&builder->materials, builder->cut_cells, builder->scalar, error),
                  error));
  TRY(still_fluid_add(&builder->materials, error));
  TRY(world_agree(level->world, find_cells(builder, error), error));
  TRY(sum_volumes(builder, error));
  level_exchange(level, network->conductance, AXES, MAX_HALO_DEPTH);
  level_exchange(level, &builder->media[IN_SOLID].material, 1, 1);
  for (int medium = 0; medium < MEDIA; medium++)
    level_exchange(level, builder->media[medium].offsets, AXES, 1);
  TRY(world_agree(level->world, find_shifts(builder, error), error));
  int64_t shifted = network->shifted.count;
  world_max(level->world, &shifted, 1);
  network->has_shifts = shifted > 0;
  for (int kind = 0; kind < COUNT_OF(network->groups); kind++)
    TRY(groups_find(&network->groups[kind], (GroupKind)kind, &builder->materials,
                    network->conductance, error));
  return STATUS_OK;
}

Status network_find(SolidNetwork *network, CutCells *cut_cells, int scalar, Error *error) {
  *network = (SolidNetwork){0};
  Builder builder = {network, .cut_cells = cut_cells, .config = cut_cells->config, .scalar = scalar,
                     .media = {{cut_cells->aperture}, {network->conductance}}};
  const Status status = build(&builder, error);
  materials_release(&builder.materials);
  return status;
}

void network_release(SolidNetwork *network) {
  free(network->interfaces.items);
  free(network->walls.items);
  free(network->shifted.items);
  free(network->terms.items);
  for (int n = 0; n < network->solid_count; n++) free(network->volumes[n].cells.items);
  free(network->volumes);
  for (int kind = 0; kind < COUNT_OF(network->groups); kind++)
    groups_release(&network->groups[kind]);
  *network = (SolidNetwork){0};
}
