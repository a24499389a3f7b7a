// The numbering and the names of the variables that are solved for: the velocity components u, v
// and w, the pressure p, and then one scalar for each of the case's transport equations.
#pragma once

#include "base/files.h"
#include "case/case.h"

enum { PRESSURE = AXES, FLOW_VARIABLES };

INLINE int variable_count(const Case *config) { return FLOW_VARIABLES + config->equations.count; }

// The axis on whose faces a variable is stored, or NO_AXIS for the cell centres.
INLINE int staggering_of(int variable) { return variable < AXES ? variable : NO_AXIS; }

// `config` may be NULL unless the variable is a scalar.
const char *variable_name(const Case *config, int variable);

// A field stores its variable minus this constant, which keeps the digits for the variations.
double variable_offset(const Case *config, int variable);

// The variable's name in a checkpoint. With a `kind`, it is the name of a quantity that is derived
// from the variable, such as its integral over time.
Path variable_entry(const Case *config, int variable, const char *kind);
