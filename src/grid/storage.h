// What the parts of a simulation take at set-up, and what lasts as long as the simulation does.
// Only the functions that create a part are given this.
#pragma once

#include "base/arena.h"
#include "grid/state.h"
#include "grid/workspace.h"

// A zeroed one is empty and ready.
typedef struct {
  Arena arena;         // host memory
  State state;         // what checkpoints hold
  Workspace workspace; // shared scratch fields; a part may keep a pointer to it
} Storage;

INLINE void storage_release(Storage *storage) {
  state_release(&storage->state);
  arena_release(&storage->arena);
}
