// The case's list of transport equations, to which each model adds its own.
#pragma once

#include "case/case.h"

// Appends an equation, whose conditions are zero gradient on every surface. The caller may set
// others through `added`, which is valid until the next call. Not collective.
Status case_add_equation(Case *config, TransportEquation equation, TransportEquation **added,
                         Error *error);
