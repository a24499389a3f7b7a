// The measuring kernels' types that headers in src/ hold. They are apart from the formulas, so that
// a change of those recompiles only the sources that launch them.
#pragma once

#include "kernels/field.h"

// The first reads one cell-centred field, and the others a velocity.
typedef enum {
  CENTRED_SCALAR,
  CENTRED_VELOCITY,
  CENTRED_VORTICITY,
  CENTRED_Q,
} Centred;

INLINE int centred_components(int kind) {
  return kind == CENTRED_VELOCITY || kind == CENTRED_VORTICITY ? AXES : 1;
}

// What the stored values of a cell-centred field are counted from.
typedef struct {
  double value;
  Field region;           // single; if it has data, the datum is 0 outside the regions,
  const bool *has_offset; // and in those for which this is false
} Offset;

// The products uu, vv, ww, uv, uw and vw.
enum { PRODUCTS = 6 };
