#include "geometry/domain.h"

#include "case/output_fields.h"
#include "geometry/cut_cells_build.h"

Status domain_find_cut_cells(Domain *domain, const Case *config, const LevelShape *shape,
                             World *world, Text *warnings, Error *error) {
  *domain = (Domain){.config = config, .level.shape = *shape};
  if (!warnings)
    return world_agree(world, cut_cells_open_box(&domain->cut_cells, config, error), error);
  TRY(cut_cells_create(&domain->cut_cells, config, &domain->level.shape, world, warnings, error));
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
