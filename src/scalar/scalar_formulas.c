#include "scalar/scalar_formulas.h"

#include "formula/formula_field.h"
#include "kernels/fields/table.h"
#include "kernels/scalar/table.h"

typedef struct {
  const Scalars *scalars;
  const float *solid_fractions; // of the rank's cells
  int scalar;                   // the number of its equation
} Evaluation;

// A solid with a Dirichlet value that is constant in time has that value inside too.
static void evaluate_in_solid(const Evaluation *evaluation, SolidSet *solid_set,
                              const int64_t at[AXES], double *value) {
  const Case *config = solid_set->config;
  double position[AXES];
  grid_position(&config->grid, at, NO_AXIS, position);
  const int owner = config->solids.count > 1 ? solid_set_solid_at(solid_set, position) : 0;
  const Solid *solid = &config->solids.items[owner == NO_SOLID ? 0 : owner];
  Formula *formula =
      owner == NO_SOLID ? NULL : case_condition(config, evaluation->scalar, solid->surface)->value;
  if (!formula || formula_varies_in_time(formula)) return;
  Error ignored;
  BCEvaluator evaluator = {config, .error = &ignored};
  const double found = evaluator_surface_value(&evaluator, &config->surfaces.items[solid->surface],
                                               formula, position, true);
  if (evaluator.status == STATUS_OK) *value = found;
}

static void evaluate_in_solids(const void *context, Box row, double *values) {
  const Evaluation *evaluation = context;
  const Box owned = evaluation->scalars->level->owned;
  SolidSet *shared = &evaluation->scalars->cut_cells->solid_set, own = solid_set_fork(shared);
  FOR_EACH_CELL(at, row)
    if (evaluation->solid_fractions[box_position(owned, at)] >= 1)
      evaluate_in_solid(evaluation, &own, at, &values[at[0] - row.lo[0]]);
  solid_set_join(shared, &own, box_position(owned, row.lo));
}

// In a solid a formula need not be finite.
static bool is_solid(const void *context, const int64_t at[AXES]) {
  const Scalars *scalars = ((const Evaluation *)context)->scalars;
  return field_single_at(scalars->level, scalars->solid_fraction, at) == 1;
}

static Status evaluate_source(const Scalars *scalars, Scalar *scalar, Error *error) {
  if (!scalar->equation->source) return STATUS_OK;
  const Level *level = scalars->level;
  const FormulaField formula_field = {scalar->equation->source,
                                      scalar->time,
                                      level,
                                      level->owned,
                                      NO_AXIS,
                                      .is_excused = is_solid,
                                      .context = &(Evaluation){scalars}};
  Status status;
  if (scalar->source.count)
    status = formula_field_compute(&formula_field, scalar->source, &(double){0}, error);
  else
    status = formula_evaluate(formula_field.formula, (double[AXES]){0}, formula_field.time,
                              &scalar->uniform_source, error);
  TRY(world_agree(level->world, status, error));
  const double capacity = case_capacity(scalars->config, scalar->bc.scalar);
  scalar->uniform_source /= capacity;
  scalar->largest_source = fabs(scalar->uniform_source);
  if (!scalar->source.count) return STATUS_OK;
  if (capacity != 1)
    launch_blend(level->device, level_sweep(level, scalar->source.precision),
                 &(Blend){.from = {scalar->source, scalar->source},
                          .weights = {1 / capacity, 0},
                          .to = scalar->source});
  launch_mask_solids(level->device, level_sweep(level, scalar->source.precision),
                     &(ByFluid){.from = scalar->source,
                                .solid_fraction = scalars->solid_fraction,
                                .to = scalar->source});
  scalar->largest_source = level_largest(level, scalar->source);
  return STATUS_OK;
}

static Status evaluate_all_sources(const Scalars *scalars, Scalar *scalar, Error *error) {
  scalar->largest_source = 0;
  TRY(evaluate_source(scalars, scalar, error));
  if (!scalars->zones) return STATUS_OK;
  return scalars->evaluate_zone_sources(scalars->zones, scalar->bc.scalar, scalar->time,
                                        &scalar->largest_source, error);
}

