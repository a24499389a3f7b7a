// The walls between the fluid and conducting solids, each as a link between two values:
//
//   heat flow = conductivity area (T_fluid - T_solid) / (distance + gap + resistance)
//
// A wall that cuts a cell links the cell's own two values. A wall that closes a face links the
// fluid to the solid of the next cell. Nothing here is collective.
#pragma once

#include "conduction/materials.h"
#include "kernels/conduction/types.h"

enum { WITHIN_CELL = -1 };

typedef struct {
  int64_t at[AXES]; // of the fluid
  int crossed_face; // axis * SIDES + side, or WITHIN_CELL
  int surface;
  double area;        // 0 if there is no link
  double distance;    // from the fluid's value to the wall, as the flow has it
  double gap;         // from there to the true wall, in a cell that a thin part has closed
  double resistance;  // from the wall to the solid's value
  double point[AXES]; // on the wall
  // For a wall within the cell:
  double centroid[AXES];          // of the fluid
  double along_wall[MEDIA][AXES]; // from where each medium's value meets the wall, to `point`
} Interface;

typedef LIST_OF(Interface) Interfaces;

// Lists those of the rank's fluid, cell by cell.
Status interfaces_find(Interfaces *interfaces, const Materials *materials, Error *error);

// The link through one face of a cell, as if the fluid's value lay at its centre. The cell may lie
// one layer into the halo, if the next one is the rank's own.
Interface interface_through(const Materials *materials, const int64_t at[AXES], int axis, int side);

// The cell that has the link's solid.
Index3 interface_solid_cell(const Interface *interface);
