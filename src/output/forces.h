// Computes the rows of forces.csv, which has the force on each named solid and wall.
#pragma once

#include "measure/loads.h"

// The count includes the step and the time. It is 0 if the case has no named solid or wall.
int forces_count_columns(const Case *config);
void forces_name_columns(const Case *config, Text *names);

// Computes the row of the current step. This function is collective.
void forces_read_row(const Loads *loads, double *row);
