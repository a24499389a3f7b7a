// Changes a run between its steps. The functions are collective, and all ranks get the same status.
//
// In a transient run, a new value of a constant is a switch (timestep/switches.h) of the formulas
// that use it. They must have been set up as formulas of time, so the first change of a constant
// builds the simulation again, and later ones only compile the formulas. Any other change builds it
// again each time.
#pragma once

#include "library/session.h"

// After a failure, the run goes on as it was.
Status changes_set_constants(Session *session, int count, const char *const *names,
                             const double *values, Error *error);

// Hands the fields that were set to the solver, if there are any.
Status changes_settle_fields(Session *session, Error *error);
