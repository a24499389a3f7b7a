// A background thread that runs jobs one at a time, in the order in which they were added. Files
// therefore reach the disk in the order of a run that waits for each. A zeroed JobQueue is valid,
// and must not move once it has a job. Only one thread may call these functions, and a job may call
// neither MPI, HDF5 nor a device.
#pragma once

#include <locale.h>
#include <pthread.h>
#include <stddef.h>

#include "base/files.h"
#include "base/portable.h"

// `so_far` is the queue's status. After a failure a job must only clean up, and return `so_far`.
typedef Status Job(void *arguments, Status so_far, Error *error);

enum { MOST_WAITING_JOBS = 32 };

typedef struct {
  Guard guard; // It is asked before each job, and its failure counts as the queue's.
  struct {
    Job *run;
    void *arguments;
  } jobs[MOST_WAITING_JOBS];
  int64_t added, done; // jobs so far
  double longest;      // the seconds that the slowest one took
  Status status;
  Error error;
  bool has_thread, is_closing;
  pthread_t thread;
  locale_t locale; // of the thread that started it
  pthread_mutex_t lock;
  pthread_cond_t change;
} JobQueue;

// Copies the arguments, and waits while the queue is full. If the system has no memory or thread to
// spare, the caller runs the job itself.
void job_queue_add(JobQueue *queue, Job *run, void *arguments, size_t bytes);

// Waits until the first `count` jobs that were ever added are done, and reports the first failure.
Status job_queue_wait(JobQueue *queue, int64_t count, Error *error);

typedef struct {
  bool is_idle, has_failed;
  double longest_seconds;
} JobProgress;

// It does not wait.
JobProgress job_queue_progress(JobQueue *queue);

// Completes the jobs, ends the thread, and reports the first failure.
Status job_queue_close(JobQueue *queue, Error *error);
