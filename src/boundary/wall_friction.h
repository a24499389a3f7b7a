// The faces of one axis that have a drag or are partly open, with the velocity that the drag pulls
// them to. Solids grip them, and so do walls and inlets that share a face of the box with patches
// that do not drag. Nothing here is collective.
#pragma once

#include "boundary/dirichlet.h"

// One wall's part of a face's drag.
typedef struct {
  int64_t at[AXES], order;
  double wall_coeff;
  int solid;          // or NO_SOLID
  int box_axis, side; // then, of the face of the box
  int64_t entry;
  double closed; // the share of the face that an accelerating solid fills
} WallFace;

typedef struct {
  int axis;
  LIST_OF(WallFace) parts;
  PointList targets; // for each face
  double *wall_coeffs;
  PointList closed_parts; // for each part with such a share, that times the velocity of the solid
} WallFriction;

// Also puts the drags into the field. Call wall_friction_release afterwards, whatever the status.
Status wall_friction_create(WallFriction *friction, int axis, const Level *level,
                            const CutCells *cut_cells, Field wall_coeff, Arena *arena,
                            Error *error);
void wall_friction_release(WallFriction *friction);

// Finds the targets and the closed parts, and uploads them.
void wall_friction_evaluate(const WallFriction *friction, const InletFluxes *inlets,
                            BCEvaluator *evaluator);

// Adds factor * drag * target to a field.
void wall_friction_add_source(const WallFriction *friction, const Level *level, double factor,
                              Field to);
