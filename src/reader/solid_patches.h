// The [boundary] sections that lie on solids: their keys `on` and `part`, and their caps.
#pragma once

#include "reader/reader.h"
#include "shapes/solid_set.h"

// Checks that each section has `face` or `on`, and finds the solid and the parts that it names.
// After a diagnostic, the section covers nothing.
Status reader_place_boundaries(Reader *reader);

// Checks a patch on a solid against the fluid, and notes it in the case. Its type and the viscosity
// must be final.
void reader_admit_patch(Reader *reader, const Boundary *patch);

// Finds a box outside which the patch's `where` holds nowhere in the domain.
Status reader_find_support(Reader *reader, const Boundary *patch, Bounds *support);

// Fills each solid's PatchIndex, once all boundaries are placed.
Status reader_index_patches(Reader *reader);

// A cap is a piece of an inverted solid's surface that lies in a face of the box. Rays inside the
// box never meet it, so a patch takes the cell faces of the box that its caps cover.
typedef struct {
  Reader *reader;
  SolidSet solid_set; // zeroed in a case without patches on solids
  RayHits hits;
} Caps;

// Call caps_release afterwards, whatever the status.
Status caps_create(Caps *caps, Reader *reader);
void caps_release(Caps *caps);

// False if the patch certainly has no cap in that face of the box.
bool caps_may_touch(const Caps *caps, const Boundary *patch, int axis, int side);

// Gives the patch its cells of a face that has `cells`.
Status caps_assign(Caps *caps, Boundary *patch, int axis, int side);
