#include "turbulence/rans.h"

#include "base/files.h"
#include "kernels/turbulence/table.h"
#include "turbulence/inflow.h"

// The floor of a variable, as a fraction of its ambient value. That of k is higher, since
// a steady run must wait for k to reach it wherever stratification ends the turbulence.
static const double FLOOR = 1e-12, ENERGY_FLOOR = 1e-6;

const RansModel *rans_model_of(const Case *config) {
  static const RansModel *const MODELS[] = {[TURBULENCE_SST] = &SST_MODEL,
                                            [TURBULENCE_SPALART_ALLMARAS] = &SPALART_ALLMARAS_MODEL,
                                            [TURBULENCE_K_EPSILON] = &K_EPSILON_MODEL};
  return case_is_rans(config) ? MODELS[config->fluid.turbulence] : NULL;
}

static const Level *level_of(const Rans *rans) { return &rans->viscosity->domain->level; }

static double ambient_value(const Rans *rans, int variable) {
  const Case *config = rans->viscosity->domain->config;
  return rans->model->variables[variable].value_for(ambient_turbulence(config),
                                                    config->fluid.viscosity);
}

static void update_viscosity(const void *self) {
  const Rans *rans = self;
  const RansFields fields = rans_fields(rans);
  rans->model->viscosity(level_of(rans)->device, fields.grid, &fields);
}

static Status create_variable(Rans *rans, int variable, Storage *storage, Error *error) {
  const Level *level = level_of(rans);
  const InletFluxes *inlets = &rans->viscosity->bc->inlets;
  const char *name = rans->model->variables[variable].name;
  Field *value = &rans->values[variable];
  *value = level_field(level, rans->viscosity->eddy.precision);
  const bool is_energy = variable == 0 && rans->model->has_kinetic_energy;
  rans->least[variable] = (is_energy ? ENERGY_FLOOR : FLOOR) * ambient_value(rans, variable);
  state_add_variable(&storage->state, path_of(TURBULENCE_STATE "%s", name).text, *value, NO_AXIS,
                     0);
  field_registry_add(
      &storage->fields,
      (RegisteredField){.name = name, .view = stored_view(value), .is_fluid_only = true});
  for (int64_t n = 0; n < inlets->box_count; n++) {
    const InletFace *face = &inlets->faces.items[n];
    point_list_append(&rans->inlet_ghosts[variable], level,
                      index_beside(face->at, face->axis, -(face->at[face->axis] == 0)).at);
  }
  const Openings *outlets = &rans->viscosity->bc->outlets.openings;
  for (int64_t n = 0; n < outlets->faces.count; n++) {
    const OpenFace *face = &outlets->faces.items[n];
    point_list_append(&rans->inlet_ghosts[variable], level,
                      index_beside(face->cell.at, face->axis, outward(face->side)).at);
  }
  const OpenCellLists *open = &rans->viscosity->bc->open_cells;
  for (int64_t n = 0; n < open->count; n++)
    if (open->cells[n].is_main)
      point_list_append(&rans->solid_inflow[variable], level, open->places[n].cut->at);
  TRY(point_list_finish(&rans->solid_inflow[variable], level, true, &storage->arena, error));
  return point_list_finish(&rans->inlet_ghosts[variable], level, true, &storage->arena, error);
}

Status rans_create(Rans *rans, VariableViscosity *viscosity, Storage *storage, Error *error) {
  const Domain *domain = viscosity->domain;
  *rans = (Rans){.model = rans_model_of(domain->config),
                 .viscosity = viscosity,
                 .solid_fraction = domain->solid_fraction};
  if (!rans->solid_fraction.count)
    level_cleared_fields(&domain->level, PRECISION_SINGLE, &rans->solid_fraction, 1);
  for (int n = 0; n < rans->model->count; n++) TRY(create_variable(rans, n, storage, error));
  viscosity->law = (ViscosityLaw){
      .self = rans, .update = update_viscosity, .uses_vorticity = rans->model->uses_vorticity};
  if (rans->model->has_kinetic_energy) viscosity->law.kinetic_energy = rans->values[0];
  return STATUS_OK;
}

void rans_release(Rans *rans) {
  for (int n = 0; n < MOST_RANS_VARIABLES; n++) {
    point_list_release(&rans->inlet_ghosts[n]);
    point_list_release(&rans->solid_inflow[n]);
  }
}

