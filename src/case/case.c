#include "case/case.h"

const Boundary *case_boundary_at(const Case *config, int axis, int side, const int64_t at[AXES]) {
  const BoxFace *face = &config->faces[axis][side];
  if (!face->cells) return face->whole;
  const Box cells = box_face_cells(&config->grid, axis, side);
  int64_t nearest[AXES];
  for (int n = 0; n < AXES; n++)
    nearest[n] =
        min_int(max_int(axis_wrap(&config->grid.axis[n], at[n]), cells.lo[n]), cells.hi[n] - 1);
  return face->cells[box_position(cells, nearest)];
}

Status case_patch_on(const Case *config, int solid, int part, const double point[AXES],
                     const Boundary **patch, Error *error) {
  const PatchIndex *index = &config->solids.items[solid].patches;
  *patch = index->of_part ? index->of_part[part] : NULL;
  Bounds query = {{point[0], point[1], point[2]}, {point[0], point[1], point[2]}};
  if (!bounds_meet(&query, &index->domain)) query = index->domain;
  int64_t cursor = 0;
  for (const BoundsNode *leaf; (leaf = bounds_tree_next(&index->placed, &query, &cursor));) {
    const Boundary *boundary = &config->boundaries.items[leaf->item];
    if ((*patch && *patch > boundary) || (boundary->has_parts && !boundary->has_parts[part]))
      continue;
    double holds;
    TRY(formula_evaluate(boundary->where, point, 0, &holds, error));
    if (holds != 0) *patch = boundary;
  }
  return STATUS_OK;
}

bool case_has_patch_on_solid(const Case *config, BoundaryTest *test) {
  for (int type = 0; config->solids_have_patches && type < BOUNDARY_TYPES; type++)
    if (test(config->on_solids[type])) return true;
  return false;
}

bool case_has_boundary(const Case *config, BoundaryTest *test) {
  for (int face = 0; face < AXES * SIDES; face++)
    if (face_has(&config->faces[face / SIDES][face % SIDES], test)) return true;
  return case_has_patch_on_solid(config, test);
}

bool case_is_buoyant(const Case *config, int axis) {
  for (int n = 0; n < AXES * config->scalars.count; n++)
    if ((axis == NO_AXIS || axis == n % AXES) && buoyancy_coeff(config, n / AXES, n % AXES) != 0)
      return true;
  return false;
}

void case_release(Case *config) {
  for (int n = 0; n < config->solids.count; n++) {
    const BodyCache *cache = config->solids.items[n].shape.cache;
    if (cache && cache->kept) cache->release(cache->kept);
  }
  lookup_release(&config->constants_by_name);
  free(config->quantities.items);
  text_release(&config->resolved);
  text_release(&config->problem);
  text_release(&config->former_defaults);
  text_release(&config->regime);
  text_release(&config->warnings);
  text_release(&config->inputs);
  arena_release(&config->arena);
  *config = (Case){0};
}
