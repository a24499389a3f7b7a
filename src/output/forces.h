// The rows of forces.csv, which follows each solid and each wall that a section names.
#pragma once

#include "measure/loads.h"

// Of a row, with the step and the time; 0 if there is nothing to follow.
int forces_count_columns(const Case *config);
void forces_name_columns(const Case *config, Text *names);

// Collective.
void forces_read_row(const Loads *loads, double *row);
