#include "app/restart.h"

#include <inttypes.h>

#include "app/stop_request.h"
#include "case/case_diff.h"
#include "checkpoint/map_fields.h"
#include "checkpoint/uncovered_cells.h"
#include "flow/setup.h"
#include "output/summary.h"

#define INITIAL_FROM "initial.from"

#define WAYS_OUT                                                                                   \
  "Use --fresh to remove those results and start again, --output DIR to keep them, or --output "   \
  "DIR --restart %s to go on from them with this case."

// Nodes that differ by less than this share of the axis are the same ones, rounded otherwise.
static const double SAME_NODE = 1e-12;

static Status refuse_removing(const char *path, const Restart *start, const Case *config,
                              Error *error) {
  bool is_input = start->kind != RESTART_NONE && paths_are_same_file(path, start->path.text);
  FOR_EACH_NAME(input, &config->inputs) is_input |= paths_are_same_file(path, input);
  if (!is_input) return STATUS_OK;
  return FAIL(
      error, STATUS_BAD_INPUT,
      "starting again would remove %s, which is this run's own input. Copy it elsewhere, or "
      "choose another folder with --output",
      path);
}

static bool only_temporaries(const Text *paths) {
  FOR_EACH_NAME(path, paths) {
    if (!strstr(path_file_name(path), TEMPORARY_SUFFIX)) return false;
  }
  return true;
}

// A run that was killed before its first checkpoint has left nothing that it will not write again.
static Status refuse_losing_results(const char *output, const Case *config, Error *error) {
  PreviousRun before;
  TRY(summary_read_previous_run(output, config, &before, error));
  if (before.was_killed_early && before.is_same_problem) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "%s holds results%s, but no checkpoint to go on from. Use --fresh to remove them and "
              "start again, or --output DIR to keep them; --restart PATH seeds a new folder "
              "from a checkpoint.",
              output, before.was_killed_early ? " of a different problem" : "");
}

static Status check_folder_may_be_cleared(Restart *start, const Case *config, Error *error) {
  const char *output = start->options->output.text;
  Text paths = {0};
  Status status = folder_list_own_files(output, &paths, error);
  start->removes_results = !only_temporaries(&paths);
  if (status == STATUS_OK && !start->options->fresh && start->removes_results)
    status = refuse_losing_results(output, config, error);
  FOR_EACH_NAME(path, &paths) {
    if (status == STATUS_OK) status = refuse_removing(path, start, config, error);
    if (status == STATUS_OK) status = folder_check_writable(path_folder(path).text, error);
  }
  text_release(&paths);
  return status;
}

static void warn_of_damage(const Restart *start, const Error *cause) {
  Error warning;
  error_describe(&warning, "a checkpoint is damaged: %s", cause->message);
  display_warnings(start->display, warning.message);
}

// Moves on to the newest remaining checkpoint whose header is sound. One that may not be read is
// not damaged, and must not be passed over.
static Status take_next_checkpoint(Restart *start, Error *error) {
  while (start->older.count > 0) {
    const int64_t step = start->older.steps[--start->older.count];
    start->path = folder_step_file(start->folder.text, step, ".h5");
    TRY(ON_FIRST_RANK(start->world, file_check_readable(start->path.text, error), error));
    const Status status = checkpoint_read_header(&start->header, start->world, start->path.text,
                                                 &start->arena, error);
    if (status != STATUS_SYSTEM) return status;
    warn_of_damage(start, error);
  }
  return FAIL(error, STATUS_BAD_INPUT, "no checkpoint in %s is whole, so the run cannot go on%s",
              start->folder.text,
              start->kind != RESTART_OWN_CHECKPOINT
                  ? ""
                  : ". Use --fresh to remove its results and start again, or --output DIR");
}

static Status list_checkpoints(Restart *start, const char *folder, Error *error) {
  start->folder = path_of("%s", folder);
  return folder_list_steps(&start->older, start->world, folder, &start->arena, error);
}

static Status refuse_seed(const Restart *start, Status status, Error *error) {
  if (status != STATUS_SYSTEM) return status;
  return FAIL(error, STATUS_BAD_INPUT, "%s needs a whole checkpoint, but %s", start->asker,
              error->message);
}

