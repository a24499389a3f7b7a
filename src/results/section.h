// A section of the flow is a boundary, a solid's surface, a part of that, or a slice. This module
// lists one rank's part of it, for the kernels of kernels/measure/sections.h. Nothing here is
// collective.
#pragma once

#include "flow/flow.h"
#include "kernels/measure/types.h"
#include "kernels/wires/types.h"

// What a surface prescribes for one variable, at each element.
typedef struct {
  Given kind;
  double *values; // on the device
} GivenValues;

typedef struct {
  const Flow *flow;
  const Surface *surface;         // NULL for a slice
  int normal;                     // of a slice, or else NO_AXIS
  const SectionElement *elements; // on the device
  const WireLink *wires;          // likewise, for each element; NULL if none is on a wire
  int64_t count;
  Reduction area;
  Reduction facing;   // the area on each face of the box, in the order of Boundary.faces
  Bounds bounds;      // of the elements' cells
  Position *points;   // on the surface, for each element
  double *scratch;    // likewise
  GivenValues *given; // for each variable; the pressure's is the square of the wall's speed
} FlowSection;

// It has what `part` has of the surface, or all of it for NO_PART. Call these before flow_start.
// The section lasts as long as the arena and the device.
Status section_of_surface(FlowSection *section, Flow *flow, const Surface *surface, int part,
                          Arena *arena, Error *error);
Status section_of_slice(FlowSection *section, Flow *flow, const Slice *slice, Arena *arena,
                        Error *error);

// Returns the values for the pressure or a scalar, at the present time.
GivenValues section_given(const FlowSection *section, int variable);
