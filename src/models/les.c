#include "models/les.h"

#include "base/roots.h"
#include "kernels/models/table.h"

// A cell's size is the geometric mean of its widths along the axes that are not flat.
static Status create_sizes(SgsModel *les, int axis, Arena *arena, Error *error) {
  const Grid *grid = &les->config->grid;
  const Layout *layout = &les->level->layout;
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
  les->sizes[axis] = device_table(les->level->device, sizes, layout_slots(layout, axis),
                                  les->config->solver.precision);
  return STATUS_OK;
}

Status les_create(SgsModel *les, const Level *level, const Case *config, Arena *arena,
                  Error *error) {
  *les = (SgsModel){level, config};
  if (config->fluid.turbulence || config->output.fields[OUTPUT_EDDY_VISCOSITY])
    level_cleared_fields(level, config->solver.precision, &les->viscosity, 1);
  if (!config->fluid.turbulence) return STATUS_OK;
  level_cleared_fields(level, config->solver.precision, les->force, AXES);
  for (int axis = 0; axis < AXES; axis++) TRY(create_sizes(les, axis, arena, error));
  return STATUS_OK;
}

double les_find_viscosity(const SgsModel *les, const Field velocity[AXES],
                          const Field aperture[AXES]) {
  const Level *level = les->level;
  const Case *config = les->config;
  if (!config->fluid.turbulence) return 0;
  EddyViscosity args = {.viscosity = les->viscosity};
  memcpy(args.velocity, velocity, sizeof args.velocity);
  memcpy(args.sizes, les->sizes, sizeof args.sizes);
  memcpy(args.aperture, aperture, sizeof args.aperture);
  const Sweep sweep = with_variant(level_sweep(level, velocity->precision),
                                   config->solids.count > 0 ? WITH_SOLIDS : PLAIN);
  const Reduction reduced =
      level_combine(level, config->fluid.turbulence == TURBULENCE_VREMAN
                               ? reduce_vreman_viscosity(level->device, sweep, &args)
                               : reduce_wale_viscosity(level->device, sweep, &args));
  level_exchange(level, &les->viscosity, 1, 1);
  return reduction_maximum(&reduced, 0);
}

void les_find_force(const SgsModel *les, const Field velocity[AXES], const Field body_force[AXES]) {
  const Level *level = les->level;
  EddyForce args = {.viscosity = les->viscosity};
  memcpy(args.velocity, velocity, sizeof args.velocity);
  memcpy(args.body_force, body_force, sizeof args.body_force);
  memcpy(args.total, les->force, sizeof args.total);
  const Sweep sweep =
      with_box(level_sweep(level, velocity->precision), level_unknowns(level, WITH_BOUNDARY));
  launch_eddy_force(level->device, with_variant(sweep, body_force->data ? WITH_SOURCE : PLAIN),
                    &args);
}
