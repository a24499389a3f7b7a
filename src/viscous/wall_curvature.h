// The curvature of a wall, from second differences of the wall distance.
#pragma once

#include "geometry/wall_distance.h"

// Finds the gradient of the wall's normal, by differences over `step`, one step above its foot.
// Edges and corners count as flat, since a flow does not follow them.
void wall_curvature(const WallSearch *search, const NearestWall *wall, double step,
                    float curvature[AXES][AXES]);
