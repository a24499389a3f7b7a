// Puts a file on the disk while it is still being written, in a thread that only waits for the
// disk. The last sync then has little left to do. A zeroed one is ready.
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

// Begins to sync what has been written, unless that is under way. If it cannot begin, the work is
// left to the last sync. `sync` must stay in place until early_sync_end.
void early_sync_request(EarlySync *sync, const char *path);

// Waits, and returns the errno of a sync that has failed, or 0.
int early_sync_end(EarlySync *sync);
