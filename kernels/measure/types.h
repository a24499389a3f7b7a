// Headers in src/ hold these types of the measuring kernels. They are apart from the formulas, so
// that editing a formula recompiles only the sources that launch it.
#pragma once

#include "kernels/field.h"

// CENTRED_SCALAR reads one cell-centred field, and the others read a velocity.
typedef enum {
  CENTRED_SCALAR,
  CENTRED_VELOCITY,
  CENTRED_VORTICITY,
  CENTRED_Q,
} Centred;

INLINE int centred_components(int kind) {
  return kind == CENTRED_VELOCITY || kind == CENTRED_VORTICITY ? AXES : 1;
}

// The stored values of a cell-centred field are relative to this offset.
typedef struct {
  double value;
  Field region;           // single; if it has data, the offset is 0 outside the regions,
  const bool *has_offset; // and in those for which this is false
} Offset;

// What lies beyond the face of a cell that is nearest to an element of a section.
typedef enum { BEYOND_FLUID, BEYOND_SOLID, BEYOND_NO_SLIP, BEYOND_SLIP, BEYOND_OUTLET } Beyond;

// The part of a boundary, of a solid's surface or of a slice that lies in one cell.
typedef struct {
  int32_t at[AXES];
  int32_t axis, side; // of the nearest face; a solid's element has NO_AXIS
  Beyond beyond;
  float open[AXES], open_beyond[AXES]; // the mean apertures of the cell, and of the one beyond
  double area;
  double fraction; // of the cell's width, at which the plane lies
  double
      flow_factor; // the whole face's area with the flow's sign or, on a solid, the cell's volume
  double distance; // from the cell's centre
  // That distance over the one to the centre beyond, and over the one to the centre on the other
  // side. The second is 0 if no fluid is there.
  double reach, reach_back;
  int64_t layer_cell;  // its index in the wall layer, or -1
  int32_t inner[AXES]; // at an inlet or an outlet of a solid, the cell that reach_back refers to
} SectionElement;

// What a surface prescribes. From GIVEN_VALUE on, each element has a number.
typedef enum {
  GIVEN_NOTHING,
  GIVEN_IN_GHOST,
  GIVEN_VALUE,
  GIVEN_FLUX,
  GIVEN_AMBIENT,
  GIVEN_SPEED_SQUARED
} Given;

// The products are uu, vv, ww, uv, uw and vw.
enum { PRODUCTS = 6 };
