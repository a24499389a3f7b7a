// Flushes a file to disk in a background thread while it is still being written, so that the final
// fsync has little left to do. A zeroed EarlySync is valid.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
  bool is_open, has_thread;
  int file;
  pthread_t thread;
  atomic_bool is_busy;
  int failure; // an errno; the system may not report it a second time
} EarlySync;

// Starts to flush what has been written, unless a flush is running. If it cannot start, the work is
// left to the final fsync. `sync` must not move in memory until early_sync_end.
void early_sync_request(EarlySync *sync, const char *path);

// Waits, and returns the errno of a sync that has failed, or 0.
int early_sync_end(EarlySync *sync);
