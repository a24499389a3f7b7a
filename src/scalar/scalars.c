#include "scalar/scalars.h"

#include "case/sheet.h"

Scheme scheme_of(Convection convection) {
  if (convection == CONVECTION_QUICK || convection == CONVECTION_AUTO) return SCHEME_QUICK;
  return convection == CONVECTION_VAN_LEER ? SCHEME_VAN_LEER : SCHEME_BLENDED;
}

double central_share_of(Convection convection) {
  return convection == CONVECTION_CENTRAL || convection == CONVECTION_AUTO ? 1 : 0;
}

int scalars_halo_depth(const Case *spec) {
  for (int n = 0; n < spec->scalars.count; n++)
    if (spec->solids.count > 0 || scheme_of(spec->scalars.items[n].convection) != SCHEME_BLENDED)
      return MAX_HALO_DEPTH;
  return 1;
}

#define CLONED(device, list)                                                                       \
  device_clone((device), (list).items, (list).count *(int64_t)sizeof *(list).items)

Status scalars_create(Scalars *scalars, Field *values, const Level *level, Survey *survey,
                      const Shore *shore, Field solid_share, Field region, Arena *arena,
                      Error *error) {
  const Case *spec = survey->spec;
  *scalars = (Scalars){spec, level, survey, .solid_share = solid_share, .region = region};
  if (spec->scalars.count == 0) return STATUS_OK;
  if (!solid_share.count) level_cleared_fields(level, PRECISION_SINGLE, &scalars->solid_share, 1);
  scalars->firsts = CLONED(level->device, shore->firsts);
  scalars->members = CLONED(level->device, shore->members);
  scalars->cramped = CLONED(level->device, shore->cramped);
  scalars->cluster_count = max_int(shore->firsts.count - 1, 0);
  scalars->cramped_count = shore->cramped.count;
  TRY(carrier_create(&scalars->carrier, level, survey, arena, error));
  TRY_TAKE(arena, scalars->items, spec->scalars.count, error);
  scalars->count = spec->scalars.count;
  level_cleared_fields(level, spec->solver.precision, values, scalars->count);
  for (int n = 0; n < scalars->count; n++) {
    Scalar *scalar = &scalars->items[n];
    *scalar = (Scalar){&spec->scalars.items[n], values[n]};
    if (formula_varies_in_space(scalar->settings->source))
      level_cleared_fields(level, spec->solver.precision, &scalar->source, 1);
    TRY(borders_create(&scalar->borders, n, level, survey, shore, scalars->solid_share, arena,
                       error));
    scalars->depend_on_time |=
        scalar->borders.depend_on_time || formula_varies_in_time(scalar->settings->source);
  }
  return STATUS_OK;
}

void scalars_release(Scalars *scalars) {
  carrier_release(&scalars->carrier);
  for (int n = 0; n < scalars->count; n++) borders_release(&scalars->items[n].borders);
}

Transport scalar_transport(const Scalar *scalar, Field value, const Field flux[AXES]) {
  const Field *nodes = scalar->borders.node_conductance;
  return (Transport){value,
                     {flux[0], flux[1], flux[2]},
                     scalar->borders.medium,
                     {nodes[0], nodes[1], nodes[2]},
                     scalar->settings->diffusivity,
                     central_share_of(scalar->settings->convection),
                     .eddy_share = 1 / scalar->settings->turbulent_prandtl};
}

typedef struct {
  const Scalars *scalars;
  Sheet *sheet;
  const float *solid_shares; // of the own cells, if solids are to hold their values
  int scalar;                // of this one
} Evaluation;

// A solid that gives a lasting value holds it inside too.
static bool evaluate_in_solid(const Evaluation *what, const int64_t at[AXES], double *value) {
  Survey *survey = what->scalars->survey;
  const Case *spec = survey->spec;
  if (!what->solid_shares || what->solid_shares[box_position(what->scalars->level->owned, at)] < 1)
    return false;
  double position[AXES];
  grid_position(&spec->grid, at, NO_AXIS, position);
  const int owner = spec->solids.count > 1 ? scene_solid_at(&survey->scene, position) : 0;
  const Solid *solid = &spec->solids.items[owner == NO_SOLID ? 0 : owner];
  Formula *given = owner == NO_SOLID ? NULL : solid->scalars.values[what->scalar];
  if (!given || formula_varies_in_time(given)) return false;
  Error ignored;
  Moment moment = {spec, .error = &ignored};
  *value = moment_solid_value(&moment, solid, given, position, true);
  return moment.status == STATUS_OK;
}

