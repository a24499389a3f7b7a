#include "formats/partial_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { HOLE_BYTES = 64 << 10 };

static Path temporary_path(const PartialFile *file) {
  return path_of("%s" TEMPORARY_SUFFIX, file->path.text);
}

static Status fail(const PartialFile *file, Error *error) {
  return FAIL(error, STATUS_SYSTEM, "cannot write %s: %s", file->path.text, strerror(errno));
}

Status partial_file_create(PartialFile *file, const char *path, JobQueue *queue, Error *error) {
  *file = (PartialFile){.path = path_of("%s", path), .queue = queue};
  file->descriptor = open(temporary_path(file).text, O_WRONLY | O_CREAT, 0666);
  return file->descriptor < 0 ? fail(file, error) : STATUS_OK;
}

typedef struct {
  const PartialFile *file;
  int64_t offset, count;
  const char *bytes;
} Write;

// Returns the end of the blocks from `first` on that are all zero, or that are not.
static int64_t end_of_run(const Write *write, int64_t first, bool of_zeros) {
  for (; first < write->count; first += HOLE_BYTES) {
    const char *block = write->bytes + first;
    const size_t length = (size_t)min_int(write->count - first, HOLE_BYTES);
    if ((block[0] == 0 && memcmp(block, block + 1, length - 1) == 0) != of_zeros) return first;
  }
  return write->count;
}

static Status write_job(void *arguments, Status so_far, Error *error) {
  const Write *write = arguments;
  TRY(so_far);
  for (int64_t done = 0; (done = end_of_run(write, done, true)) < write->count;) {
    for (const int64_t end = end_of_run(write, done, false); done < end;) {
      const ssize_t count = pwrite(write->file->descriptor, write->bytes + done,
                                   (size_t)(end - done), write->offset + done);
      if (count < 0 && errno != EINTR) return fail(write->file, error);
      done += max_int(count, 0);
    }
  }
  return STATUS_OK;
}

void partial_file_write(const PartialFile *file, JobQueue *writer, int64_t offset,
                        const void *bytes, int64_t count) {
  job_queue_add(writer, write_job, &(Write){file, offset, count, bytes}, sizeof(Write));
}

// The system reports a failed flush only once, so the queue must remember it.
static Status sync_job(void *arguments, Status so_far, Error *error) {
  const PartialFile *file = arguments;
  TRY(so_far);
  return fdatasync(file->descriptor) != 0 && errno != EINVAL && errno != EINTR ? fail(file, error)
                                                                               : STATUS_OK;
}

void partial_file_sync_early(const PartialFile *file) {
  PartialFile copy = *file;
  if (job_queue_progress(file->queue).is_idle)
    job_queue_add(file->queue, sync_job, &copy, sizeof copy);
}

typedef struct {
  PartialFile file;
  bool is_complete;
} Finish;

static Status finish_job(void *arguments, Status so_far, Error *error) {
  const Finish *finish = arguments;
  const PartialFile *file = &finish->file;
  if (file->descriptor < 0) return so_far;
  const bool is_wanted = so_far == STATUS_OK && finish->is_complete;
  Status status = so_far;
  if (is_wanted && fsync(file->descriptor) != 0 && errno != EINVAL) status = fail(file, error);
  if (close(file->descriptor) != 0 && is_wanted && status == STATUS_OK) status = fail(file, error);
  if (is_wanted && status == STATUS_OK)
    status = file_move(temporary_path(file).text, file->path.text, error);
  if (!is_wanted || status != STATUS_OK) // The first failure is the one to report.
    (void)file_remove(temporary_path(file).text, &(Error){0});
  return status;
}

void partial_file_finish(const PartialFile *file, bool is_complete) {
  job_queue_add(file->queue, finish_job, &(Finish){*file, is_complete}, sizeof(Finish));
}
