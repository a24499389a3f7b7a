#include "models/buoyancy.h"

#include "base/roots.h"
#include "kernels/models/table.h"
#include "models/model.h"

static double reference_of(const ScalarSettings *scalar) {
  return scalar->reference - scalar->offset;
}

static void add_su(const void *self, const MomentumInput *input, int axis, double weight,
                   Field from, Field to) {
  const Case *config = self;
  const Level *level = input->level;
  const Sweep sweep = with_box(level_sweep(level, to.precision), level_unknowns(level, axis));
  for (int n = 0; n < config->scalars.count; n++) {
    if (buoyancy_coeff(config, n, axis) == 0) continue;
    const AddBuoyancy args = {.value = input->scalars[n],
                              .from = from,
                              .to = to,
                              .coeff = weight * buoyancy_coeff(config, n, axis),
                              .reference =
                                  input->is_coarse ? 0 : reference_of(&config->scalars.items[n])};
    launch_add_buoyancy(level->device,
                        with_variant(sweep, ON_AXIS(axis) | (from.count ? WITH_SOURCE : PLAIN)),
                        &args);
    from = to;
  }
}

static Status create(const ModelSetup *setup, Error *error) {
  if (!case_is_buoyant(setup->config, NO_AXIS)) return STATUS_OK;
  MomentumSource source = {.self = setup->config, .add_su = add_su};
  for (int axis = 0; axis < AXES; axis++)
    source.needs_field[axis] = case_is_buoyant(setup->config, axis);
  return momentum_sources_add(setup->momentum_sources, source, error);
}

const Model BUOYANCY = {.create = create};

static double strength_of(const Scalars *scalars, int axis, bool with_common_part) {
  double sum = 0;
  for (int n = 0; n < scalars->count; n++) {
    const Scalar *scalar = &scalars->items[n];
    if (buoyancy_coeff(scalars->config, n, axis) == 0) continue;
    Interval values = interval_hull(scalar->range, scalar->extrema.values);
    const double reference = reference_of(&scalars->config->scalars.items[n]);
    if (with_common_part) values = interval_hull(values, (Interval){reference, reference});
    sum += fabs(buoyancy_coeff(scalars->config, n, axis)) * (values.highest - values.lowest);
  }
  return sum;
}

double buoyancy_gross_strength(const Scalars *scalars, int axis) {
  return strength_of(scalars, axis, true);
}

// Between walls, the pressure takes up what all of the fluid has in common.
double buoyancy_strength(const Scalars *scalars) {
  double sum = 0;
  for (int axis = 0; axis < AXES; axis++)
    sum += strength_of(scalars, axis,
                       scalars->config->grid.axis[axis].periodic || level_is_open(scalars->level));
  return sum;
}

double buoyancy_rate(const Scalars *scalars, double length) {
  double growth = 0;
  for (int axis = 0; axis < AXES; axis++)
    for (int n = 0; n < scalars->count; n++)
      growth += fabs(buoyancy_coeff(scalars->config, n, axis)) *
                (scalars->items[n].largest_source + scalars->items[n].extrema.flux / length);
  return fmax(sqrt(buoyancy_strength(scalars) / length), cube_root(growth / length));
}

// The free rate r becomes the growth rate of a roll, about r^2 / (r + viscosity (2 pi / length)^2).
double buoyancy_viscous_rate(const Scalars *scalars, double length) {
  const double free_rate = buoyancy_rate(scalars, length);
  const double decay = 4 * M_PI * M_PI * scalars->config->fluid.viscosity / (length * length);
  return free_rate * free_rate / (free_rate + decay);
}
