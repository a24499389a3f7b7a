// The owner of the scratch fields that several parts of a simulation use in turn, to save memory.
// A user borrows a set of fields, may overwrite them, and returns the set. The checked build stops
// the program if a set is lent twice, or is returned by another user. Nothing here is collective.
#pragma once

#include "grid/level.h"

// The sets. A borrower may rely on what is stated here, and must leave it true.
//
// All scratch fields are FINITE, ghost cells included, because kernels multiply the values in
// solids and beyond walls by zero. Only a step or cycle that fails may leave other values. Unless
// stated, a set is on the finest level and in the flow's precision.
typedef enum {
  // Three fields. They are ZERO ON THE WALLS' OWN FACES at the high end of each axis. Those faces
  // lie in the ghost layer: the momentum predictor does not write them, but the divergence reads
  // them.
  SCRATCH_VELOCITY,
  SCRATCH_VECTOR,  // three fields
  SCRATCH_SCALARS, // one field for each scalar
  SCRATCH_FIELD,   // one field, of the steady solver
  // The LinearFields of every level, in single precision. The solution is ZERO BEYOND OPEN FACES.
  SCRATCH_MULTIGRID,
  SCRATCH_SETS
} ScratchSet;

// A zeroed Workspace is empty and valid.
typedef struct {
  const Field *fields[SCRATCH_SETS];
  const char *borrower[SCRATCH_SETS]; // NULL while the set is free
  int64_t loans[SCRATCH_SETS];        // so far; it tells a user whether another has come between
} Workspace;

// Creates a set of `count` fields of zeros.
Status workspace_allocate(Workspace *workspace, ScratchSet set, const Level *level,
                          Precision precision, int count, Arena *arena, Error *error);

// Takes over fields that already exist. The array must last as long as the workspace, and the
// creator of the fields must borrow them like any other user.
void workspace_adopt(Workspace *workspace, ScratchSet set, const Field *fields);

// `user` names the borrower, and is usually __func__.
const Field *workspace_borrow(Workspace *workspace, ScratchSet set, const char *user);
void workspace_return(Workspace *workspace, ScratchSet set, const char *user);
