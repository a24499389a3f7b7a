// A list of some of a level's points, with a value for each that can be put into fields. A zeroed
// one is empty and ready. Nothing here is collective.
#pragma once

#include "base/list.h"
#include "grid/level.h"

typedef struct {
  LIST_OF(int64_t) listed; // until it is finished
  int64_t count;
  double *values;          // on the host
  const int64_t *elements; // these two are on the device
  Field uploaded;
} PointList;

// Returns the point's place in the list.
int64_t point_list_append(PointList *points, const Level *level, const int64_t at[AXES]);

// Call once, after the last point. The values start as zeros; without them they stay so.
Status point_list_finish(PointList *points, const Level *level, bool has_values, Arena *arena,
                         Error *error);

void point_list_upload(const PointList *points, const Level *level);

// Puts the uploaded values, times `scale`, into a field of any precision, or adds them to it.
void point_list_set(const PointList *points, const Level *level, Field to, double scale);
void point_list_add_to(const PointList *points, const Level *level, Field to, double scale);

void point_list_release(PointList *points);
