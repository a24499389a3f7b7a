#include "launch/requeue.h"

#include <stdio.h>
#include <stdlib.h>

#include "launch/launcher.h"
#include "output/folder.h"

static BatchJob this_job(void) {
  const char *id = getenv("SLURM_JOB_ID");
  BatchJob job = {.restarts = max_int(environment_number("SLURM_RESTART_COUNT"), 0)};
  if (id) snprintf(job.id, sizeof job.id, "%s", id);
  return job;
}

// The job is empty if the folder has no checkpoint.
static Status find_owner(const char *output, BatchJob *owner, Error *error) {
  Arena arena = {0};
  StepList checkpoints = {0};
  Status status =
      folder_find_steps(&checkpoints, path_of("%s/" CHECKPOINT_FOLDER, output).text, &arena, error);
  if (status == STATUS_OK && checkpoints.count > 0) status = summary_read_job(output, owner, error);
  arena_release(&arena);
  return status;
}

// A job may be requeued before it has removed older results, or use --fresh twice on purpose.
// Without --fresh nothing is at stake, and the search for a restart reports a faulty folder.
static Status review_on_first_rank(Options *options, BatchJob *job, Error *error) {
  *job = this_job();
  if (options->fresh && job->restarts == 0) return STATUS_OK;
  BatchJob owner = {0};
  const Status status = find_owner(options->output.text, &owner, error);
  if (!options->fresh && owner.id[0] && strcmp(owner.id, job->id) != 0) *job = owner;
  if (!options->fresh) return STATUS_OK;
  if (owner.id[0] && strcmp(owner.id, job->id) == 0 && owner.restarts < job->restarts)
    options->fresh = false;
  return status;
}

Status requeue_review(Options *options, const World *world, Display *display, BatchJob *job,
                      Error *error) {
  const bool was_fresh = options->fresh;
  TRY(ON_FIRST_RANK(world, review_on_first_rank(options, job, error), error));
  world_broadcast(world, &options->fresh, sizeof options->fresh);
  if (options->fresh == was_fresh) return STATUS_OK;
  Error warning;
  error_describe(
      &warning,
      "--fresh is ignored, since job %s wrote the checkpoints in %s itself before it was "
      "requeued. To start again, submit a new job",
      job->id, options->output.text);
  display_warnings(display, warning.message);
  return STATUS_OK;
}
