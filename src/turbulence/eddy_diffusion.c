#include "turbulence/eddy_diffusion.h"

#include "kernels/turbulence/table.h"

static WallLink link_of(const ScalarBC *bc, int64_t contact, const WallLayer *layer) {
  const ScalarBCFace *bc_face = &bc->bc_faces.items[contact];
  const Surface *surface = &bc->config->surfaces.items[bc_face->surface];
  const bool is_wall = surface_is_wall(surface);
  return (WallLink){.contact = contact,
                    .layer_cell = is_wall ? wall_layer_find(layer, bc_face->contact.at) : -1,
                    .area = bc_face->turbulent_area,
                    .distance = bc_face->distance,
                    .roughness = surface_roughness(surface),
                    .resistance = bc_face->resistance};
}

// A wire has its own law, whose kernel runs later and starts from the links' coefficients. If those
// depended on the wire's in turn, they would keep a trace of earlier steps, which a restart lacks.
static bool is_link(const ScalarBCFace *bc_face) {
  return bc_face->kind == BC_DIRICHLET_IMMERSED && !bc_face->wire;
}

// Sorts the links by their cells, by counting.
static Status list_links(ScalarWalls *walls, const ScalarBC *bc, const WallLayer *layer,
                         Arena *scratch, Error *error) {
  const ScalarBCFace *bc_faces = bc->bc_faces.items;
  const int64_t cells = bc->wall_coeffs.count;
  int64_t *firsts;
  WallLink *links;
  TRY_ALLOC(scratch, firsts, cells + 1, error);
  for (int64_t n = 0; n < bc->bc_faces.count; n++)
    if (is_link(&bc_faces[n])) firsts[bc_faces[n].entry]++;
  for (int64_t n = 0; n < cells; n++) firsts[n + 1] += firsts[n];
  TRY_ALLOC(scratch, links, firsts[cells], error);
  for (int64_t n = bc->bc_faces.count - 1; n >= 0; n--)
    if (is_link(&bc_faces[n])) links[--firsts[bc_faces[n].entry]] = link_of(bc, n, layer);
  walls->links = device_clone(bc->level->device, links, firsts[cells] * (int64_t)sizeof *links);
  walls->firsts = device_clone(bc->level->device, firsts, (cells + 1) * (int64_t)sizeof *firsts);
  return STATUS_OK;
}

static Status find_centroid_shifts(ScalarWalls *walls, const Domain *domain, int scalar,
                                   Arena *scratch, Error *error) {
  const Case *config = domain->config;
  const Layout *layout = &domain->level.layout;
  float *shifts = NULL;
  if (domain->cut_cells.cells.count > 0) TRY_ALLOC(scratch, shifts, layout->count, error);
  for (int64_t n = 0; shifts && n < domain->cut_cells.cells.count; n++) {
    const CutCell *cell = &domain->cut_cells.cells.items[n];
    const WallFacet *facet = wall_facet_in(&domain->walls.facets, &config->grid, cell->at);
    if (!facet) continue;
    const ScalarCondition *condition = case_condition(config, scalar, (int)facet->surface);
    double centre[AXES];
    grid_position(&config->grid, cell->at, NO_AXIS, centre);
    if (condition_passes(condition))
      shifts[layout_index(layout, cell->at)] =
          (float)(dot(facet->normal, facet->centroid) - dot(facet->normal, centre));
  }
  walls->centroid_shift = domain_upload(domain, (Field){.data = shifts});
  return STATUS_OK;
}

static Diffusivity diffusivity_of(const EddyDiffusion *diffusion, const Scalar *scalar) {
  return (Diffusivity){.eddy = diffusion->viscosity->eddy,
                       .layer = diffusion->viscosity->layer.fields,
                       .molecular = scalar->equation->diffusivity,
                       .inverse_prandtl = 1 / scalar->equation->turbulent_prandtl,
                       .resolves_eddies = case_is_les(diffusion->scalars->config)};
}

