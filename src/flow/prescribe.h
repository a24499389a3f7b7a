// Puts the case's formulas into fields. Nothing here is collective.
#pragma once

#include "case/case.h"
#include "grid/level.h"

// Sets the points of `box` for a field that lives on the faces normal to `staggered`; those that
// lie on a wall get zero.
Status prescribe_field(const Level *level, Field field, int staggered, Box box, Formula *formula,
                       Error *error);

// Gives the cells beyond each wall its velocity, and closes the faces that lie on it.
Status prescribe_walls(const Level *level, const Case *spec, const Field velocity[AXES],
                       Error *error);
