// A laminar fluid whose viscosity depends on the shear rate; kernels/models/rheology.h has the
// method. The viscosity follows from the velocity alone, so checkpoints do not hold it.
#include "case/rheology.h"
#include "kernels/models/table.h"
#include "models/model.h"

static const char VISCOSITY[] = "viscosity";

typedef struct {
  const VariableViscosity *viscosity;
  Field other_rates[AXES], dynamic_viscosity;
} NonNewtonian;

static ShearViscosity arguments_of(const NonNewtonian *model) {
  const VariableViscosity *viscosity = model->viscosity;
  const FluidSettings *fluid = &viscosity->domain->config->fluid;
  ShearViscosity args = {.curve = rheology_curve(fluid, fluid->rheology.min_shear_rate),
                         .law = variable_viscosity_law_fields(viscosity),
                         .viscosities = viscosity->viscosities,
                         .density = fluid->density,
                         .dynamic_viscosity = model->dynamic_viscosity};
  memcpy(args.fluid_velocity, viscosity->fluid_velocity, sizeof args.fluid_velocity);
  memcpy(args.other_rates, model->other_rates, sizeof args.other_rates);
  return args;
}

static void update_centres(const void *self) {
  const NonNewtonian *model = self;
  const Level *level = &model->viscosity->domain->level;
  const ShearViscosity args = arguments_of(model);
  launch_centre_shear_viscosity(level->device, level_sweep(level, args.fluid_velocity->precision),
                                &args);
}

static void update_edges(const void *self) {
  const NonNewtonian *model = self;
  const Level *level = &model->viscosity->domain->level;
  const ShearViscosity args = arguments_of(model);
  const Field *others = model->other_rates;
  const Field rates[] = {args.law.strain_rate, others[0], others[1], others[2]};
  level_exchange(level, rates, COUNT_OF(rates), 1);
  level_exchange(level, &model->dynamic_viscosity, 1, 1);
  const Sweep sweep =
      with_box(level_sweep(level, args.fluid_velocity->precision), level_all_faces(level));
  Field edges[AXES * SIDES];
  for (int axis = 0; axis < AXES; axis++) {
    launch_edge_shear_viscosity(level->device, with_variant(sweep, ON_AXIS(axis)), &args);
    edges[axis] = args.viscosities.faces[axis][(axis + 1) % AXES];
    edges[AXES + axis] = args.viscosities.faces[(axis + 1) % AXES][axis];
  }
  level_exchange(level, edges, COUNT_OF(edges), level->shape.velocity_depth);
}

static void name_fields(const Case *config, Text *names) {
  if (case_is_non_newtonian(config)) names_add(names, VISCOSITY);
}

static Status create(const ModelSetup *setup, Error *error) {
  if (!case_is_non_newtonian(setup->config)) return STATUS_OK;
  VariableViscosity *viscosity = setup->viscosity->variable;
  NonNewtonian *model;
  TRY_ALLOC(&setup->storage->arena, model, 1, error);
  model->viscosity = viscosity;
  level_cleared_fields(&setup->domain->level, PRECISION_SINGLE, model->other_rates, AXES);
  level_cleared_fields(&setup->domain->level, setup->config->solver.precision,
                       &model->dynamic_viscosity, 1);
  field_registry_add(&setup->storage->fields,
                     (RegisteredField){.name = VISCOSITY,
                                       .view = stored_view(&model->dynamic_viscosity),
                                       .is_fluid_only = true});
  viscosity->law = (ViscosityLaw){
      .self = model, .update = update_centres, .update_edges = update_edges, .is_laminar = true};
  return STATUS_OK;
}

const Model NON_NEWTONIAN_MODEL = {.name_fields = name_fields, .create = create};
