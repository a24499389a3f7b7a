// A laminar fluid whose viscosity depends on the shear rate; kernels/models/rheology.h has the
// method. The viscosity follows from the velocity alone, so checkpoints do not hold it.
#include "case/rheology.h"
#include "grid/point_list.h"
#include "kernels/models/table.h"
#include "models/model.h"

static const char VISCOSITY[] = "viscosity";

typedef struct {
  const VariableViscosity *viscosity;
  Field other_rates[AXES], dynamic_viscosity;
  Field slit_rates[AXES]; // `per_speed` of SlitShearRate; no cells if the case has no slits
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

static void raise_rates_in_slits(const NonNewtonian *model) {
  const Level *level = &model->viscosity->domain->level;
  SlitShearRate args = {.strain_rate = model->viscosity->strain_rate};
  memcpy(args.fluid_velocity, model->viscosity->fluid_velocity, sizeof args.fluid_velocity);
  memcpy(args.per_speed, model->slit_rates, sizeof args.per_speed);
  level_exchange(level, model->slit_rates, AXES, 1);
  launch_slit_shear_rate(level->device, level_sweep(level, args.fluid_velocity->precision), &args);
}

static void update_centres(const void *self) {
  const NonNewtonian *model = self;
  const Level *level = &model->viscosity->domain->level;
  if (model->slit_rates->count) raise_rates_in_slits(model);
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

static bool is_of_slit(const WallFace *face, int axis) {
  return face->axis == axis && face->slit_damping > 0 && face->area > 0;
}

static Status find_slit_rates(const Domain *domain, int axis, Field rates, Arena *arena,
                              Error *error) {
  const WallFace *faces = domain->cut_cells.wall_faces.items;
  const int64_t count = domain->cut_cells.wall_faces.count;
  PointList list = {0};
  for (int64_t n = 0; n < count; n++)
    if (is_of_slit(&faces[n], axis)) point_list_append(&list, &domain->level, faces[n].at);
  const Status status = point_list_finish(&list, &domain->level, true, arena, error);
  point_list_release(&list);
  TRY(status);
  for (int64_t n = 0, own = 0; n < count; n++)
    if (is_of_slit(&faces[n], axis)) list.values[own++] = faces[n].wall_coeff / faces[n].area;
  point_list_upload(&list, &domain->level);
  point_list_set(&list, &domain->level, rates, 1);
  return STATUS_OK;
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
  if (setup->domain->cut_cells.most_slit_damping == 0) return STATUS_OK;
  level_cleared_fields(&setup->domain->level, PRECISION_SINGLE, model->slit_rates, AXES);
  for (int axis = 0; axis < AXES; axis++)
    TRY(find_slit_rates(setup->domain, axis, model->slit_rates[axis], &setup->storage->arena,
                        error));
  return STATUS_OK;
}

const Model NON_NEWTONIAN_MODEL = {.name_fields = name_fields, .create = create};
