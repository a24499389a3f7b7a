// Puts the case's formulas for the whole box into fields. Nothing here is collective.
#pragma once

#include "boundary/flow_bc.h"

typedef struct {
  const FlowBC *bc;
  double time;
  bool skips_lasting;   // whether it takes only the formulas that use t
  double largest[AXES]; // on this rank, of each component that it takes
} FormulaFields;

// Sets the rank's points of a vector; those on the box's faces get zero, unless they are outlets.
// In a solid a formula need not be finite.
Status formula_fields_set_vector(FormulaFields *formula_fields, Formula *const formulas[AXES],
                                 const Field vector[AXES], Error *error);

// Zeros on the faces of the box that have no outlet.
void zero_closed_faces(const Level *level, Field normal, int axis);
