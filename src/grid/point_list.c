#include "grid/point_list.h"

#include "kernels/fields/table.h"

int64_t point_list_append(PointList *points, const Level *level, const int64_t at[AXES]) {
  LIST_ADD(&points->listed, layout_index(&level->layout, at));
  return points->count++;
}

Status point_list_finish(PointList *points, const Level *level, bool has_values, Arena *arena,
                         Error *error) {
  TRY(LIST_CHECK(&points->listed, error));
  points->elements =
      device_clone(level->device, points->listed.items, points->count * (int64_t)sizeof(int64_t));
  point_list_release(points);
  if (!has_values) return STATUS_OK;
  TRY_ALLOC(arena, points->values, points->count, error);
  points->uploaded = device_table(level->device, points->values, points->count, PRECISION_DOUBLE);
  return STATUS_OK;
}

void point_list_upload(const PointList *points, const Level *level) {
  device_upload(level->device, points->uploaded.data, points->values,
                points->count * (int64_t)sizeof(double));
}

typedef void ListLaunch(Device *, Sweep, const SetListed *);

static void run_over(const PointList *points, const Level *level, Field to, double scale,
                     ListLaunch *launch) {
  launch(
      level->device, sweep_over_list(points->count, to.precision),
      &(SetListed){
          .to = to, .elements = points->elements, .values = points->uploaded.data, .scale = scale});
}

void point_list_set(const PointList *points, const Level *level, Field to, double scale) {
  run_over(points, level, to, scale, points->values ? launch_set_listed : launch_zero_listed);
}

void point_list_add_to(const PointList *points, const Level *level, Field to, double scale) {
  run_over(points, level, to, scale, launch_add_listed);
}

void point_list_release(PointList *points) {
  free(points->listed.items);
  points->listed.items = NULL;
}
