// The named parts of all solids' files are numbered together, in the order of the solids. Their
// loads and flows divide those of their solid's hull: all its surface but inlets and outlets.
#pragma once

#include "case/case.h"

enum { NO_PART = -1 };

INLINE int case_part_count(const Case *config) {
  if (config->solids.count == 0) return 0;
  const Solid *last = &config->solids.items[config->solids.count - 1];
  return last->first_part + last->shape.parts.count;
}

INLINE bool surface_is_on_hull(const Surface *surface) {
  return surface->solid && !boundary_is_permeable(surface->boundary);
}

// Whether a surface counts towards `whole`. A solid has its hull, and a patch has only itself.
INLINE bool surface_counts_for(const Surface *surface, const Surface *whole) {
  return whole->boundary ? surface == whole
                         : surface->solid == whole->solid && surface_is_on_hull(surface);
}

// The number of parts into which a surface is divided.
INLINE int surface_part_count(const Surface *surface) {
  return surface_is_on_hull(surface) ? surface->solid->shape.parts.count : 0;
}

// Whether a solid's only part is all of it. That part then needs no lists of its own.
INLINE bool solid_is_one_part(const Solid *solid) {
  return solid->shape.parts.count == 1 && !solid->patches.of_part;
}

// Whether a patch on a solid may cover some of a part of its file. NULL may cover any.
INLINE bool patch_picks(const Boundary *patch, int part_of_file) {
  return !patch || !patch->has_parts || patch->has_parts[part_of_file];
}

// Some lists have a row for each surface, and then one for each part.
INLINE int part_row(const Case *config, int part) { return config->surfaces.count + part; }
INLINE int case_surfaces_and_parts(const Case *config) {
  return part_row(config, case_part_count(config));
}

INLINE const Solid *solid_of_part(const Case *config, int part) {
  const Solid *solid = config->solids.items;
  for (int count = config->solids.count; count > 1; count -= count / 2)
    if (solid[count / 2].first_part <= part) solid += count / 2;
  return solid;
}
