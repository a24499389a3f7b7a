#include "flow/blame.h"

static Suspect suspect_of(const Flow *flow, const char *operation, Field field, int variable) {
  return (Suspect){operation, variable_name(flow->spec, variable), field, staggering_of(variable),
                   variable_datum(flow->spec, variable)};
}

static void show(const Flow *flow, Field field, int variable) {
  const Level *level = &flow->level;
  const Field own = flow->variables[variable];
  if (field.data != own.data && field.precision == own.precision)
    launch_copy(
        level->device,
        with_box(level_sweep(level, own.precision), level_unknowns(level, staggering_of(variable))),
        &(Copy){field, own});
}

bool blame_first(Flow *flow, const char *operation, const Field *fields, int first, int count) {
  for (int n = 0; n < count; n++) {
    if (!trouble_find_first(&flow->trouble, &flow->level,
                            suspect_of(flow, operation, fields[n], first + n)))
      continue;
    show(flow, fields[n], first + n);
    return true;
  }
  return false;
}

bool blame_variables(Flow *flow, const char *operation) {
  return blame_first(flow, operation, flow->variables, 0, variable_count(flow->spec));
}

void blame_largest(Flow *flow, const char *operation, const Field *fields, int first, int count) {
  int worst = 0;
  double most = 0;
  for (int n = 0; n < count; n++) {
    const double largest = level_largest_of(&flow->level, fields[n], staggering_of(first + n));
    if (largest > most) worst = n, most = largest;
  }
  trouble_find_largest(&flow->trouble, &flow->level,
                       suspect_of(flow, operation, fields[worst], first + worst));
  show(flow, fields[worst], first + worst);
}

void blame_scalar(Flow *flow, const char *operation, int scalar) {
  blame_largest(flow, operation, &flow->variables[FLOW_VARIABLES + scalar], FLOW_VARIABLES + scalar,
                1);
}
