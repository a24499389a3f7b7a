#include "base/early_sync.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void *run(void *context) {
  EarlySync *sync = context;
  if (fdatasync(sync->file) != 0 && errno != EINVAL && errno != EINTR) sync->failure = errno;
  sync->is_busy = false;
  return NULL;
}

static void join(EarlySync *sync) {
  const int failure = sync->has_thread ? pthread_join(sync->thread, NULL) : 0;
  if (failure) sync->failure = failure;
  sync->has_thread = false;
}

// The file stays open, since closing it would drop the locks that the writer holds on it.
void early_sync_request(EarlySync *sync, const char *path) {
  if (sync->is_busy) return;
  join(sync);
  if (!sync->is_open) sync->file = open(path, O_RDONLY);
  sync->is_open = sync->file >= 0;
  if (!sync->is_open) return;
  sync->is_busy = true;
  sync->has_thread = pthread_create(&sync->thread, NULL, run, sync) == 0;
}

int early_sync_end(EarlySync *sync) {
  join(sync);
  if (sync->is_open && close(sync->file) != 0 && !sync->failure) sync->failure = errno;
  sync->is_open = false;
  return sync->failure;
}
