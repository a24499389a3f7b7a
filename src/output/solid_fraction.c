#include "output/solid_fraction.h"

#include "case/keys.h"
#include "output/folder.h"
#include "output/store_fields.h"
#include "output/xdmf.h"

static Status write_index(const char *output, const Grid *grid, Error *error) {
  const char *name = output_field_name(OUTPUT_SOLID);
  Text frame = {0};
  xdmf_begin_frame(&frame, grid_box(grid), SOLID_DATA, 0);
  xdmf_add_attribute(&frame, grid_box(grid), SOLID_DATA, name, name, 1, PRECISION_SINGLE);
  xdmf_end_frame(&frame);
  const Status status = xdmf_write(path_of("%s/" SOLID_FILE, output).text, &frame, error);
  text_release(&frame);
  return status;
}

Status solid_fraction_write(const char *output, const Flow *flow, Error *error) {
  if (flow->spec->solids.count == 0) return STATUS_OK;
  const World *world = flow->level.world;
  Store store;
  store_create(&store, world, path_of("%s/" SOLID_DATA, output).text, error);
  store_write_attribute(&store, "/", "time", STORED_DOUBLE, &(double){0}, 1);
  store_write_grid(&store, &flow->spec->grid);
  store_move_field(&store, output_field_name(OUTPUT_SOLID), &flow->level,
                   flow->conditions.solid_share, NO_AXIS);
  TRY(store_close(&store));
  return ON_FIRST_RANK(world, write_index(output, &flow->spec->grid, error), error);
}
