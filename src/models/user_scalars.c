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

// A transfer coefficient of 0 insulates.
static ScalarCondition condition_of(const Surface *surface, int scalar) {
  const ScalarConditions *typed = surface_scalars(surface);
  ScalarCondition condition = {.value = typed->values[scalar],
                               .flux = typed->fluxes[scalar],
                               .transfer = typed->transfers[scalar],
                               .conducts = surface->solid &&
                                           solid_conducts(surface->solid, scalar) &&
                                           !boundary_is_permeable(surface->boundary),
                               .power = surface->boundary ? NULL : typed->powers[scalar]};
  if (condition.transfer > 0) condition.ambient = typed->ambients[scalar];
  if (condition.power && !condition.conducts) condition.flux = condition.power;
  return condition;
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
    equation->conditions[n] = condition_of(&config->surfaces.items[n], scalar);
    equation->is_conjugate |= equation->conditions[n].conducts;
    equation->has_transfer |= equation->conditions[n].ambient != NULL;
  }
  return STATUS_OK;
}

static Status declare(Case *config, Error *error) {
  for (int n = 0; n < config->scalars.count; n++) TRY(declare_scalar(config, n, error));
  return STATUS_OK;
}

const Model USER_SCALARS = {.declare = declare};
