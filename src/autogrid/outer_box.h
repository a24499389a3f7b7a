// Chooses the faces of the box that a case leaves open: it fits the inverted solids, or leaves room
// around the bodies. docs/grid.md has the rules.
#pragma once

#include "autogrid/scene.h"

// Completes the case's `origin` and `size`, and marks the faces in the far field. `has_room` tells
// whether any face was put at a distance from the bodies. A failure is bad input, about `size`.
Status outer_box_choose(const Scene *scene, bool *has_room, Error *error);
