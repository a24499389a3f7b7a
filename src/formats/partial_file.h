// A file that has its temporary name, and the jobs that bring it safely to the disk. Only rank 0
// has one, and nothing here is collective.
#pragma once

#include "base/files.h"
#include "formats/job_queue.h"

typedef struct {
  Path path;      // the final one
  int descriptor; // It stays open, since closing it would drop the locks that MPI holds.
  JobQueue *queue;
} PartialFile;

// Call partial_file_finish afterwards, whatever the status.
Status partial_file_create(PartialFile *file, const char *path, JobQueue *queue, Error *error);

// Queues a write to a part of the file that is still unwritten. The bytes must last until it is
// done. Long runs of zeros are left as holes, which read as zeros.
void partial_file_write(const PartialFile *file, JobQueue *writer, int64_t offset,
                        const void *bytes, int64_t count);

// Starts to flush what has been written, if the queue is idle, so that little is left at the end.
void partial_file_sync_early(const PartialFile *file);

// Queues the last flush and the renaming. The file is removed instead if it is not complete, or if
// any job fails.
void partial_file_finish(const PartialFile *file, bool is_complete);
