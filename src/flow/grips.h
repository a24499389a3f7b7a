// The faces of one axis that have a drag or are partly open, with the velocity that the drag pulls
// them to. Solids grip them, and so do walls and inlets that share a face of the box with patches
// that do not drag. Nothing here is collective.
#pragma once

#include "flow/given.h"

// One wall's part of a face's drag.
typedef struct {
  int64_t at[AXES], order;
  double drag;
  int solid;          // or NO_SOLID
  int box_axis, side; // then, of the face of the box
  int64_t entry;
  double closed; // the share of the face that an accelerating solid fills
} Grip;

typedef struct {
  int axis;
  LIST_OF(Grip) parts;
  Scatter targets; // for each face
  double *drags;
  Scatter closed_parts; // for each part with such a share, that times the velocity of the solid
} Grips;

// Also puts the drags into the field. Call grips_release afterwards, whatever the status.
Status grips_create(Grips *grips, int axis, const Level *level, const Survey *survey, Field drag,
                    Arena *arena, Error *error);
void grips_release(Grips *grips);

// Finds the targets and the closed parts, and uploads them.
void grips_evaluate(const Grips *grips, const Inflows *inflows, Moment *moment);

// Adds factor * drag * target to a field.
void grips_add_pull(const Grips *grips, const Level *level, double factor, Field to);
