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

// The products are uu, vv, ww, uv, uw and vw.
enum { PRODUCTS = 6 };
