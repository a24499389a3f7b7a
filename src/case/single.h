// What single precision changes in a case.
#pragma once

#include "case/case.h"

// Limits the formulas of a sound case, chooses its datums, and warns of tolerances that are out of
// reach.
void suit_single_precision(Case *spec);

// Gives the pressure a datum in double precision too, if its outlets call for one.
void suit_absolute_pressure(Case *spec);
