// Locates the first non-finite value or the largest value of a field, to report where a run failed.
// The answer does not depend on the ranks or the device.
//
// The next pressure solve spreads a non-finite value to every cell. The solvers' own norms detect
// it earlier, while the failed operation's input and output can still be searched, so a healthy run
// needs no extra checks.
#pragma once

#include "grid/level.h"

enum { FAILURE_NAME_BYTES = 96 };

typedef struct {
  char operation[FAILURE_NAME_BYTES]; // empty if nothing has failed
  char field[FAILURE_NAME_BYTES];
  int64_t at[AXES];
  double position[AXES];
  double magnitude; // NaN for any value that is not finite
  double offset;    // the field stores its values minus this offset
} FailureSite;

// A field, with the names by which a message refers to it and to the operation that wrote it.
typedef struct {
  const char *operation, *name;
  Field field; // may be unallocated
  int staggered;
  double offset;
} NamedField;

// Locates the first non-finite value, and returns false if there is none. Collective.
bool field_find_nonfinite(FailureSite *failure, const Level *level, NamedField named);

// Locates the value of largest magnitude. Collective.
void field_find_largest(FailureSite *failure, const Level *level, NamedField named);

// Appends, for example, "in the momentum equation, u is not finite, first at cell (3, 0, 1),
// position (0.1, 0.2, 0.3)".
void failure_site_append(const FailureSite *failure, Text *text);

// The largest width of the failure's cell, over the axes that are not flat.
double failure_site_cell_width(const FailureSite *failure, const Grid *grid);
