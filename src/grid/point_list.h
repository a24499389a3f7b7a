// A sparse field: a list of a level's points with a value for each, which can be scattered into a
// field. A zeroed PointList is empty and valid. Nothing here is collective.
#pragma once

#include "base/list.h"
#include "grid/level.h"

typedef struct {
  LIST_OF(int64_t) listed; // the points' indices in a field, until point_list_finish
  int64_t count;
  double *values;          // on the host
  const int64_t *elements; // the indices, on the device
  Field uploaded;          // the values, on the device
} PointList;

// Returns the point's position in the list.
int64_t point_list_append(PointList *points, const Level *level, const int64_t at[AXES]);

// Call it once, after the last point. The values start as zeros. Without `has_values` they take no
// memory, and are always zero.
Status point_list_finish(PointList *points, const Level *level, bool has_values, Arena *arena,
                         Error *error);

// Copies `values` to the device.
void point_list_upload(const PointList *points, const Level *level);

// These store the uploaded values, times `scale`, in a field of any precision, or add them to it.
void point_list_set(const PointList *points, const Level *level, Field to, double scale);
void point_list_add_to(const PointList *points, const Level *level, Field to, double scale);

void point_list_release(PointList *points);
