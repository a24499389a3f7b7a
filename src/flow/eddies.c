#include "flow/eddies.h"

#include "base/roots.h"

// A cell's size is the geometric mean of its widths along the axes that are not flat.
static Status create_sizes(Eddies *eddies, int axis, Arena *arena, Error *error) {
  const Grid *grid = &eddies->spec->grid;
  const Layout *layout = &eddies->level->layout;
  int dimensions = 0;
  for (int n = 0; n < AXES; n++) dimensions += !axis_is_flat(&grid->axis[n]);
  double *sizes;
  TRY_TAKE(arena, sizes, layout_slots(layout, axis), error);
  for (int64_t at = layout->stored.lo[axis]; at < layout->stored.hi[axis]; at++) {
    const double width = axis_width(&grid->axis[axis], at);
    sizes[layout_slot(layout, axis, at)] = axis_is_flat(&grid->axis[axis]) ? 1
                                           : dimensions == AXES ? cube_root(width * width)
                                           : dimensions == 2    ? width
                                                                : width * width;
  }
  eddies->sizes[axis] = device_table(eddies->level->device, sizes, layout_slots(layout, axis),
                                     eddies->spec->solver.precision);
  return STATUS_OK;
}

Status eddies_create(Eddies *eddies, const Level *level, const Case *spec, Arena *arena,
                     Error *error) {
  *eddies = (Eddies){level, spec};
  if (spec->fluid.turbulence || spec->output.fields[OUTPUT_EDDY_VISCOSITY])
    level_cleared_fields(level, spec->solver.precision, &eddies->viscosity, 1);
  if (!spec->fluid.turbulence) return STATUS_OK;
  level_cleared_fields(level, spec->solver.precision, eddies->force, AXES);
  for (int axis = 0; axis < AXES; axis++) TRY(create_sizes(eddies, axis, arena, error));
  return STATUS_OK;
}

double eddies_find_viscosity(const Eddies *eddies, const Field velocity[AXES],
                             const Field aperture[AXES]) {
  const Level *level = eddies->level;
  const Case *spec = eddies->spec;
  if (!spec->fluid.turbulence) return 0;
  EddyViscosity args = {.viscosity = eddies->viscosity};
  memcpy(args.velocity, velocity, sizeof args.velocity);
  memcpy(args.sizes, eddies->sizes, sizeof args.sizes);
  memcpy(args.aperture, aperture, sizeof args.aperture);
  const int variant = (spec->fluid.turbulence == TURBULENCE_VREMAN ? EDDY_VREMAN : 0) |
                      (spec->solids.count > 0 ? EDDY_SOLIDS : 0);
  const Tally tally = level_combine(
      level,
      reduce_eddy_viscosity(level->device,
                            with_variant(level_sweep(level, velocity->precision), variant), &args));
  level_exchange(level, &eddies->viscosity, 1, 1);
  return tally_maximum(&tally, 0);
}

void eddies_find_force(const Eddies *eddies, const Field velocity[AXES],
                       const Field body_force[AXES]) {
  const Level *level = eddies->level;
  EddyForce args = {.viscosity = eddies->viscosity};
  memcpy(args.velocity, velocity, sizeof args.velocity);
  memcpy(args.body_force, body_force, sizeof args.body_force);
  memcpy(args.total, eddies->force, sizeof args.total);
  const Sweep sweep =
      with_box(level_sweep(level, velocity->precision), level_unknowns(level, WITH_WALLS));
  launch_eddy_force(level->device, with_variant(sweep, body_force->data != NULL), &args);
}