// The path is a checkpoint, an output folder, or its folder of checkpoints.
static Status find_seed(Restart *start, RestartKind kind, const char *path, Error *error) {
  start->kind = kind;
  start->asker = kind == RESTART_OTHER_RUN ? "--restart" : "[initial] from";
  bool found[] = {path_exists(path), path_is_folder(path)};
  world_broadcast(start->world, found, sizeof found);
  if (!found[0])
    return FAIL(error, STATUS_BAD_INPUT, "%s %s: there is no such file", start->asker, path);
  if (!found[1]) {
    start->path = path_of("%s", path);
    start->folder.text[0] = '\0';
    TRY(ON_FIRST_RANK(start->world, file_check_readable(path, error), error));
    return refuse_seed(
        start, checkpoint_read_header(&start->header, start->world, path, &start->arena, error),
        error);
  }
  TRY(list_checkpoints(start, path_of("%s/" CHECKPOINT_FOLDER, path).text, error));
  if (start->older.count == 0) TRY(list_checkpoints(start, path, error));
  if (start->older.count == 0)
    return FAIL(error, STATUS_BAD_INPUT, "%s %s: the folder holds no checkpoint", start->asker,
                path);
  return take_next_checkpoint(start, error);
}

static bool is_same_grid(const Grid *stored, const Grid *grid) {
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *one = &stored->axis[axis], *other = &grid->axis[axis];
    if (one->cells != other->cells || one->periodic != other->periodic) return false;
    const double scale = axis_length(other) + fabs(other->nodes[0]);
    for (int64_t node = 0; node <= one->cells; node++)
      if (!(fabs(one->nodes[node] - other->nodes[node]) <= SAME_NODE * scale)) return false;
  }
  return true;
}

// A problem leaves out the defaults, so those that have changed are put back in.
static void list_differences(const Restart *start, const Case *config, Text *differences) {
  const char *former = text_string(&config->former_defaults);
  Text before = {0}, now = {0};
  text_append(&before, "%s%s", start->header.problem, former);
  text_append(&now, "%s%s", text_string(&config->problem),
              start->kind == RESTART_OWN_CHECKPOINT ? former : "");
  case_diff_compare_until(text_string(&before), text_string(&now), start->header.time, differences);
  differences->out_of_memory |= before.out_of_memory || now.out_of_memory;
  text_release(&before);
  text_release(&now);
}

static Status compare_with_case(Restart *start, const Case *config, Error *error) {
  const char *output = start->options->output.text, *problem = text_string(&config->problem);
  Text differences = {0}, in_grid = {0};
  list_differences(start, config, &differences);
  case_diff_compare(start->header.problem, problem, "grid.", &in_grid);
  start->is_same_problem = differences.length == 0;
  Status status = text_check(&differences, error);
  if (start->kind == RESTART_OWN_CHECKPOINT && !start->is_same_problem)
    status = FAIL(error, STATUS_BAD_INPUT,
                  "%s holds the results of a different problem:\n%.4000s" WAYS_OUT, output,
                  text_string(&differences), output);
  else if (!is_same_grid(&start->header.grid, &config->grid))
    status = FAIL(error, STATUS_BAD_INPUT, "a restart needs the same grid as %s", start->path.text);
  if (status == STATUS_BAD_INPUT && start->kind == RESTART_OTHER_RUN && in_grid.length > 0)
    error_describe(error, "%s:\n%.*s", error->message, (int)in_grid.length - 1, in_grid.bytes);
  text_release(&differences);
  text_release(&in_grid);
  return world_agree(start->world, status, error);
}

static void name_source(Case *config, uint64_t contents) {
  text_append(&config->problem, INITIAL_FROM " = a checkpoint with the checksum %016" PRIx64 "\n",
              contents);
}

// For a run that has a checkpoint to go on from. Its first state's source may be gone by now.
static void recall_source(const Restart *start, Case *config) {
  Restart source = {.world = start->world, .display = &(Display){0}};
  const Span stored = case_diff_value(start->header.problem, INITIAL_FROM);
  if (find_seed(&source, RESTART_OTHER_GRID, config->initial.from, &(Error){0}) == STATUS_OK)
    name_source(config, source.header.contents);
  else
    text_append(&config->problem, INITIAL_FROM " = %.*s\n",
                QUOTED_WHOLE(stored.length ? stored : span_of("given")));
  arena_release(&source.arena);
}

