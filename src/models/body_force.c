// The body force of [fluid] acceleration: a momentum source that formulas prescribe.
#include "boundary/formula_fields.h"
#include "models/model.h"

static Status prescribe_uniform(Formula *const acceleration[AXES], double time,
                                PrescribedForce *force, Error *error) {
  for (int axis = 0; axis < AXES; axis++) {
    TRY(formula_evaluate(acceleration[axis], (double[AXES]){0}, time, &force->uniform[axis],
                         error));
    force->largest[axis] = fabs(force->uniform[axis]);
  }
  return STATUS_OK;
}

static Status prescribe(const void *self, double time, bool is_first, PrescribedForce *force,
                        Error *error) {
  const FlowBC *bc = self;
  Formula *const *acceleration = bc->domain->config->fluid.acceleration;
  if (!force->field->count) return prescribe_uniform(acceleration, time, force, error);
  if (is_first) level_fill(&bc->domain->level, force->field, AXES, 0);
  FormulaFields fields = {bc, time, !is_first};
  memcpy(fields.largest, force->largest, sizeof fields.largest);
  TRY(formula_fields_set_vector(&fields, acceleration, force->field, error));
  memcpy(force->largest, fields.largest, sizeof fields.largest);
  return STATUS_OK;
}

static Status create(const ModelSetup *setup, Error *error) {
  Formula *const *acceleration = setup->config->fluid.acceleration;
  MomentumSource source = {.self = setup->bc,
                           .depends_on_time = formulas_vary_in_time(acceleration),
                           .prescribe = prescribe};
  for (int axis = 0; axis < AXES; axis++)
    source.needs_field[axis] = formula_varies_in_space(acceleration[axis]);
  return momentum_sources_add(setup->momentum_sources, source, error);
}

const Model BODY_FORCE = {.create = create};
