// A time series of HDF5 frames in a folder, with the XDMF file beside it that indexes them. The
// functions that can fail are collective.
#pragma once

#include "flow/flow.h"
#include "formats/h5file.h"

typedef struct {
  const Flow *flow;
  const char *output, *subfolder, *name;
  JobQueue *queue;   // brings the frames and the index to the disk, on rank 0
  Text index;        // the XDMF entries that have yet to go to the queue
  Text published;    // those in the XDMF file; after series_open, only the queue uses it
  int64_t last_step; // of the newest frame, or -1
} Series;

// The frames lie in OUTPUT/SUBFOLDER/NAME or, if the name is NULL, in OUTPUT/SUBFOLDER.
Series series_create(const Flow *flow, JobQueue *queue, const char *output, const char *subfolder,
                     const char *name);

// A frame, as the index has it. In a steady run its time is the step.
typedef struct {
  Path file;
  double time;
} SeriesFrame;

// Appends the entry of a stored frame. Returns false if the frame no longer belongs to the series.
typedef bool FrameDescriber(const void *self, Text *index, SeriesFrame frame, H5File *h5);

// Keeps the folder's frames up to `last_step`, and the frames with which an earlier launch
// completed. It removes all others.
Status series_open(Series *series, int64_t last_step, FrameDescriber *describe, const void *self,
                   Error *error);

// Whether the series has a frame of the present step.
bool series_is_current(const Series *series);

// Between these two, the caller writes the datasets of the present step, and appends its entry to
// the index.
Status series_begin_frame(Series *series, H5File *h5, Error *error);
Status series_end_frame(Series *series, H5File *h5, Error *error);
SeriesFrame series_present_frame(const Series *series);

// Call it once the queue is closed.
void series_release(Series *series);
