#include "geometry/domain.h"

#include "case/output_fields.h"
#include "geometry/cut_cells_build.h"
#include "grid/tiling.h"

// Stencils and the walls' lists reach this many cells into a solid.
enum { SWEPT_DEPTH = 2 };

// Tiles cost more for each cell, so they are used only if the fluid is at most this part of a grid.
static const double MOST_FLUID_TO_TILE = 0.6;

// The fields of a solid that moves or conducts change in all of its cells.
static bool may_skip_solid(const CutCells *cut_cells) {
  const Case *config = cut_cells->config;
  bool may = !config->walls_move && config->grid.axis[0].cells >= TILE_WIDTH;
  for (int n = 0; n < config->equations.count; n++) may &= !config->equations.items[n].is_conjugate;
  return may && cut_cells->fluid_volume <= MOST_FLUID_TO_TILE * grid_volume(&config->grid);
}

static void mark_fluid(FluidMap *map, const CutCells *cut_cells) {
  const Box owned = cut_cells->level.owned, starts = box_with_range(owned, 0, 0, 1);
  const Layout *layout = &cut_cells->level.layout;
  FOR_EACH_CELL(at, starts) {
    const int64_t row = layout_index(layout, at) - layout_slot(layout, 0, 0);
    const float *solid = (const float *)cut_cells->solid_fraction.data + row;
    const float *region = (const float *)cut_cells->region.data + row;
    for (int64_t x = owned.lo[0], first = x; x <= owned.hi[0]; x++) {
      const int64_t slot = layout_slot(layout, 0, x);
      if (x < owned.hi[0] && (solid[slot] < 1 || region[slot] != NO_REGION)) continue;
      if (x > first)
        fluid_map_mark(map, box_grown((Box){{first, at[1], at[2]}, {x, at[1] + 1, at[2] + 1}},
                                      (int64_t[]){SWEPT_DEPTH, SWEPT_DEPTH, SWEPT_DEPTH}));
      first = x + 1;
    }
  }
}

static Status find_swept_cells(Domain *domain, World *world, Error *error) {
  if (!may_skip_solid(&domain->cut_cells)) return STATUS_OK;
  SweptCells *swept = NULL;
  TRY(world_agree(
      world, swept_cells_create(&swept, &domain->config->grid, &domain->cut_cells.arena, error),
      error));
  FluidMap *map = &swept->map;
  mark_fluid(map, &domain->cut_cells);
  fluid_map_share(map, world);
  if ((double)fluid_map_count(map, map->whole) <=
      MOST_FLUID_TO_TILE * (double)box_cells(map->whole))
    domain->level.shape.swept = swept;
  return STATUS_OK;
}

Status domain_find_cut_cells(Domain *domain, const Case *config, const LevelShape *shape,
                             World *world, Text *warnings, Error *error) {
  *domain = (Domain){.config = config, .level.shape = *shape};
  if (!warnings)
    return world_agree(world, cut_cells_open_box(&domain->cut_cells, config, error), error);
  TRY(cut_cells_create(&domain->cut_cells, config, &domain->level.shape, world, warnings, error));
  TRY(find_swept_cells(domain, world, error));
  if (case_has_variable_viscosity(config))
    TRY(wall_search_create(&domain->walls, &domain->cut_cells,
                           partition_box(&shape->partition, world->rank), world, error));
  if (config->equations.count == 0 || !domain_has_solids(domain)) return STATUS_OK;
  return wall_cells_find(&domain->wall_cells, &domain->cut_cells, error);
}

Field domain_upload(const Domain *domain, Field on_host) {
  const Level *level = &domain->level;
  const Field field = level_field(level, PRECISION_SINGLE);
  if (on_host.data)
    device_upload(level->device, field.data, on_host.data, field.count * (int64_t)sizeof(float));
  else
    level_fill(level, &field, 1, 0);
  return field;
}

static Status upload_regions(Domain *domain, Arena *arena, Error *error) {
  const CutCells *cut_cells = &domain->cut_cells;
  bool *has_outlet;
  TRY_ALLOC(arena, has_outlet, cut_cells->regions.count, error);
  for (int64_t n = 0; n < cut_cells->regions.count; n++)
    has_outlet[n] = cut_cells->regions.items[n].has_outlet;
  domain->has_outlet = device_clone(domain->level.device, has_outlet,
                                    cut_cells->regions.count * (int64_t)sizeof *has_outlet);
  domain->region = domain_upload(domain, cut_cells->region);
  return STATUS_OK;
}

Status domain_create(Domain *domain, World *world, Device *device, Arena *arena, Error *error) {
  const LevelShape shape = domain->level.shape;
  TRY(level_create(&domain->level, &shape, world, device, arena, error));
  if (domain_has_solids(domain) || case_writes_field(domain->config, SOLID_FRACTION_FIELD))
    domain->solid_fraction = domain_upload(domain, domain->cut_cells.solid_fraction);
  return domain_has_solids(domain) ? upload_regions(domain, arena, error) : STATUS_OK;
}

void domain_drop_setup(Domain *domain) {
  cut_cells_drop_fields(&domain->cut_cells);
  wall_cells_release(&domain->wall_cells);
  wall_search_release(&domain->walls);
}

void domain_release(Domain *domain) {
  wall_cells_release(&domain->wall_cells);
  wall_search_release(&domain->walls);
  cut_cells_release(&domain->cut_cells);
}
