// Reads and segments a raw or TIFF image. Each rank reads only its share of the slices, and the
// ranks then exchange the result, which is one bit for each voxel.
#pragma once

#include "base/arena.h"
#include "case/shape.h"
#include "parallel/world.h"

// Fills shape->image from the shape's file. Collective, and all ranks get the same status.
Status image_file_load(Shape *shape, const World *world, Arena *arena, Error *error);
