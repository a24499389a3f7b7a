#include "output/history.h"

void history_create(History *history) {
  *history =
      (History){.names = {"step", "time", "dt", "kinetic_energy", "max_divergence", "residual_u",
                          "residual_v", "residual_w", "residual_continuity", "error_estimate",
                          "acceleration_x", "acceleration_y", "acceleration_z"}};
  while (history->names[history->columns]) history->columns++;
}

Status history_extend(History *history, double **row, Error *error) {
  if (history->rows == history->capacity) {
    const int64_t capacity = 2 * history->capacity + 64;
    double *grown = realloc(history->values, (size_t)(capacity * history->columns) * sizeof *grown);
    if (!grown) return FAIL(error, STATUS_SYSTEM, "out of memory for the history");
    history->values = grown;
    history->capacity = capacity;
  }
  *row = history->values + history->rows++ * history->columns;
  return STATUS_OK;
}

Status history_add(History *history, const Flow *flow, const FlowTotals *totals,
                   const SteadyReport *report, Error *error) {
  double *row;
  TRY(history_extend(history, &row, error));
  *row++ = (double)flow->step;
  *row++ = flow->time;
  *row++ = 0; // A steady run takes no time steps.
  *row++ = totals->kinetic_energy;
  *row++ = totals->max_divergence;
  for (int axis = 0; axis < AXES; axis++) *row++ = report->momentum[axis];
  *row++ = report->continuity;
  *row++ = report->error;
  for (int axis = 0; axis < AXES; axis++) *row++ = flow->driving_acceleration[axis];
  return STATUS_OK;
}

void history_drop_after(History *history, int64_t step) {
  while (history->rows > 0 &&
         history->values[(history->rows - 1) * history->columns] > (double)step)
    history->rows--;
}

void history_release(History *history) {
  free(history->values);
  *history = (History){0};
}