void rans_add_buoyancy(Rans *rans, const EddyDiffusion *scalars) {
  if (!rans->model->variables->buoyancy) return;
  rans->buoyant = scalars;
  level_cleared_fields(level_of(rans), PRECISION_SINGLE, &rans->stratification, 1);
}

void rans_start(const Rans *rans) {
  for (int n = 0; n < rans->model->count; n++)
    level_fill(level_of(rans), &rans->values[n], 1, ambient_value(rans, n));
}

static void store_level(const Rans *rans, const PointList *lists, int64_t entry,
                        TurbulenceLevel level) {
  const double viscosity = rans->viscosity->domain->config->fluid.viscosity;
  for (int k = 0; k < rans->model->count; k++)
    lists[k].values[entry] =
        fmax(rans->model->variables[k].value_for(level, viscosity), rans->least[k]);
}

static void evaluate_on_solids(const Rans *rans, BCEvaluator *evaluator) {
  const FlowBC *bc = rans->viscosity->bc;
  for (int64_t n = 0, entry = 0; n < bc->open_cells.count; n++)
    if (bc->open_cells.cells[n].is_main)
      store_level(rans, rans->solid_inflow, entry++,
                  patch_turbulence(&bc->inlets, bc->open_cells.places[n].cut, evaluator));
  for (int k = 0; k < rans->model->count; k++)
    point_list_upload(&rans->solid_inflow[k], level_of(rans));
}

void rans_evaluate(const Rans *rans, BCEvaluator *evaluator) {
  const InletFluxes *inlets = &rans->viscosity->bc->inlets;
  const Openings *outlets = &rans->viscosity->bc->outlets.openings;
  const int64_t first_outlet = inlets->box_count;
  for (int64_t n = 0; n < first_outlet + outlets->faces.count; n++) {
    const TurbulenceLevel level =
        n < first_outlet
            ? inlet_turbulence(inlets, &inlets->faces.items[n], evaluator)
            : backflow_turbulence(inlets, &outlets->faces.items[n - first_outlet], evaluator);
    store_level(rans, rans->inlet_ghosts, n, level);
  }
  evaluate_on_solids(rans, evaluator);
  for (int k = 0; k < rans->model->count; k++)
    point_list_upload(&rans->inlet_ghosts[k], level_of(rans));
}

void rans_fill_ghosts(const Rans *rans, int variable) {
  point_list_set(&rans->inlet_ghosts[variable], level_of(rans), rans->values[variable], 1);
  level_exchange(level_of(rans), &rans->values[variable], 1, MAX_HALO_DEPTH);
}

void rans_fill_all_ghosts(const Rans *rans) {
  for (int n = 0; n < rans->model->count; n++) rans_fill_ghosts(rans, n);
}

RansFields rans_fields(const Rans *rans) {
  const VariableViscosity *viscosity = rans->viscosity;
  RansFields fields = {.law = variable_viscosity_law_fields(viscosity),
                       .solid_fraction = rans->solid_fraction,
                       .viscosities = viscosity->viscosities,
                       .stratification = rans->stratification,
                       .grid = level_sweep(level_of(rans), viscosity->eddy.precision),
                       .cells = viscosity->layer.uploaded,
                       .states = viscosity->layer.states};
  memcpy(fields.values, rans->values, sizeof fields.values);
  memcpy(fields.aperture, viscosity->bc->ib.aperture, sizeof fields.aperture);
  memcpy(fields.fluid_velocity, viscosity->fluid_velocity, sizeof fields.fluid_velocity);
  return fields;
}

void rans_to_logarithms(const Rans *rans, const Field *values) {
  for (const Field *value = values; value < values + rans->model->count; value++)
    launch_rans_to_logarithm(level_of(rans)->device, level_sweep(level_of(rans), value->precision),
                             &(RansUpdate){.value = *value});
}

void rans_from_logarithms(const Rans *rans) {
  for (int n = 0; n < rans->model->count; n++) {
    launch_rans_from_logarithm(level_of(rans)->device,
                               level_sweep(level_of(rans), rans->values[n].precision),
                               &(RansUpdate){.value = rans->values[n], .least = rans->least[n]});
    rans_fill_ghosts(rans, n);
  }
}
