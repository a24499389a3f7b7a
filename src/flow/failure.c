#include "flow/failure.h"

#include "kernels/fields/table.h"

static NamedField named_field_of(const Flow *flow, const char *operation, Field field,
                                 int variable) {
  return (NamedField){operation, variable_name(flow->config, variable), field,
                      staggering_of(variable), variable_offset(flow->config, variable)};
}

static void copy_to_solution(const Flow *flow, Field field, int variable) {
  const Level *level = &flow->domain.level;
  const Field own = flow->solution.variables[variable];
  if (field.data != own.data && field.precision == own.precision)
    launch_copy(
        level->device,
        with_box(level_sweep(level, own.precision), level_unknowns(level, staggering_of(variable))),
        &(Copy){.from = field, .to = own});
}

bool failure_find_nonfinite(Flow *flow, const char *operation, const Field *fields, int first,
                            int count) {
  for (int n = 0; n < count; n++) {
    if (!field_find_nonfinite(&flow->failure, &flow->domain.level,
                              named_field_of(flow, operation, fields[n], first + n)))
      continue;
    copy_to_solution(flow, fields[n], first + n);
    return true;
  }
  return false;
}

bool failure_find_in_variables(Flow *flow, const char *operation) {
  return failure_find_nonfinite(flow, operation, flow->solution.variables, 0,
                                variable_count(flow->config));
}

void failure_find_largest(Flow *flow, const char *operation, const Field *fields, int first,
                          int count) {
  int worst = 0;
  double most = 0;
  for (int n = 0; n < count; n++) {
    const double largest =
        level_largest_of(&flow->domain.level, fields[n], staggering_of(first + n));
    if (largest > most) worst = n, most = largest;
  }
  field_find_largest(&flow->failure, &flow->domain.level,
                     named_field_of(flow, operation, fields[worst], first + worst));
  copy_to_solution(flow, fields[worst], first + worst);
}

void failure_find_in_scalar(Flow *flow, const char *operation, int scalar) {
  failure_find_largest(flow, operation, &flow->solution.variables[FLOW_VARIABLES + scalar],
                       FLOW_VARIABLES + scalar, 1);
}
