// Evaluates a vector formula, such as the initial velocity or a body force, into staggered fields.
// Nothing here is collective.
#pragma once

#include "boundary/flow_bc.h"

typedef struct {
  const FlowBC *bc;
  double time;
  bool skips_steady;    // whether components that do not depend on time are left as they are
  double largest[AXES]; // this rank's largest magnitude of each component that was set
} FormulaFields;

// Sets the rank's faces. Faces with a fixed normal velocity get zero. A formula need not be finite
// inside a solid.
Status formula_fields_set_vector(FormulaFields *formula_fields, Formula *const formulas[AXES],
                                 const Field vector[AXES], Error *error);

// Zeroes the normal component on the faces of the box that have no outlet.
void zero_closed_faces(const Level *level, Field normal, int axis);
