#include "flow/coarse_head.h"

Status coarse_head_create(CoarseHead *coarse, const Level *level, const Head *finest, Arena *arena,
                          Error *error) {
  *coarse = (CoarseHead){head_follows_scalars(finest)};
  if (!coarse->is_needed) return STATUS_OK;
  TRY(openings_create_coarse(&coarse->openings, level, finest->openings, arena, error));
  TRY_TAKE(arena, coarse->handed_down, coarse->openings.faces.count, error);
  return head_create(&coarse->head, &coarse->openings, arena, error);
}

// A low face is stored with the cell inside it, and a high one with the ghost.
void coarse_head_start(const CoarseHead *coarse, const Field aperture[AXES]) {
  const Openings *openings = &coarse->openings;
  if (!coarse->is_needed) return;
  for (int box_face = 0; box_face < AXES * SIDES; box_face++) {
    const int axis = box_face / SIDES, side = box_face % SIDES;
    head_gather(&coarse->head, aperture[axis],
                side == SIDE_LOW ? &openings->cells : &openings->ghosts);
    for (int64_t n = 0; n < openings->faces.count; n++) {
      OpenFace *face = &openings->faces.items[n];
      if (face->axis == axis && face->side == side)
        face->area *= head_gathered(&coarse->head, PRECISION_SINGLE, n);
    }
  }
  openings_label_faces(openings);
  head_start(&coarse->head);
}

void coarse_head_impose(const CoarseHead *coarse, const Field *scalars, bool is_handed_down,
                        Field pressure) {
  const Openings *openings = &coarse->openings;
  if (!coarse->is_needed) return;
  head_find_buoyancy(&coarse->head, scalars);
  for (int64_t n = 0; n < openings->faces.count; n++) {
    const double head = coarse->head.faces[n].of_buoyancy;
    if (is_handed_down) coarse->handed_down[n] = head;
    openings->ghosts.values[n] = head - coarse->handed_down[n];
  }
  scatter_upload(&openings->ghosts, openings->level);
  scatter_set(&openings->ghosts, openings->level, pressure, 1);
}