static void update_conductance(const EddyDiffusion *diffusion, int n) {
  const Level *level = diffusion->scalars->level;
  const Scalar *scalar = &diffusion->scalars->items[n];
  EddyConductance args = {.diffusivity = diffusivity_of(diffusion, scalar),
                          .centroid_shift = diffusion->walls[n].centroid_shift};
  memcpy(args.aperture, diffusion->viscosity->bc->ib.aperture, sizeof args.aperture);
  memcpy(args.conductance, scalar->bc.coeffs.conductance, sizeof args.conductance);
  launch_eddy_conductance(level->device, level_sweep(level, scalar->value.precision), &args);
  level_exchange(level, args.conductance, AXES, level->shape.halo_depth);
}

static void update_walls(const void *self, int scalar) {
  const EddyDiffusion *diffusion = self;
  const Scalars *scalars = diffusion->scalars;
  const Scalar *own = &scalars->items[scalar];
  const ScalarBC *bc = &own->bc;
  const Precision precision = own->value.precision;
  if (own->conjugate) conjugate_synchronise(own->conjugate, own->value);
  launch_wall_transfer(scalars->level->device, sweep_over_list(bc->wall_coeffs.count, precision),
                       &(WallTransfer){.grid = level_sweep(scalars->level, precision),
                                       .firsts = diffusion->walls[scalar].firsts,
                                       .links = diffusion->walls[scalar].links,
                                       .contacts = bc->uploaded,
                                       .value = own->value,
                                       .diffusivity = diffusivity_of(diffusion, own),
                                       .cells = diffusion->viscosity->layer.uploaded,
                                       .states = diffusion->viscosity->layer.states,
                                       .viscosity = scalars->config->fluid.viscosity,
                                       .buoyancy = {buoyancy_coeff(scalars->config, scalar, 0),
                                                    buoyancy_coeff(scalars->config, scalar, 1),
                                                    buoyancy_coeff(scalars->config, scalar, 2)},
                                       .solid_fraction = scalars->solid_fraction,
                                       .wall_coeffs = bc->wall_coeffs.uploaded.data,
                                       .wall_sources = bc->wall_sources.uploaded.data});
  if (!own->sources.has_renewed_sink) scalar_update_sink(own, NULL);
}

Status eddy_diffusion_create(EddyDiffusion *diffusion, Scalars *scalars,
                             const VariableViscosity *viscosity, Arena *arena, Error *error) {
  *diffusion = (EddyDiffusion){scalars, viscosity};
  scalars->apply_wall_functions = update_walls;
  scalars->wall_functions = diffusion;
  TRY_ALLOC(arena, diffusion->walls, scalars->count, error);
  Status status = STATUS_OK;
  for (int n = 0; n < scalars->count && status == STATUS_OK; n++) {
    ScalarWalls *walls = &diffusion->walls[n];
    Arena scratch = {0};
    status = list_links(walls, &scalars->items[n].bc, &viscosity->layer, &scratch, error);
    if (status == STATUS_OK)
      status = find_centroid_shifts(walls, viscosity->domain, n, &scratch, error);
    arena_release(&scratch);
  }
  return status;
}

void eddy_diffusion_start(const EddyDiffusion *diffusion) {
  for (int n = 0; n < diffusion->scalars->count; n++)
    level_exchange(diffusion->scalars->level, &diffusion->walls[n].centroid_shift, 1, 1);
}

void eddy_diffusion_update(const EddyDiffusion *diffusion) {
  for (int n = 0; n < diffusion->scalars->count; n++) {
    update_conductance(diffusion, n);
    update_walls(diffusion, n);
  }
}

void eddy_diffusion_find_stratification(const EddyDiffusion *diffusion, Field stratification) {
  const Scalars *scalars = diffusion->scalars;
  level_fill(scalars->level, &stratification, 1, 0);
  for (int n = 0; n < scalars->count; n++) {
    const Scalar *scalar = &scalars->items[n];
    Stratification args = {.diffusivity = diffusivity_of(diffusion, scalar),
                           .value = scalar->value,
                           .stratification = stratification};
    memcpy(args.aperture, diffusion->viscosity->bc->ib.aperture, sizeof args.aperture);
    for (int axis = 0; axis < AXES; axis++)
      args.buoyancy[axis] = buoyancy_coeff(scalars->config, n, axis);
    if (dot(args.buoyancy, args.buoyancy) > 0)
      launch_add_stratification(scalars->level->device,
                                level_sweep(scalars->level, scalar->value.precision), &args);
  }
}
