#include "app/profile.h"

#include "kernels/timings.h"

CommStats comm_stats_since(const World *world, CommStats earlier) {
  return (CommStats){.exchanges = world->halo_exchanges - earlier.exchanges,
                     .messages = world->halo_messages - earlier.messages,
                     .bytes = world->halo_bytes - earlier.bytes,
                     .reductions = world_reductions(world) - earlier.reductions};
}

void profile_print(Run *run, CommStats comm_stats) {
  const double steps = (double)(run->simulation.flow.solution.step - run->first_step);
  int64_t most[] = {comm_stats.messages, comm_stats.bytes};
  world_max(run->world, most, COUNT_OF(most));
  Text table = {0};
  timings_describe(&run->simulation.device, &table);
  if (steps > 0 && run->world->ranks > 1)
    text_append(&table,
                "Each step had %.1f reductions and %.1f exchanges, in which the busiest rank sent "
                "%.1f messages and %.0f bytes%s.\n",
                (double)comm_stats.reductions / steps, (double)comm_stats.exchanges / steps,
                (double)most[0] / steps, (double)most[1] / steps,
                run->simulation.device.kind != DEVICE_GPU ? ""
                : run->world->is_gpu_aware                ? ", from GPU to GPU"
                                                          : ", through the host");
  display_text(run->display, text_string(&table));
  text_release(&table);
}