// The same command continues a run that --restart began, so the option alone is no mistake.
static void warn_of_unused_seed(const Restart *start) {
  const Options *options = start->options;
  Restart seed = {.world = start->world, .display = &(Display){0}};
  Error warning;
  const bool is_found =
      find_seed(&seed, RESTART_OTHER_RUN, options->restart, &warning) == STATUS_OK;
  const uint64_t contents = seed.header.contents;
  arena_release(&seed.arena);
  if (is_found && (contents == start->header.seed || contents == start->header.contents)) return;
  if (is_found)
    error_describe(&warning, "the run has no record of beginning from %s", seed.path.text);
  error_describe(&warning,
                 "--restart is ignored, since %s has a checkpoint of its own to go on from; %s. To "
                 "use a seed, add --fresh or --output DIR",
                 options->output.text, warning.message);
  display_warnings(start->display, warning.message);
}

static Status choose_checkpoint(Restart *start, const char *initial_from, Error *error) {
  const Options *options = start->options;
  if (!options->fresh)
    TRY(list_checkpoints(start, path_of("%s/" CHECKPOINT_FOLDER, options->output.text).text,
                         error));
  if (start->older.count > 0) {
    start->kind = RESTART_OWN_CHECKPOINT;
    return take_next_checkpoint(start, error);
  }
  if (options->restart) return find_seed(start, RESTART_OTHER_RUN, options->restart, error);
  return initial_from ? find_seed(start, RESTART_OTHER_GRID, initial_from, error) : STATUS_OK;
}

// What is wrong with a checkpoint is left for restart_find to say.
Status restart_load_case(Simulation *simulation, const Options *options, World *world,
                         Error *error) {
  Restart start = {.options = options, .world = world, .display = &(Display){0}};
  const bool is_stored =
      choose_checkpoint(&start, NULL, error) == STATUS_OK && start.kind != RESTART_NONE;
  StoredCase stored = {0};
  Status status = STATUS_OK;
  if (is_stored)
    status = world_agree(
        world, stored_case_read(&stored, start.header.resolved, start.header.problem, error),
        error);
  stored.is_continued = start.kind == RESTART_OWN_CHECKPOINT;
  const CaseSource source = {.path = options->case_path,
                             .settings = options->settings,
                             .setting_count = options->setting_count,
                             .stored = is_stored ? &stored : NULL};
  if (status == STATUS_OK)
    status = simulation_load(simulation, world, &source, options->split, error);
  stored_case_release(&stored);
  arena_release(&start.arena);
  return status;
}

static void tell_of_former_defaults(const Restart *start, const Case *config) {
  for (Span rest = span_of(text_string(&config->former_defaults)); rest.length > 0;) {
    const Span line = span_take_line(&rest);
    display_line(start->display, "kept", "%.*s, as when this run began", QUOTED_WHOLE(line));
  }
}

static Status take_on_checkpoint(Restart *start, Case *config, Error *error) {
  if (config->initial.from) recall_source(start, config);
  TRY(compare_with_case(start, config, error));
  for (int axis = 0; axis < AXES; axis++)
    memcpy(config->grid.axis[axis].nodes, start->header.grid.axis[axis].nodes,
           (size_t)(config->grid.axis[axis].cells + 1) * sizeof(double));
  // The stored integrals of the pressure count from its datum, so a run without one gets none.
  if (start->is_same_problem && start->header.pressure_offset == 0) config->pressure_offset = 0;
  return STATUS_OK;
}

Status restart_find(Restart *start, const Options *options, const World *world, Display *display,
                    Case *config, Error *error) {
  *start = (Restart){.options = options, .world = world, .display = display};
  TRY(choose_checkpoint(start, config->initial.from, error));
  if (start->kind == RESTART_OTHER_GRID) name_source(config, start->header.contents);
  if (start->kind == RESTART_OWN_CHECKPOINT || start->kind == RESTART_OTHER_RUN)
    TRY(take_on_checkpoint(start, config, error));
  if (start->kind != RESTART_OWN_CHECKPOINT)
    return ON_FIRST_RANK(world, check_folder_may_be_cleared(start, config, error), error);
  tell_of_former_defaults(start, config);
  if (options->restart) warn_of_unused_seed(start);
  return STATUS_OK;
}

uint64_t restart_seed(const Restart *start) {
  if (start->kind == RESTART_OTHER_RUN) return start->header.contents;
  return start->kind == RESTART_OWN_CHECKPOINT ? start->header.seed : 0;
}

