// The rows of history.csv, which every rank keeps so that checkpoints can hold them.
#pragma once

#include "flow/step_report.h"
#include "measure/totals.h"

typedef struct {
  const char **names;
  int columns;
  int64_t rows, capacity;
  double *values;        // row after row; the first column is the step
  int64_t rows_left_out; // before these; only history.csv has them
} History;

// The names last as long as the arena.
Status history_create(History *history, const Case *config, Arena *arena, Error *error);

// Makes room for one more row, and points at it.
Status history_extend(History *history, double **row, Error *error);

Status history_add(History *history, const Flow *flow, const FlowTotals *totals,
                   const StepReport *report, Error *error);

// A view of no more than the newest `rows` rows, valid until the history changes.
History history_newest(const History *history, int64_t rows);

// Takes the rows that are left out from the text of a history.csv. They stay out unless that has
// them all, followed by the history's own first row.
Status history_restore(History *history, const char *table, Error *error);

void history_drop_after(History *history, int64_t step);
void history_release(History *history);
