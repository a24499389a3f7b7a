// The cells and faces over which the loads on one surface are summed, on one rank.
#pragma once

#include "geometry/domain.h"

// kernels/measure/surface_loads.h has the types of the items.
typedef struct {
  const void *list; // on the device
  int64_t count;
} ElementList;

typedef struct {
  ElementList box;          // a boundary's cells along the faces of the box
  ElementList faces, cells; // a solid's wall faces and cut cells
  Reduction area;
  Reduction unit_load;   // the loads of a pressure of 1 in all fluid that reaches an outlet
  Reduction offset_load; // the loads of the pressure offset, which the pressure field leaves out
} SurfaceElements;

// Fills an entry for each surface, and then one for each part of case/parts.h. Call it before
// domain_drop_setup. Not collective: agree on the status.
Status surface_elements_create(SurfaceElements *elements, const Domain *domain, Error *error);
