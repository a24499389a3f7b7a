// Slurm runs the script of a requeued job again from its start, so --fresh would remove the job's
// own checkpoints. A run's summary therefore names the job that began it.
#pragma once

#include "app/display.h"
#include "app/options.h"
#include "output/summary.h"

// Drops --fresh, with a warning, if this job wrote the folder's checkpoints before it was requeued.
// On rank 0, it gives the job for the summary to name. Collective.
Status requeue_review(Options *options, const World *world, Display *display, BatchJob *job,
                      Error *error);
