#include "app/restart_read.h"

#include <inttypes.h>

#include "case/case_diff.h"
#include "checkpoint/checkpoint_read.h"
#include "checkpoint/map_fields.h"
#include "checkpoint/uncovered_cells.h"
#include "flow/setup.h"

// A checkpoint from the middle of a launch may leave its oldest rows to the history.csv beside it.
static Status restore_history(const Restart *restart, History *history, Error *error) {
  if (history->rows_left_out == 0) return STATUS_OK;
  const Path path =
      path_of("%s/" HISTORY_FILE, path_folder(path_folder(restart->path.text).text).text);
  Text table = {0};
  Status status = ON_FIRST_RANK(
      restart->world,
      path_may_exist(path.text) ? file_read(path.text, INT64_MAX - 1, &table, error) : STATUS_OK,
      error);
  if (status == STATUS_OK) status = world_broadcast_text(restart->world, &table, error);
  if (status == STATUS_OK)
    status =
        world_agree(restart->world, history_restore(history, text_string(&table), error), error);
  text_release(&table);
  if (status != STATUS_OK || history->rows_left_out == 0) return status;
  Error warning;
  error_describe(&warning,
                 "%s is missing or was changed, so the history lacks its first %" PRId64 " rows",
                 path.text, history->rows_left_out);
  display_warnings(restart->display, warning.message);
  history->rows_left_out = 0;
  return STATUS_OK;
}

static Status read_checkpoint(Restart *restart, Flow *flow, History *history, const State *state,
                              Error *error) {
  if (restart->kind == RESTART_OTHER_GRID)
    return restart_refuse_seed(
        restart,
        map_fields_from_checkpoint(restart->path.text, &restart->header, flow, state, error),
        error);
  for (;;) {
    const Status status = checkpoint_read_state(
        restart->path.text, flow, restart->is_same_problem ? history : NULL, state, error);
    if (status != STATUS_DAMAGED) return status;
    TRY(flow_agree(flow, STATUS_OK, error)); // The fault may be the device's, and not the file's.
    TRY(restart_fall_back(restart, flow->config, error));
  }
}

static Status read_with_other_solids(Restart *restart, Flow *flow, History *history,
                                     const State *state, Error *error) {
  UncoveredCells uncovered;
  Status status = uncovered_cells_prepare(&uncovered, &restart->header, flow, error);
  if (status == STATUS_OK) status = read_checkpoint(restart, flow, history, state, error);
  if (status == STATUS_OK)
    status = restart_refuse_seed(
        restart,
        uncovered_cells_fill(&uncovered, restart->path.text, &restart->header, flow, error), error);
  arena_release(&uncovered.arena);
  return status;
}

// Says whether the flow can take the checkpoint's cells as they are.
static bool has_same_solids(const Restart *restart, const Case *config) {
  if (restart->kind == RESTART_OTHER_GRID) return false;
  Text differences = {0};
  case_diff_compare(restart->header.problem, text_string(&config->problem), "solid.", &differences);
  int64_t differs = differences.length > 0 || differences.out_of_memory;
  text_release(&differences);
  world_max(restart->world, &differs, 1);
  return !differs;
}

Status restart_read(Restart *restart, Flow *flow, History *history, const State *state,
                    Error *error) {
  if (restart->kind == RESTART_NONE) return STATUS_OK;
  TRY(has_same_solids(restart, flow->config)
          ? read_checkpoint(restart, flow, history, state, error)
          : read_with_other_solids(restart, flow, history, state, error));
  // Reading shifts all cells to the new pressure offset, but a region without an outlet has no
  // offset.
  if (restart->header.pressure_offset != flow->config->pressure_offset &&
      flow->config->solids.count > 0)
    flow_bc_remove_mean_pressure(&flow->bc, flow->solution.variables[PRESSURE], NULL);
  flow_after_restart(flow);
  return restore_history(restart, history, error);
}
