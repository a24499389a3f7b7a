#include "library/variables.h"

#include "ini/quantity_names.h"

bool variables_reach_only_time(const Case *config, uint64_t variables) {
  int64_t timeless = 0;
  for (const Formula *formula = config->formulas; formula; formula = formula_next_owned(formula))
    timeless += (formula_variables(formula) & variables) && !formula_varies_in_time(formula);
  for (const Constant *constant = config->constants; constant; constant = constant->earlier)
    timeless -= (formula_variables(constant->definition) & variables) != 0;
  return timeless == 0;
}

// Reading a result's formula adds its quantities to the case, so it gets a stand-in for that.
static Status renew(const Case *config, Formula *formula, Arena *arena, Error *error) {
  Case stand_in = *config;
  stand_in.arena = (Arena){0};
  memset(&stand_in.quantities, 0, sizeof stand_in.quantities);
  QuantityNames names = {&stand_in};
  const Status status = formula_renew(formula, &names, arena, error);
  quantity_names_release(&names);
  free(stand_in.quantities.items);
  arena_release(&stand_in.arena);
  if (status != STATUS_BAD_INPUT) return status;
  return FAIL(error, status, "%s: %s", formula_origin(formula), error->message);
}

// A constant may use those before it, and the list begins with the last.
static Status renew_constants(Case *config, Arena *arena, Error *error) {
  int64_t count = 0;
  for (const Constant *constant = config->constants; constant; constant = constant->earlier)
    count += formula_variables(constant->definition) != 0;
  Constant **derived = (Constant **)arena_alloc(arena, count, sizeof(Constant *), error);
  if (!derived) return STATUS_SYSTEM;
  int64_t next = count;
  for (const Constant *constant = config->constants; constant; constant = constant->earlier)
    if (formula_variables(constant->definition)) derived[--next] = (Constant *)constant;
  for (int64_t n = 0; n < count; n++) {
    TRY(renew(config, derived[n]->definition, arena, error));
    TRY(formula_evaluate(derived[n]->definition, (double[AXES]){0}, 0, &derived[n]->value, error));
  }
  return STATUS_OK;
}

Status variables_assign(Case *config, const Assignment *assignments, int count, Arena *arena,
                        Error *error) {
  for (int n = 0; n < count; n++)
    ((Constant *)constant_named(config->constants, span_of(assignments[n].name)))->value =
        assignments[n].value;
  TRY(renew_constants(config, arena, error));
  for (const Formula *formula = config->formulas; formula; formula = formula_next_owned(formula))
    if (formula_variables(formula) && formula_varies_in_time(formula))
      TRY(renew(config, (Formula *)formula, arena, error));
  return STATUS_OK;
}
