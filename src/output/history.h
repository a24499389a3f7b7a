// A History holds the rows of history.csv. Every rank keeps them, so that checkpoints can store
// them.
#pragma once

#include "flow/step_report.h"
#include "measure/totals.h"

typedef struct {
  const char **names;
  int columns;
  int64_t rows, capacity;
  double *values;        // The table is row-major, and its first column is the step.
  int64_t rows_left_out; // Only history.csv has this many earlier rows.
} History;

// The names last as long as the arena.
Status history_create(History *history, const Case *config, Arena *arena, Error *error);

// Appends an unset row, and points `row` at it.
Status history_extend(History *history, double **row, Error *error);

Status history_add(History *history, const Flow *flow, const FlowTotals *totals,
                   const StepReport *report, Error *error);

// Returns a view of the last `rows` rows at most, which is valid until the history changes.
History history_tail(const History *history, int64_t rows);

// Restores the left-out rows from the text of history.csv. It changes nothing unless that text has
// all of them, followed by the history's own first row.
Status history_restore(History *history, const char *table, Error *error);

void history_drop_after(History *history, int64_t step);
void history_release(History *history);