// A checkpoint from the middle of a launch may leave its oldest rows to the history.csv beside it.
static Status restore_history(const Restart *start, History *history, Error *error) {
  if (history->rows_left_out == 0) return STATUS_OK;
  const Path path =
      path_of("%s/" HISTORY_FILE, path_folder(path_folder(start->path.text).text).text);
  Text table = {0};
  Status status = ON_FIRST_RANK(
      start->world,
      path_exists(path.text) ? file_read(path.text, INT64_MAX - 1, &table, error) : STATUS_OK,
      error);
  if (status == STATUS_OK) status = world_broadcast_text(start->world, &table, error);
  if (status == STATUS_OK)
    status = world_agree(start->world, history_restore(history, text_string(&table), error), error);
  text_release(&table);
  if (status != STATUS_OK || history->rows_left_out == 0) return status;
  Error warning;
  error_describe(&warning,
                 "%s is missing or was changed, so the history lacks its first %" PRId64 " rows",
                 path.text, history->rows_left_out);
  display_warnings(start->display, warning.message);
  history->rows_left_out = 0;
  return STATUS_OK;
}

static Status read_checkpoint(Restart *start, Flow *flow, History *history, const State *state,
                              Error *error) {
  if (start->kind == RESTART_OTHER_GRID)
    return refuse_seed(
        start, map_fields_from_checkpoint(start->path.text, &start->header, flow, state, error),
        error);
  while (checkpoint_read_state(start->path.text, flow, start->is_same_problem ? history : NULL,
                               state, error) != STATUS_OK) {
    TRY(flow_agree(flow, STATUS_OK, error)); // The fault may be the device's, and not the file's.
    if (!start->folder.text[0]) return refuse_seed(start, STATUS_SYSTEM, error);
    warn_of_damage(start, error);
    TRY(take_next_checkpoint(start, error));
    TRY(compare_with_case(start, flow->config, error));
  }
  return STATUS_OK;
}

static Status read_other_cells(Restart *start, Flow *flow, History *history, const State *state,
                               Error *error) {
  UncoveredCells uncovered;
  Status status = uncovered_cells_prepare(&uncovered, &start->header, flow, error);
  if (status == STATUS_OK) status = read_checkpoint(start, flow, history, state, error);
  if (status == STATUS_OK)
    status = refuse_seed(
        start, uncovered_cells_fill(&uncovered, start->path.text, &start->header, flow, error),
        error);
  arena_release(&uncovered.arena);
  return status;
}

// Whether the flow can take the checkpoint's cells as they are.
static bool has_same_cells(const Restart *start, const Case *config) {
  if (start->kind == RESTART_OTHER_GRID) return false;
  Text differences = {0};
  case_diff_compare(start->header.problem, text_string(&config->problem), "solid.", &differences);
  int64_t differs = differences.length > 0 || differences.out_of_memory;
  text_release(&differences);
  world_max(start->world, &differs, 1);
  return !differs;
}

Status restart_load(Restart *start, Flow *flow, History *history, const State *state,
                    Error *error) {
  if (start->kind == RESTART_NONE) return STATUS_OK;
  TRY(has_same_cells(start, flow->config) ? read_checkpoint(start, flow, history, state, error)
                                          : read_other_cells(start, flow, history, state, error));
  // Reading moves all cells to the new datum, but sealed fluid has none.
  if (start->header.pressure_offset != flow->config->pressure_offset &&
      flow->config->solids.count > 0)
    flow_bc_remove_mean_pressure(&flow->bc, flow->solution.variables[PRESSURE], NULL);
  flow_after_restart(flow);
  return restore_history(start, history, error);
}

// Someone who interrupts --fresh may have remembered what is in the folder.
static Status refuse_if_called_off(const Restart *start, Error *error) {
  int64_t votes[] = {start->options->fresh && start->removes_results,
                     stop_request_have_termination()};
  world_max(start->world, votes, COUNT_OF(votes));
  if (!votes[0] || !votes[1]) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "a signal came before the run began, so %s still has its earlier results",
              start->options->output.text);
}

Status restart_clear_folder(const Restart *start, Error *error) {
  if (start->kind == RESTART_OWN_CHECKPOINT) return STATUS_OK;
  TRY(refuse_if_called_off(start, error));
  return ON_FIRST_RANK(start->world, folder_remove_own_files(start->options->output.text, error),
                       error);
}
