#include "grid/scatter.h"

int64_t scatter_add(Scatter *scatter, const Level *level, const int64_t at[AXES]) {
  LIST_ADD(&scatter->listed, layout_index(&level->layout, at));
  return scatter->count++;
}

Status scatter_finish(Scatter *scatter, const Level *level, bool has_values, Arena *arena,
                      Error *error) {
  TRY(LIST_CHECK(&scatter->listed, error));
  scatter->elements =
      device_clone(level->device, scatter->listed.items, scatter->count * (int64_t)sizeof(int64_t));
  scatter_release(scatter);
  if (!has_values) return STATUS_OK;
  TRY_TAKE(arena, scatter->values, scatter->count, error);
  scatter->uploaded =
      device_table(level->device, scatter->values, scatter->count, PRECISION_DOUBLE);
  return STATUS_OK;
}

void scatter_upload(const Scatter *scatter, const Level *level) {
  device_upload(level->device, scatter->uploaded.data, scatter->values,
                scatter->count * (int64_t)sizeof(double));
}

static void launch(const Scatter *scatter, const Level *level, Field to, double scale,
                   int variant) {
  launch_set_listed(level->device, sweep_over_list(scatter->count, to.precision, variant),
                    &(SetListed){to, scatter->elements, scatter->uploaded.data, scale});
}

void scatter_set(const Scatter *scatter, const Level *level, Field to, double scale) {
  launch(scatter, level, to, scale, scatter->values ? SET_VALUES : SET_ZEROS);
}

void scatter_add_to(const Scatter *scatter, const Level *level, Field to, double scale) {
  launch(scatter, level, to, scale, SET_SUMS);
}

void scatter_release(Scatter *scatter) {
  free(scatter->listed.items);
  scatter->listed.items = NULL;
}
