// Finds where a flow has gone wrong. The answer does not depend on the ranks or the device.
//
// A value that is not finite reaches every cell in the next pressure solve. But the solvers' own
// norms show it first, while each operation's input and output are still there to be searched, so a
// sound run pays nothing for this.
#pragma once

#include "grid/level.h"

enum { FAILURE_NAME_BYTES = 96 };

typedef struct {
  char operation[FAILURE_NAME_BYTES]; // empty if there is no trouble
  char field[FAILURE_NAME_BYTES];
  int64_t at[AXES];
  double position[AXES];
  double magnitude; // NaN for any value that is not finite
  double offset;    // what that is counted from
} FailureSite;

// A field as an operation left it.
typedef struct {
  const char *operation, *name;
  Field field; // which may have no cells
  int staggered;
  double offset;
} NamedField;

// The first value that is not finite; false if there is none. Collective, as is the next.
bool field_find_nonfinite(FailureSite *failure, const Level *level, NamedField named);

void field_find_largest(FailureSite *failure, const Level *level, NamedField named);

// "in the momentum equation, u is not finite, first at cell (3, 0, 1), position (0.1, 0.2, 0.3)"
void failure_site_append(const FailureSite *failure, Text *text);

// The largest width of its cell, leaving out flat axes.
double failure_site_cell_width(const FailureSite *failure, const Grid *grid);
