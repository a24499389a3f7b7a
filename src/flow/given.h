// One component of the velocity, where it is given: on closed faces, on the box's faces but for
// outlets, and beyond those that drag. Nothing here is collective.
#pragma once

#include "flow/inflows.h"

// Its value is the open share times an inlet's velocity, and the rest times a solid's.
typedef struct {
  int64_t at[AXES];
  int64_t inlet; // among the faces of the inflows, or -1
  int solid;     // that moves, or NO_SOLID
  bool is_wetted;
  double aperture;
} GivenFace;

// The two halves of a face that lies against the box: the boundaries of the cells on its two sides.
typedef struct {
  const Boundary *boundaries[SIDES]; // NULL for one that does not drag
  double shares[SIDES];
  double positions[SIDES][AXES]; // at which their formulas count
} Rim;

typedef struct {
  Rim rim;
  GivenFace inner; // the face next to it, moved onto the box's face
} Ghost;

typedef struct {
  int axis;
  Scatter zeros, face_values, ghost_values;
  LIST_OF(GivenFace) faces;
  LIST_OF(Ghost) ghosts;
} Given;

// Call given_release afterwards, whatever the status.
Status given_create(Given *given, int axis, const Inflows *inflows, Survey *survey, Arena *arena,
                    Error *error);
void given_release(Given *given);

// Finds the values for the inflows as they stand, and uploads them.
void given_evaluate(const Given *given, const Inflows *inflows, Moment *moment);

// For the face `at` of a component, against one face of the box.
Rim rim_of(const Case *spec, const int64_t at[AXES], int component, int axis, int side);

// The mean over the halves that drag.
double rim_velocity(const Rim *rim, int component, const Inflows *inflows, Moment *moment,
                    bool counts);
