// Puts the case's formulas into fields. Nothing here is collective.
#pragma once

#include "case/case.h"
#include "grid/level.h"

typedef struct {
  const Level *level;
  double time;
  bool changing;        // whether it takes only the formulas that use t, or only the others
  double largest[AXES]; // grows to the largest magnitude that this rank gives each component
} Prescriber;

// Sets the rank's points of a vector; those that lie on a wall get zero.
Status prescribe_vector(Prescriber *prescriber, Formula *const formulas[AXES],
                        const Field vector[AXES], Error *error);

// Gives the cells beyond each wall its velocity, and closes the faces that lie on it.
Status prescribe_walls(Prescriber *prescriber, const Case *spec, const Field velocity[AXES],
                       Error *error);
