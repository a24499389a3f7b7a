// One component of the velocity, where it is given: on closed faces, on the box's faces but for
// outlets, and beyond those that drag. Nothing here is collective.
#pragma once

#include "boundary/inlets.h"

// Its value is the open share times an inlet's velocity, and the rest times a solid's.
typedef struct {
  int64_t at[AXES];
  int64_t inlet;              // among the faces of the inflows, or -1
  const Surface *moving_wall; // of the solid in the closed part, or NULL if none moves there
  bool is_wetted;
  double aperture;
} DirichletFace;

// The two halves of a face that lies against the box: the boundaries of the cells on its two sides.
typedef struct {
  const Surface *surfaces[SIDES]; // NULL for one that does not drag
  double fractions[SIDES];
  double positions[SIDES][AXES]; // at which their formulas count
} GhostPatches;

typedef struct {
  GhostPatches patches;
  DirichletFace inner; // the face next to it, moved onto the box's face
} Ghost;

typedef struct {
  int axis;
  PointList zeros, face_values, ghost_values;
  LIST_OF(DirichletFace) faces;
  LIST_OF(Ghost) ghosts;
} VelocityDirichlet;

// Call dirichlet_release afterwards, whatever the status.
Status dirichlet_create(VelocityDirichlet *dirichlet, int axis, const InletFluxes *inlets,
                        CutCells *cut_cells, Arena *arena, Error *error);
void dirichlet_release(VelocityDirichlet *dirichlet);

// Finds the values for the inflows as they stand, and uploads them.
void dirichlet_evaluate(const VelocityDirichlet *dirichlet, const InletFluxes *inlets,
                        BCEvaluator *evaluator);

// For the face `at` of a component, against one face of the box.
GhostPatches ghost_patches_at(const Case *config, const int64_t at[AXES], int component, int axis,
                              int side);

// The mean over the halves that drag.
double ghost_patches_velocity(const GhostPatches *patches, int component, const InletFluxes *inlets,
                              BCEvaluator *evaluator, bool counts);
