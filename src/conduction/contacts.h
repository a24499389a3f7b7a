// Where conductors touch solids that do not conduct. The value, flux or transfer coefficient of
// such a solid acts there, as that of a face of the box does. Nothing here is collective.
#pragma once

#include "conduction/materials.h"

// Where a conducting solid meets a surface with a value, a flux or a transfer coefficient.
typedef struct {
  int64_t at[AXES];
  int surface;
  double area, resistance; // from the solid's value to the surface, as in Interface
  double point[AXES];
} SolidWall;

typedef LIST_OF(SolidWall) SolidWalls;

// Adds those of one of the rank's cells. Check the list afterwards.
void contacts_add(SolidWalls *walls, const Materials *materials, const int64_t at[AXES]);