// In a solid a formula need not be finite.
static Status evaluate_at(const void *context, const int64_t at[AXES], double *value,
                          Error *error) {
  const Evaluation *what = context;
  if (evaluate_in_solid(what, at, value)) return STATUS_OK;
  const Status status = sheet_evaluate(what->sheet, at, value, error);
  if (status == STATUS_OK) return STATUS_OK;
  *value = 0;
  return field_single_at(what->scalars->level, what->scalars->solid_share, at) == 1 ? STATUS_OK
                                                                                    : status;
}

static Status evaluate_initial(const void *context, const int64_t at[AXES], double *value,
                               Error *error) {
  const Evaluation *what = context;
  TRY(evaluate_at(context, at, value, error));
  *value -= what->scalars->items[what->scalar].settings->datum;
  return STATUS_OK;
}

static Status evaluate_source(const Scalars *scalars, Scalar *scalar, Error *error) {
  const Level *level = scalars->level;
  Sheet sheet = {scalar->settings->source, scalar->time, level, level->owned, NO_AXIS};
  Status status;
  if (scalar->source.count)
    status = sheet_compute_field(&sheet, scalar->source, evaluate_at,
                                 &(Evaluation){scalars, &sheet}, error);
  else
    status = formula_evaluate(sheet.formula, (double[AXES]){0}, sheet.time, &scalar->uniform_source,
                              error);
  TRY(world_agree(level->world, status, error));
  scalar->largest_source = fabs(scalar->uniform_source);
  if (!scalar->source.count) return STATUS_OK;
  launch_by_fluid(level->device,
                  with_variant(level_sweep(level, scalar->source.precision), FLUID_ONLY),
                  &(ByFluid){scalar->source, scalars->solid_share, scalar->source});
  scalar->largest_source = level_largest(level, scalar->source);
  return STATUS_OK;
}

static Status evaluate_borders(const Scalars *scalars, Scalar *scalar, Error *error) {
  const Level *level = scalars->level;
  Moment moment = {scalars->spec, scalar->time, .error = error};
  const Gifts own = borders_evaluate(&scalar->borders, &moment);
  TRY(world_agree(level->world, moment.status, error));
  scalar->gifts = gifts_combine(own, level->world);
  if (scalars->spec->solids.count > 0)
    level_exchange(level, &scalar->borders.medium.drag, 1, MAX_HALO_DEPTH);
  return STATUS_OK;
}

static bool any_solid_gives(const Case *spec, int scalar) {
  for (int n = 0; n < spec->solids.count; n++)
    if (spec->solids.items[n].scalars.values[scalar]) return true;
  return false;
}

static Status set_initial(const Scalars *scalars, int n, Error *error) {
  const Level *level = scalars->level;
  const Scalar *scalar = &scalars->items[n];
  Arena scratch = {0};
  float *shares = NULL;
  if (any_solid_gives(scalars->spec, n)) {
    TRY_TAKE(&scratch, shares, box_cells(level->owned), error);
    field_download(level, scalars->solid_share, level->owned, shares);
  }
  level_fill(level, &scalar->value, 1, 0);
  Sheet sheet = {scalar->settings->initial, 0, level, level->owned, NO_AXIS};
  const Status status = sheet_compute_field(&sheet, scalar->value, evaluate_initial,
                                            &(Evaluation){scalars, &sheet, shares, n}, error);
  arena_release(&scratch);
  return status;
}

static void raise_peaks(Scalar *scalar) {
  scalar->peak_values = interval_hull(scalar->peak_values, scalar->gifts.values);
  scalar->peak_heating = fmax(scalar->peak_heating, scalar->gifts.heating + scalar->largest_source);
}

