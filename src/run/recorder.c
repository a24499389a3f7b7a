#include "run/recorder.h"

#include "measure/digest.h"
#include "output/folder.h"

Status recorder_create(Recorder *recorder, const char *output, Flow *flow, Error *error) {
  *recorder = (Recorder){.output = output, .flow = flow, .last_row = -1, .last_snapshot = -1};
  history_create(&recorder->history);
  state_add_integers(&flow->state, "last_row", STATE_SOLVER, &recorder->last_row, 1);
  state_add_integers(&flow->state, "last_snapshot", STATE_SOLVER, &recorder->last_snapshot, 1);
  return samples_create(&recorder->samples, flow, error);
}

static Status open_series(Recorder *recorder, Series *series, const char *file, Text *names,
                          int64_t last_step, Error *error) {
  Status status = text_check(names, error);
  if (status == STATUS_OK)
    status = series_open(series, path_of("%s/%s", recorder->output, file).text, text_string(names),
                         last_step, error);
  text_release(names);
  return status;
}

static Status flush_tables(Recorder *recorder, bool durably, Error *error) {
  TRY(series_flush(&recorder->history_file, durably, error));
  return series_flush(&recorder->probes_file, durably, error);
}

// The history comes from the checkpoint, and the probes' earlier rows from their own file.
static Status open_tables(Recorder *recorder, Error *error) {
  const History *history = &recorder->history;
  Text names = {0};
  for (int column = 0; column < history->columns; column++)
    text_append(&names, "%s%s", column ? "," : "", history->names[column]);
  TRY(open_series(recorder, &recorder->history_file, HISTORY_FILE, &names, -1, error));
  for (int64_t row = 0; row < history->rows; row++)
    series_add(&recorder->history_file, history->values + row * history->columns);
  if (recorder->flow->spec->probes.count > 0 ||
      path_exists(path_of("%s/" PROBES_FILE, recorder->output).text)) {
    samples_name_probe_columns(recorder->flow->spec, &names);
    TRY(open_series(recorder, &recorder->probes_file, PROBES_FILE, &names, recorder->last_row,
                    error));
  }
  return flush_tables(recorder, false, error);
}

Status recorder_open(Recorder *recorder, Summary *summary, Error *error) {
  const World *world = recorder->flow->level.world;
  history_drop_after(&recorder->history, recorder->last_row);
  TRY(ON_FIRST_RANK(world, folder_create(recorder->output, error), error));
  TRY(ON_FIRST_RANK(world, folder_remove_leftovers(recorder->output, error), error));
  TRY(recorder_summarise(recorder, summary, error));
  TRY(ON_FIRST_RANK(world, open_tables(recorder, error), error));
  return snapshots_open(&recorder->snapshots, recorder->output, recorder->flow,
                        recorder->last_snapshot, error);
}

static Status write_rows(Recorder *recorder, const SteadyReport *report, Error *error) {
  const Flow *flow = recorder->flow;
  History *history = &recorder->history;
  const FlowTotals totals = measure_totals(flow);
  const double *probes = samples_read_probe_row(&recorder->samples);
  TRY(flow_agree(flow, history_add(history, flow, &totals, report, error), error));
  series_add(&recorder->history_file, history->values + (history->rows - 1) * history->columns);
  series_add(&recorder->probes_file, probes);
  return ON_FIRST_RANK(flow->level.world, flush_tables(recorder, false, error), error);
}

// Moves the cursor if the step is one of every so many. True if there is something to write.
static bool is_wanted(int64_t *cursor, int64_t step, int64_t every, bool is_last) {
  if (step <= *cursor) return false;
  if (every > 0 && step % every == 0) *cursor = step;
  return step == *cursor || is_last;
}

Status recorder_record(Recorder *recorder, const SteadyReport *report, bool is_last, Error *error) {
  const Case *spec = recorder->flow->spec;
  const int64_t step = recorder->flow->step;
  if (is_wanted(&recorder->last_row, step, spec->output.history_every, is_last))
    TRY(write_rows(recorder, report, error));
  if (snapshots_are_wanted(spec) &&
      is_wanted(&recorder->last_snapshot, step, spec->output.every_steps, is_last))
    TRY(snapshots_write(&recorder->snapshots, error));
  return is_last ? samples_write_lines(&recorder->samples, recorder->output, error) : STATUS_OK;
}

// Checkpoints of later steps than the flow's are the damaged ones that were passed over.
static Status prune(const char *folder, const StepList *list, const Flow *flow, Error *error) {
  int64_t sound = 0;
  while (sound < list->count && list->steps[sound] <= flow->step) sound++;
  const int64_t surplus = sound - flow->spec->checkpoint.keep;
  if (surplus > 0) TRY(folder_remove_steps(folder, 0, list->steps[surplus - 1], error));
  return folder_remove_steps(folder, flow->step + 1, INT64_MAX, error);
}

Status recorder_checkpoint(Recorder *recorder, Error *error) {
  const Flow *flow = recorder->flow;
  const World *world = flow->level.world;
  if (flow->spec->checkpoint.keep == 0) return STATUS_OK;
  const Path folder = path_of("%s/" CHECKPOINT_FOLDER, recorder->output);
  TRY(ON_FIRST_RANK(world, flush_tables(recorder, true, error), error));
  TRY(checkpoint_write(folder.text, flow, &recorder->history, recorder->earlier_traffic, error));
  Arena scratch = {0};
  StepList list;
  Status status = folder_list_steps(&list, world, folder.text, &scratch, error);
  if (status == STATUS_OK)
    status = ON_FIRST_RANK(world, prune(folder.text, &list, flow, error), error);
  arena_release(&scratch);
  return status;
}

Status recorder_summarise(Recorder *recorder, Summary *summary, Error *error) {
  const Flow *flow = recorder->flow;
  const World *world = flow->level.world;
  int64_t bytes = flow->level.device->bytes;
  world_sum(world, &bytes, 1);
  summary->bytes_per_cell = (double)bytes / (double)box_cells(grid_box(&flow->spec->grid));
  summary->digest = digest_flow(flow);
  summary->totals = measure_totals(flow);
  summary->probe_values = sampler_read(recorder->samples.probes);
  TRY(flow_agree(flow, STATUS_OK, error));
  return ON_FIRST_RANK(world, summary_write(recorder->output, flow, summary, error), error);
}

void recorder_release(Recorder *recorder) {
  history_release(&recorder->history);
  snapshots_release(&recorder->snapshots);
  series_release(&recorder->history_file);
  series_release(&recorder->probes_file);
}
