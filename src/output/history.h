// The rows of history.csv, which every rank keeps so that checkpoints can hold them.
#pragma once

#include "flow/report.h"
#include "measure/totals.h"

enum { MAX_HISTORY_COLUMNS = 16 };

typedef struct {
  const char *names[MAX_HISTORY_COLUMNS];
  int columns;
  int64_t rows, capacity;
  double *values; // row after row; the first column is the step
} History;

void history_create(History *history, SolverMode mode);

// Makes room for one more row, and points at it.
Status history_extend(History *history, double **row, Error *error);

Status history_add(History *history, const Flow *flow, const FlowTotals *totals,
                   const Report *report, Error *error);

void history_drop_after(History *history, int64_t step);
void history_release(History *history);
