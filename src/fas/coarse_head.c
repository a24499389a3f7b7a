#include "fas/coarse_head.h"

Status coarse_head_create(CoarseHead *coarse, const Level *level, const HydrostaticHead *finest,
                          Arena *arena, Error *error) {
  *coarse =
      (CoarseHead){.is_needed = head_follows_scalars(finest), .undisturbed = finest->undisturbed};
  if (!coarse->is_needed) return STATUS_OK;
  TRY(openings_create_coarse(&coarse->openings, level, finest->openings, arena, error));
  TRY_ALLOC(arena, coarse->restricted, coarse->openings.faces.count, error);
  return head_create(&coarse->head, &coarse->openings, arena, error);
}

void coarse_head_start(CoarseHead *coarse, const Field aperture[AXES]) {
  const Openings *openings = &coarse->openings;
  if (!coarse->is_needed) return;
  double *apertures = coarse->restricted; // that array is not in use yet
  head_read_normal(&coarse->head, aperture, apertures);
  for (int64_t n = 0; n < openings->faces.count; n++) openings->faces.items[n].area *= apertures[n];
  openings_label_faces(openings);
  head_start(&coarse->head);
}

void coarse_head_impose(CoarseHead *coarse, const Field *scalars, bool is_restricted,
                        Field pressure) {
  const Openings *openings = &coarse->openings;
  if (!coarse->is_needed) return;
  head_find_buoyancy(&coarse->head, scalars);
  const double fraction = coarse->undisturbed ? 1 - coarse->undisturbed->fraction : 1;
  for (int64_t n = 0; n < openings->faces.count; n++) {
    const double head = coarse->head.faces[n].of_buoyancy;
    if (is_restricted) coarse->restricted[n] = head;
    openings->ghosts.values[n] = fraction * (head - coarse->restricted[n]);
  }
  point_list_upload(&openings->ghosts, openings->level);
  point_list_set(&openings->ghosts, openings->level, pressure, 1);
}