static Status evaluate_bc(const Scalars *scalars, Scalar *scalar, Error *error) {
  const Level *level = scalars->level;
  BCEvaluator evaluator = {scalars->config, scalar->time, .error = error};
  if (scalars->config->solids_are_open) TRY(inlets_evaluate(scalars->inlets, &evaluator));
  BCExtrema own = scalar_bc_evaluate(&scalar->bc, scalars->inlets, &evaluator);
  if (scalar->conjugate) conjugate_evaluate(scalar->conjugate, &evaluator, &own);
  TRY(world_agree(level->world, evaluator.status, error));
  scalar->extrema = bc_extrema_combine(own, level->world);
  // A sink that depends on the solution is renewed by the solver, which has that solution.
  if (!scalar->sources.has_renewed_sink) scalar_update_sink(scalar, NULL);
  if (scalar->conjugate) conjugate_synchronise(scalar->conjugate, scalar->value);
  return STATUS_OK;
}

static bool any_solid_is_dirichlet(const Case *config, int scalar) {
  for (int n = 0; n < config->solids.count; n++)
    if (case_condition(config, scalar, config->solids.items[n].surface)->value) return true;
  return false;
}

static Status set_initial(const Scalars *scalars, int n, Error *error) {
  const Level *level = scalars->level;
  const Scalar *scalar = &scalars->items[n];
  Arena scratch = {0};
  float *fractions = NULL;
  if (any_solid_is_dirichlet(scalars->config, n)) {
    TRY_ALLOC(&scratch, fractions, box_cells(level->owned), error);
    field_download(level, scalars->solid_fraction, level->owned, fractions);
  }
  level_fill(level, &scalar->value, 1, 0);
  const FormulaField formula_field = {.formula = scalar->equation->initial,
                                      .level = level,
                                      .box = level->owned,
                                      .staggered = NO_AXIS,
                                      .offset = scalar->equation->offset,
                                      .override = fractions ? evaluate_in_solids : NULL,
                                      .is_excused = is_solid,
                                      .context = &(Evaluation){scalars, fractions, n}};
  const Status status = formula_field_compute(&formula_field, scalar->value, &(double){0}, error);
  arena_release(&scratch);
  if (scalar->conjugate) level_copy(level, &scalar->value, &scalar->conjugate->value, 1);
  return status;
}

static void raise_peaks(Scalar *scalar) {
  scalar->peak_values = interval_hull(scalar->peak_values, scalar->extrema.values);
  scalar->peak_heating =
      fmax(scalar->peak_heating, scalar->extrema.heating + scalar->largest_source);
}

void scalar_reset_peaks(Scalar *scalar) {
  scalar->peak_values = interval_empty();
  scalar->peak_heating = 0;
  raise_peaks(scalar);
}

Status scalars_start(Scalars *scalars, Error *error) {
  const Level *level = scalars->level;
  for (int n = 0; n < scalars->count; n++) {
    Scalar *scalar = &scalars->items[n];
    TRY(world_agree(level->world, set_initial(scalars, n, error), error));
    level_exchange(level, scalar->bc.coeffs.conductance, AXES, level->shape.halo_depth);
    scalar->time = 0;
    TRY(evaluate_all_sources(scalars, scalar, error));
    TRY(evaluate_bc(scalars, scalar, error));
  }
  return STATUS_OK;
}

Status scalar_update_forcing(const Scalars *scalars, Scalar *scalar, double time, Error *error) {
  if (time == scalar->time) return STATUS_OK;
  scalar->time = time;
  if (scalar_has_unsteady_source(scalar)) TRY(evaluate_all_sources(scalars, scalar, error));
  if (scalar->bc.depend_on_time) TRY(evaluate_bc(scalars, scalar, error));
  if (scalar->bc.depend_on_time && scalars->apply_wall_functions)
    scalars->apply_wall_functions(scalars->wall_functions, scalar->bc.scalar);
  raise_peaks(scalar);
  return STATUS_OK;
}
