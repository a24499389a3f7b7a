#include "multigrid/level_fields.h"

LinearFields linear_fields(const Level *level, Precision precision) {
  LinearFields fields;
  level_cleared_fields(level, precision, &fields.rhs, 1);
  level_cleared_fields(level, precision, &fields.solution, 1);
  level_cleared_fields(level, PRECISION_SINGLE, &fields.residual, 1);
  return fields;
}

void linear_clear(const Hierarchy *hierarchy, const LinearFields *fields) {
  for (int n = 0; n < hierarchy->count; n++)
    level_fill(hierarchy->levels[n],
               (Field[]){fields[n].rhs, fields[n].solution, fields[n].residual}, 3, 0);
}

void prolongation_weights_create(const Hierarchy *hierarchy, Field weights[MAX_LEVELS]) {
  for (int n = 0; n + 1 < hierarchy->count; n++)
    level_cleared_fields(hierarchy->levels[n], PRECISION_SINGLE, &weights[n], 1);
}
