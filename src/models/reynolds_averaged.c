// Reynolds-averaged turbulence: a variable viscosity, whose law is one of the models in
// turbulence/.
#include "models/model.h"

static void name_fields(const Case *config, Text *names) {
  const RansModel *model = rans_model_of(config);
  for (int n = 0; model && n < model->count; n++) names_add(names, model->variables[n].name);
}

static Status create(const ModelSetup *setup, Error *error) {
  Viscosity *viscosity = setup->viscosity;
  if (!case_is_rans(setup->config)) return STATUS_OK;
  TRY_ALLOC(&setup->storage->arena, viscosity->rans, 1, error);
  return rans_create(viscosity->rans, viscosity->variable, setup->storage, error);
}

const Model RANS_MODEL = {.name_fields = name_fields, .create = create};
