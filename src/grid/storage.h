// The host memory and the checkpoint registry of a simulation, which last as long as it does. Only
// the functions that create its parts receive the Storage.
#pragma once

#include "base/arena.h"
#include "grid/field_registry.h"
#include "grid/state.h"
#include "grid/workspace.h"

// A zeroed Storage is empty and valid.
typedef struct {
  Arena arena;          // host memory
  State state;          // what checkpoints hold
  FieldRegistry fields; // what the output can hold
  Workspace workspace;  // shared scratch fields; a part may keep a pointer to it
} Storage;

INLINE void storage_release(Storage *storage) {
  field_registry_release(&storage->fields);
  state_release(&storage->state);
  arena_release(&storage->arena);
  storage->workspace = (Workspace){0};
}
