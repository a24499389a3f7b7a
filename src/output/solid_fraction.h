// Writes solid.h5 and solid.xmf, with the solid fraction of each cell. Solids do not move, so one
// file serves the whole run.
#pragma once

#include "flow/flow.h"
#include "formats/job_queue.h"

// A case without solids gets no files. This function is collective.
Status solid_fraction_write(JobQueue *queue, const char *output, const Flow *flow, Error *error);
