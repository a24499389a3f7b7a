// A formula from a case file, in x, y, z and t.
#pragma once

#include "base/box.h"
#include "base/status.h"

typedef struct Formula Formula;

// Fails as bad input, naming the formula's file, line and key and the position, if the value is
// not finite. One thread at a time.
Status formula_evaluate(Formula *formula, const double position[AXES], double time, double *value,
                        Error *error);

// Whether it uses x, y or z.
bool formula_varies_in_space(const Formula *formula);

// Where the user wrote it, to begin a message with: "case.ini:12: [boundary lid] velocity".
const char *formula_origin(const Formula *formula);
