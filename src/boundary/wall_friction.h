// The implicit wall shear nu lambda (u_wall - u) of one velocity component; see
// geometry/wall_coefficient.h. It acts at the wall faces of solids. It also acts beside no-slip
// patches that share a face of the box with slip or outlet patches, because the metric tables can
// describe only one condition for a whole face. In the cut-cell form of momentum it acts at all
// no-slip patches. Nothing here is collective.
#pragma once

#include "boundary/dirichlet.h"

// In a gap of thin/moving_gaps.h, a term draws the fluid to this blend of two walls' velocities.
typedef struct {
  const Surface *facing; // NULL outside such a gap
  double own_weight, facing_weight;
  int facing_part;    // or NO_PART
  double shear_coeff; // the walls' force on each other per volume, over nu times their slip
} GapBlend;

// One wall's contribution to the friction of one face.
typedef struct {
  int64_t at[AXES];
  int64_t order; // in which the terms were listed, and are summed
  int64_t entry; // of the face, in `wall_velocity`
  double wall_coeff;
  double area, to_wall[AXES];   // as in WallFace
  const Surface *surface;       // of a solid, or NULL for the patches of a face of the box
  const WallFace *face;         // of that solid
  const WireContact *wire;      // in its place, for a wire
  int box_axis, box_side;       // the face of the box, if `surface` is NULL
  double accelerating_fraction; // of the face's area: the part in a solid whose velocity varies
  GapBlend gap;
} FrictionTerm;

// Returns the named part that a term belongs to, or NO_PART.
INLINE int friction_term_part(const Case *config, const FrictionTerm *term) {
  return term->wire ? wire_part(config, term->wire->wire) : term->face ? term->face->part : NO_PART;
}

typedef struct {
  int axis;
  LIST_OF(FrictionTerm) terms; // sorted by face
  LIST_OF(int64_t) gap_terms;  // the indices of those in a gap
  PointList wall_velocity;     // of each face: the mean over its terms, weighted by wall_coeff
  // Only if a laminar flow in the cut-cell form has moving solids. `wall_velocity` is then taken on
  // the wall, and this includes evaluator_turning. The shear stress is the drag against this
  // velocity.
  PointList unsheared_velocity;
  double *total_coeffs;   // of each face
  Field wall_coeff;       // the totals on the device, in single precision
  PointList closed_parts; // accelerating_fraction * u_wall, of each term that has such a fraction
} WallFriction;

// Also stores the coefficients in `wall_coeff`. Call wall_friction_release afterwards, whatever the
// status.
Status wall_friction_create(WallFriction *friction, int axis, const Level *level,
                            CutCells *cut_cells, Field wall_coeff, Arena *arena, Error *error);
void wall_friction_release(WallFriction *friction);

// For a term in a gap, these return what that adds to its wall's velocity, and the facing wall's
// velocity relative to its own wall's.
double friction_term_drift(const FrictionTerm *term, BCEvaluator *evaluator);
double friction_term_slip(const FrictionTerm *term, BCEvaluator *evaluator);

// Evaluates and uploads `wall_velocity` and `closed_parts`.
void wall_friction_evaluate(const WallFriction *friction, const InletFluxes *inlets,
                            BCEvaluator *evaluator);

// Adds the explicit part of the wall shear, nu lambda u_wall, to a source.
void wall_friction_add_source(const WallFriction *friction, const Level *level, double viscosity,
                              Field source);
