// The [scalar] sections of a case. Each is a transport equation with a constant diffusivity, and
// with formulas for its initial values, its source and its boundary conditions.
#include "case/equations.h"
#include "models/model.h"

// The conductances of turbulent flow are multiples of the molecular diffusivity, so there a zero is
// replaced by this fraction of the viscosity.
static const double LEAST_DIFFUSIVITY = 1e-9;

static double diffusivity_of(const Case *config, const ScalarSettings *settings) {
  if (settings->diffusivity > 0 || !scalars_are_turbulent(config)) return settings->diffusivity;
  return LEAST_DIFFUSIVITY * config->fluid.viscosity;
}

static Status declare_scalar(Case *config, int scalar, Error *error) {
  const ScalarSettings *settings = &config->scalars.items[scalar];
  TransportEquation *equation;
  TRY(case_add_equation(config,
                        (TransportEquation){.name = settings->name,
                                            .convection = settings->convection,
                                            .always_merges = settings->always_merge == ANSWER_YES,
                                            .mixes_backflow = settings->backflow == BACKFLOW_AUTO,
                                            .diffusivity = diffusivity_of(config, settings),
                                            .turbulent_prandtl = settings->turbulent_prandtl,
                                            .initial = settings->initial,
                                            .source = settings->source,
                                            .offset = settings->offset},
                        &equation, error));
  for (int n = 0; n < config->surfaces.count; n++) {
    const ScalarConditions *typed = surface_scalars(&config->surfaces.items[n]);
    equation->conditions[n] =
        (ScalarCondition){.value = typed->values[scalar], .flux = typed->fluxes[scalar]};
  }
  return STATUS_OK;
}

static Status declare(Case *config, Error *error) {
  for (int n = 0; n < config->scalars.count; n++) TRY(declare_scalar(config, n, error));
  return STATUS_OK;
}

const Model USER_SCALARS = {.declare = declare};
