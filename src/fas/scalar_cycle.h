// One FAS cycle for a single scalar in a fixed velocity. It has the steps of fas/fas_cycle.c.
#pragma once

#include "fas/fas.h"

// Call fas_restrict_advecting_velocity first, whenever the velocity has changed. Collective.
void scalar_cycle(Fas *fas, int scalar, const CycleSettings *settings);
