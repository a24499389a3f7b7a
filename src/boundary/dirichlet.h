// The Dirichlet conditions of one velocity component: on faces that solids close, on the box's
// faces except at outlets, and in the ghost cells behind no-slip patches. Nothing here is
// collective.
#pragma once

#include "boundary/inlets.h"

// u = aperture * the inlet's velocity + (1 - aperture) * the solid's velocity
typedef struct {
  int64_t at[AXES];
  int64_t inlet;              // an index into InletFluxes.faces, or -1
  const Surface *moving_wall; // of the solid in the closed part, or NULL if none moves there
  bool is_wetted;             // whether a cell beside the face holds fluid
  double aperture;
} DirichletFace;

// A tangential ghost value straddles two cell faces of the box, which may belong to two patches.
typedef struct {
  const Surface *surfaces[SIDES]; // NULL for a patch that is not no-slip
  double fractions[SIDES];        // of the ghost's width; 0 where the surface is NULL
  double positions[SIDES][AXES];  // at which the patches' formulas are evaluated
  int axis, side;                 // of the box's face
} GhostPatches;

typedef struct {
  GhostPatches patches;
  DirichletFace inner; // the interior face next to the ghost, moved onto the box's face
} DirichletGhost;

typedef struct {
  int axis;
  PointList zeros, face_values, ghost_values;
  LIST_OF(DirichletFace) faces;
  LIST_OF(DirichletGhost) ghosts;
} VelocityDirichlet;

// Call dirichlet_release afterwards, whatever the status.
Status dirichlet_create(VelocityDirichlet *dirichlet, int axis, const InletFluxes *inlets,
                        CutCells *cut_cells, Arena *arena, Error *error);
void dirichlet_release(VelocityDirichlet *dirichlet);

// Evaluates and uploads the values. The inlet fluxes must be current.
void dirichlet_evaluate(const VelocityDirichlet *dirichlet, const InletFluxes *inlets,
                        BCEvaluator *evaluator);

// Returns the patches that the face `at` of a component touches on the box's face (`axis`, `side`).
GhostPatches ghost_patches_at(const Case *config, const int64_t at[AXES], int component, int axis,
                              int side);

// Returns the mean velocity of the no-slip patches, weighted by their fractions.
double ghost_patches_velocity(const GhostPatches *patches, int component, const InletFluxes *inlets,
                              BCEvaluator *evaluator, bool is_required);
