// Reads a checkpoint. A function is collective unless its comment says otherwise. A damaged file
// gives STATUS_DAMAGED, one that cannot be read now STATUS_SYSTEM, and one of a later format
// STATUS_BAD_INPUT.
#pragma once

#include "checkpoint/checkpoint.h"

Status checkpoint_read_header(CheckpointHeader *header, const World *world, const char *path,
                              Arena *arena, Error *error);

// Reads the solution into the flow, from either precision. A scalar that the checkpoint lacks keeps
// its values. To continue the same problem, pass a history: the function then reads the history and
// the solver's state too.
Status checkpoint_read_state(const char *path, Flow *flow, History *history, const State *state,
                             Error *error);

// Verifies the checksums of the solution in a checkpoint of any grid.
void checkpoint_verify_solution(H5File *h5, const Grid *stored, const Flow *flow,
                                const State *state);

// Verifies the checksum of the solid fractions, if the checkpoint has them. They are read with the
// same split as `flow_level`.
void checkpoint_verify_solids(H5File *h5, const Grid *stored, const Level *flow_level);

// This function is not collective.
bool checkpoint_has_solids(const CheckpointHeader *header);

// This function is not collective.
bool checkpoint_has_scalar(const CheckpointHeader *header, const char *name);

// Returns the offset that must be added to the stored values of an entry.
double checkpoint_offset(H5File *h5, const char *entry);

bool checkpoint_is_turbulence(const char *entry);

// Tells whether the checkpoint has this entry of the solution. The variables of a RANS model count
// only if it has all of them, since one model's k does not suit another's ambient scale.
bool checkpoint_has_entry(H5File *h5, const State *state, const char *entry);
