// The calls on the lock and the condition cannot fail, since both are of the default kind.
#include "formats/job_queue.h"

#include <math.h>
#include <stdlib.h>

#include "parallel/world.h"

enum { STACK_BYTES = 1 << 20 };

static void lock(JobQueue *queue) {
  if (queue->has_thread) (void)pthread_mutex_lock(&queue->lock);
}

static void unlock(JobQueue *queue) {
  if (queue->has_thread) (void)pthread_mutex_unlock(&queue->lock);
}

static void await_change(JobQueue *queue) { (void)pthread_cond_wait(&queue->change, &queue->lock); }

static void announce_change(JobQueue *queue) {
  if (queue->has_thread) (void)pthread_cond_broadcast(&queue->change);
}

// Call it with the lock, which it lets go of while the job runs.
static void run_job(JobQueue *queue, Job *run, void *arguments) {
  const Status so_far = queue->status;
  const double began = world_clock();
  Error error;
  unlock(queue);
  const Status guarded = so_far == STATUS_OK ? guard_check(queue->guard, &error) : so_far;
  const Status status = run(arguments, guarded, guarded == STATUS_OK ? &error : &(Error){0});
  lock(queue);
  if (so_far == STATUS_OK && status != STATUS_OK) {
    queue->status = status;
    queue->error = error;
  }
  queue->longest = fmax(queue->longest, world_clock() - began);
}

static void *serve(void *self) {
  JobQueue *queue = self;
  (void)uselocale(queue->locale);
  lock(queue);
  while (queue->done < queue->added || !queue->is_closing) {
    if (queue->done == queue->added) {
      await_change(queue);
      continue;
    }
    const int64_t place = queue->done % MOST_WAITING_JOBS;
    run_job(queue, queue->jobs[place].run, queue->jobs[place].arguments);
    free(queue->jobs[place].arguments);
    queue->done++;
    announce_change(queue);
  }
  unlock(queue);
  return NULL;
}

static void start_thread(JobQueue *queue) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return;
  queue->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  queue->change = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  queue->has_thread = true;
  queue->locale = uselocale((locale_t)0);
  if (pthread_attr_setstacksize(&attributes, STACK_BYTES) != 0 ||
      pthread_create(&queue->thread, &attributes, serve, queue) != 0)
    queue->has_thread = false;
  (void)pthread_attr_destroy(&attributes);
}

void job_queue_add(JobQueue *queue, Job *run, void *arguments, size_t bytes) {
  if (!queue->has_thread) start_thread(queue);
  void *copy = queue->has_thread ? malloc(bytes) : NULL;
  lock(queue);
  while (queue->added - queue->done >= (copy ? MOST_WAITING_JOBS : 1)) await_change(queue);
  if (copy) {
    queue->jobs[queue->added % MOST_WAITING_JOBS].run = run;
    queue->jobs[queue->added++ % MOST_WAITING_JOBS].arguments = memcpy(copy, arguments, bytes);
    announce_change(queue);
  } else {
    run_job(queue, run, arguments);
  }
  unlock(queue);
}

Status job_queue_wait(JobQueue *queue, int64_t count, Error *error) {
  lock(queue);
  while (queue->done < min_int(count, queue->added)) await_change(queue);
  const Status status = queue->status;
  if (status != STATUS_OK) *error = queue->error;
  unlock(queue);
  return status;
}

JobProgress job_queue_progress(JobQueue *queue) {
  lock(queue);
  const JobProgress progress = {.is_idle = queue->done == queue->added,
                                .has_failed = queue->status != STATUS_OK,
                                .longest_seconds = queue->longest};
  unlock(queue);
  return progress;
}

Status job_queue_close(JobQueue *queue, Error *error) {
  lock(queue);
  queue->is_closing = true;
  announce_change(queue);
  unlock(queue);
  if (queue->has_thread) (void)pthread_join(queue->thread, NULL);
  queue->has_thread = queue->is_closing = false;
  return job_queue_wait(queue, queue->added, error);
}
