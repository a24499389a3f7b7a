#include "models/models.h"

extern const Model USER_SCALARS, BODY_FORCE, BUOYANCY, LARGE_EDDY_MODEL, RANS_MODEL,
    NON_NEWTONIAN_MODEL, NEWTONIAN_MODEL, ZONE_MODEL;

// The user's scalars come first, so that each has the same number as a section and as an equation.
// Sources are added in this order, which the bits of a result depend on.
static const Model *const MODELS[] = {&USER_SCALARS,     &BODY_FORCE, &BUOYANCY,
                                      &LARGE_EDDY_MODEL, &RANS_MODEL, &NON_NEWTONIAN_MODEL,
                                      &NEWTONIAN_MODEL,  &ZONE_MODEL};

void models_name_fields(const Case *config, Text *names) {
  for (int n = 0; n < COUNT_OF(MODELS); n++)
    if (MODELS[n]->name_fields) MODELS[n]->name_fields(config, names);
}

Status models_declare(Case *config, Error *error) {
  for (int n = 0; n < COUNT_OF(MODELS); n++)
    if (MODELS[n]->declare) TRY(MODELS[n]->declare(config, error));
  return STATUS_OK;
}

static Status create_viscosity(const ModelSetup *setup, Error *error) {
  Viscosity *viscosity = setup->viscosity;
  Arena *arena = &setup->storage->arena;
  *viscosity = (Viscosity){.molecular = setup->config->fluid.viscosity};
  if (!case_has_variable_viscosity(setup->config)) return STATUS_OK;
  level_cleared_fields(&setup->domain->level, setup->config->solver.precision, &viscosity->eddy, 1);
  TRY_ALLOC(arena, viscosity->variable, 1, error);
  return variable_viscosity_create(viscosity->variable, setup->domain, setup->bc, viscosity->eddy,
                                   arena, error);
}

static Status create_eddy_diffusion(const ModelSetup *setup, Error *error) {
  Viscosity *viscosity = setup->viscosity;
  Arena *arena = &setup->storage->arena;
  if (setup->scalars->count == 0 || !scalars_are_turbulent(setup->config)) return STATUS_OK;
  TRY_ALLOC(arena, viscosity->eddy_diffusion, 1, error);
  if (viscosity->rans && case_is_buoyant(setup->config, NO_AXIS))
    rans_add_buoyancy(viscosity->rans, viscosity->eddy_diffusion);
  return eddy_diffusion_create(viscosity->eddy_diffusion, setup->scalars, viscosity->variable,
                               arena, error);
}

Status models_create(const ModelSetup *setup, Error *error) {
  TRY(create_viscosity(setup, error));
  for (int n = 0; n < COUNT_OF(MODELS); n++)
    if (MODELS[n]->create) TRY(MODELS[n]->create(setup, error));
  TRY(create_eddy_diffusion(setup, error));
  momentum_sources_finish(setup->momentum_sources, &setup->domain->level,
                          setup->config->solver.precision);
  return STATUS_OK;
}