void scalar_reset_peaks(Scalar *scalar) {
  scalar->peak_values = interval_of_nothing();
  scalar->peak_heating = 0;
  raise_peaks(scalar);
}

Status scalars_start(Scalars *scalars, Error *error) {
  const Level *level = scalars->level;
  for (int n = 0; n < scalars->count; n++) {
    Scalar *scalar = &scalars->items[n];
    TRY(world_agree(level->world, set_initial(scalars, n, error), error));
    level_exchange(level, scalar->borders.medium.conductance, AXES, level->shape.halo_depth);
    scalar->time = 0;
    TRY(evaluate_source(scalars, scalar, error));
    TRY(evaluate_borders(scalars, scalar, error));
  }
  return STATUS_OK;
}

Status scalar_drive_at(const Scalars *scalars, Scalar *scalar, double time, Error *error) {
  if (time == scalar->time) return STATUS_OK;
  scalar->time = time;
  if (formula_varies_in_time(scalar->settings->source))
    TRY(evaluate_source(scalars, scalar, error));
  if (scalar->borders.depend_on_time) TRY(evaluate_borders(scalars, scalar, error));
  raise_peaks(scalar);
  return STATUS_OK;
}

// A cluster of cut cells may reach two cells into the halo.
void scalar_complete(const Scalars *scalars, const Scalar *scalar, Field value) {
  const bool has_clusters = scalars->spec->solids.count > 0 && !case_is_steady(scalars->spec);
  const bool is_narrow = scheme_of(scalar->settings->convection) == SCHEME_BLENDED && !has_clusters;
  scatter_set(&scalar->borders.ghosts, scalars->level, value, 1);
  level_exchange(scalars->level, &value, 1, is_narrow ? 1 : MAX_HALO_DEPTH);
}

void scalars_measure(const Scalars *scalars) {
  const Level *level = scalars->level;
  for (Scalar *scalar = scalars->items; scalar < scalars->items + scalars->count; scalar++) {
    const Sweep sweep =
        with_variant(level_sweep(level, scalar->value.precision), scalars->spec->solids.count > 0);
    const Tally tally = level_combine(
        level, reduce_scalar_range(level->device, sweep,
                                   &(ScalarRange){scalar->value, scalars->solid_share}));
    scalar->range = (Interval){0 - value_of_key(tally_maximum(&tally, 1)),
                               value_of_key(tally_maximum(&tally, 0))};
  }
}

void scalars_adopt(const Scalars *scalars) {
  for (const Scalar *scalar = scalars->items; scalar < scalars->items + scalars->count; scalar++)
    scalar_complete(scalars, scalar, scalar->value);
  scalars_measure(scalars);
}

double scalar_numerical_diffusion(const Scalars *scalars, const Scalar *scalar,
                                  const Field velocity[AXES], Field eddy_viscosity) {
  const Level *level = scalars->level;
  Transport args =
      scalar_transport(scalar, scalar->value, carrier_flux(&scalars->carrier, velocity));
  args.eddy_viscosity = eddy_viscosity;
  const Sweep sweep = with_variant(level_sweep(level, velocity->precision),
                                   (int)scheme_of(scalar->settings->convection));
  const Tally tally = level_combine(level, reduce_scalar_dissipation(level->device, sweep, &args));
  return tally_sum(&tally, DISSIPATION_NUMERICAL) / tally_sum(&tally, DISSIPATION_PHYSICAL);
}

void scalars_find_flows(const Scalars *scalars, const Field velocity[AXES], double *flows) {
  const Field *flux = carrier_flux(&scalars->carrier, velocity);
  for (int n = 0; n < scalars->spec->surfaces.count * scalars->count; n++) {
    const Scalar *scalar = &scalars->items[n % scalars->count];
    flows[n] = 0;
    if (!borders_pass(&scalar->borders, n / scalars->count)) continue;
    Tally tally = {.sum_count = 1};
    borders_add_flow(&scalar->borders, n / scalars->count,
                     (ScalarContacts){.value = scalar->value, {flux[0], flux[1], flux[2]}, 1, 1, 1},
                     &tally);
    tally = level_combine(scalars->level, tally);
    flows[n] = tally_sum(&tally, 0);
  }
}
