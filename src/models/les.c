// Large-eddy simulation with the WALE or Vreman subgrid-scale model; kernels/models/sgs.h has their
// equations. The eddy viscosity follows from the velocity alone, so checkpoints do not hold it.
#include "base/roots.h"
#include "kernels/models/table.h"
#include "models/model.h"

static const char EDDY_VISCOSITY[] = "eddy_viscosity";

typedef struct {
  const Domain *domain;
  const Field *aperture; // read only in a case with solids
  Field eddy_viscosity;
  Field sizes[AXES]; // the product of the three is the square of a cell's filter width
  const VariableViscosity *variable; // only with a wall model
} SgsModel;

// The filter width is the geometric mean of a cell's widths along the axes that are not flat.
static Status create_sizes(SgsModel *sgs, int axis, Arena *arena, Error *error) {
  const Level *level = &sgs->domain->level;
  const Grid *grid = &level->shape.grid;
  const Layout *layout = &level->layout;
  int dimensions = 0;
  for (int n = 0; n < AXES; n++) dimensions += !axis_is_flat(&grid->axis[n]);
  double *sizes;
  TRY_ALLOC(arena, sizes, layout_slots(layout, axis), error);
  for (int64_t at = layout->stored.lo[axis]; at < layout->stored.hi[axis]; at++) {
    const double width = axis_width(&grid->axis[axis], at);
    sizes[layout_slot(layout, axis, at)] = axis_is_flat(&grid->axis[axis]) ? 1
                                           : dimensions == AXES ? cube_root(width * width)
                                           : dimensions == 2    ? width
                                                                : width * width;
  }
  sgs->sizes[axis] = device_table(level->device, sizes, layout_slots(layout, axis),
                                  sgs->domain->config->solver.precision);
  return STATUS_OK;
}

static double update(const void *self, const Field velocity[AXES]) {
  const SgsModel *sgs = self;
  const Level *level = &sgs->domain->level;
  EddyViscosity args = {.viscosity = sgs->eddy_viscosity};
  memcpy(args.velocity, velocity, sizeof args.velocity);
  memcpy(args.sizes, sgs->sizes, sizeof args.sizes);
  memcpy(args.aperture, sgs->aperture, sizeof args.aperture);
  const Sweep sweep = with_variant(level_sweep(level, velocity->precision),
                                   domain_has_solids(sgs->domain) ? WITH_SOLIDS : PLAIN);
  const Reduction reduced =
      level_combine(level, sgs->domain->config->fluid.turbulence == TURBULENCE_VREMAN
                               ? reduce_vreman_viscosity(level->device, sweep, &args)
                               : reduce_wale_viscosity(level->device, sweep, &args));
  level_exchange(level, &sgs->eddy_viscosity, 1, 1);
  return reduction_maximum(&reduced, 0);
}

static void add_stress(const void *self, const Field velocity[AXES], const Field force[AXES],
                       const Field total[AXES]) {
  const SgsModel *sgs = self;
  const Level *level = &sgs->domain->level;
  EddyForce args = {.viscosity = sgs->eddy_viscosity};
  memcpy(args.velocity, velocity, sizeof args.velocity);
  memcpy(args.body_force, force, sizeof args.body_force);
  memcpy(args.total, total, sizeof args.total);
  const Sweep sweep =
      with_box(level_sweep(level, velocity->precision), level_unknowns(level, WITH_BOUNDARY));
  launch_eddy_force(level->device, with_variant(sweep, force->data ? WITH_SOURCE : PLAIN), &args);
}

static void update_with_wall_model(const void *self) {
  const SgsModel *sgs = self;
  const VariableViscosity *variable = sgs->variable;
  const Level *level = &sgs->domain->level;
  const Sweep sweep = level_sweep(level, sgs->eddy_viscosity.precision);
  WallModelledEddies args = {.law = variable_viscosity_law_fields(variable),
                             .viscosities = variable->viscosities};
  memcpy(args.fluid_velocity, variable->fluid_velocity, sizeof args.fluid_velocity);
  memcpy(args.sizes, sgs->sizes, sizeof args.sizes);
  if (sgs->domain->config->fluid.turbulence == TURBULENCE_VREMAN)
    launch_wall_modelled_vreman(level->device, sweep, &args);
  else
    launch_wall_modelled_wale(level->device, sweep, &args);
}

// A case without a model may ask for the eddy viscosity too, and gets zeros.
static void name_fields(const Case *config, Text *names) {
  (void)config;
  names_add(names, EDDY_VISCOSITY);
}

static Status create(const ModelSetup *setup, Error *error) {
  const Case *config = setup->config;
  const Level *level = &setup->domain->level;
  Viscosity *viscosity = setup->viscosity;
  const bool is_on = case_is_les(config);
  field_registry_add(
      &setup->storage->fields,
      (RegisteredField){.name = EDDY_VISCOSITY, .view = stored_view(&viscosity->eddy)});
  if (!viscosity->variable && (is_on || case_writes_field(config, EDDY_VISCOSITY)))
    level_cleared_fields(level, config->solver.precision, &viscosity->eddy, 1);
  if (!is_on) return STATUS_OK;
  SgsModel *sgs;
  TRY_ALLOC(&setup->storage->arena, sgs, 1, error);
  *sgs = (SgsModel){setup->domain, setup->bc->ib.aperture, viscosity->eddy,
                    .variable = viscosity->variable};
  for (int axis = 0; axis < AXES; axis++)
    TRY(create_sizes(sgs, axis, &setup->storage->arena, error));
  if (viscosity->variable) {
    viscosity->variable->law =
        (ViscosityLaw){.self = sgs, .update = update_with_wall_model, .resolves_eddies = true};
    return STATUS_OK;
  }
  level_cleared_fields(level, config->solver.precision, viscosity->force, AXES);
  viscosity->model = (ViscosityModel){.self = sgs, .update = update, .add_stress = add_stress};
  return STATUS_OK;
}

const Model LARGE_EDDY_MODEL = {.name_fields = name_fields, .create = create};
