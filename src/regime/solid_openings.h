// Surveys the inlets and outlets that lie on solids.
#pragma once

#include "regime/parts.h"

// Measures their parts with the rays of a lattice. Each then has the axis and the side of the box's
// face that it most nearly parallels, and stands in the estimates as a patch of that face does.
// `volume` is the fluid's.
void solid_openings_measure(Part *parts, int count, double volume, const Grid *lattice,
                            SolidSet *solid_set);

// Whether a cross-section comes within `margin` of such an opening. The fluid ends there, so a
// small section is no throat.
bool section_meets_opening(const Part *parts, int count, int axis, double position, double margin);
