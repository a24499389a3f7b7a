#include "run/origin.h"

#include <inttypes.h>

#include "case/problem.h"
#include "output/freed_cells.h"
#include "output/regrid.h"
#include "output/summary.h"
#include "run/stops.h"

#define INITIAL_FROM "initial.from"

#define WAYS_OUT                                                                                   \
  "Use --fresh to remove those results and start again, --output DIR to keep them, or --output "   \
  "DIR --restart %s to go on from them with this case."

// Nodes that differ by less than this share of the axis are the same ones, rounded otherwise.
static const double SAME_NODE = 1e-12;

static Status refuse_removing(const char *path, const Origin *origin, const Case *spec,
                              Error *error) {
  bool is_input = origin->kind != ORIGIN_INITIAL && paths_are_same_file(path, origin->path.text);
  FOR_EACH_NAME(input, &spec->inputs) is_input |= paths_are_same_file(path, input);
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
static Status refuse_losing_results(const char *output, const Case *spec, Error *error) {
  Predecessor before;
  TRY(summary_read_predecessor(output, spec, &before, error));
  if (before.was_killed_early && before.is_same_problem) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "%s holds results%s, but no checkpoint to go on from. Use --fresh to remove them and "
              "start again, or --output DIR to keep them; --restart PATH seeds a new folder "
              "from a checkpoint.",
              output, before.was_killed_early ? " of a different problem" : "");
}

static Status check_folder_may_be_cleared(Origin *origin, const Case *spec, Error *error) {
  const char *output = origin->options->output.text;
  Text paths = {0};
  Status status = folder_list_own_files(output, &paths, error);
  origin->removes_results = !only_temporaries(&paths);
  if (status == STATUS_OK && !origin->options->fresh && origin->removes_results)
    status = refuse_losing_results(output, spec, error);
  FOR_EACH_NAME(path, &paths) {
    if (status == STATUS_OK) status = refuse_removing(path, origin, spec, error);
    if (status == STATUS_OK) status = folder_check_writable(path_folder(path).text, error);
  }
  text_release(&paths);
  return status;
}

static void warn_of_damage(const Origin *origin, const Error *cause) {
  Error warning;
  error_describe(&warning, "a checkpoint is damaged: %s", cause->message);
  display_warnings(origin->display, warning.message);
}

// Moves on to the newest remaining checkpoint whose header is sound. One that may not be read is
// not damaged, and must not be passed over.
static Status take_next_checkpoint(Origin *origin, Error *error) {
  while (origin->older.count > 0) {
    const int64_t step = origin->older.steps[--origin->older.count];
    origin->path = folder_step_file(origin->folder.text, step, ".h5");
    TRY(ON_FIRST_RANK(origin->world, file_check_readable(origin->path.text, error), error));
    const Status status = checkpoint_read_header(&origin->header, origin->world, origin->path.text,
                                                 &origin->arena, error);
    if (status != STATUS_SYSTEM) return status;
    warn_of_damage(origin, error);
  }
  return FAIL(error, STATUS_BAD_INPUT, "no checkpoint in %s is whole, so the run cannot go on%s",
              origin->folder.text,
              origin->kind != ORIGIN_OWN_CHECKPOINT
                  ? ""
                  : ". Use --fresh to remove its results and start again, or --output DIR");
}

static Status list_checkpoints(Origin *origin, const char *folder, Error *error) {
  origin->folder = path_of("%s", folder);
  return folder_list_steps(&origin->older, origin->world, folder, &origin->arena, error);
}

static Status refuse_seed(const Origin *origin, Status status, Error *error) {
  if (status != STATUS_SYSTEM) return status;
  return FAIL(error, STATUS_BAD_INPUT, "%s needs a whole checkpoint, but %s", origin->asker,
              error->message);
}

// The path is a checkpoint, an output folder, or its folder of checkpoints.
static Status find_seed(Origin *origin, OriginKind kind, const char *path, Error *error) {
  origin->kind = kind;
  origin->asker = kind == ORIGIN_SEED ? "--restart" : "[initial] from";
  bool found[] = {path_exists(path), path_is_folder(path)};
  world_broadcast(origin->world, found, sizeof found);
  if (!found[0])
    return FAIL(error, STATUS_BAD_INPUT, "%s %s: there is no such file", origin->asker, path);
  if (!found[1]) {
    origin->path = path_of("%s", path);
    origin->folder.text[0] = '\0';
    TRY(ON_FIRST_RANK(origin->world, file_check_readable(path, error), error));
    return refuse_seed(
        origin, checkpoint_read_header(&origin->header, origin->world, path, &origin->arena, error),
        error);
  }
  TRY(list_checkpoints(origin, path_of("%s/" CHECKPOINT_FOLDER, path).text, error));
  if (origin->older.count == 0) TRY(list_checkpoints(origin, path, error));
  if (origin->older.count == 0)
    return FAIL(error, STATUS_BAD_INPUT, "%s %s: the folder holds no checkpoint", origin->asker,
                path);
  return take_next_checkpoint(origin, error);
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
static void list_differences(const Origin *origin, const Case *spec, Text *differences) {
  const char *former = text_string(&spec->former_defaults);
  Text before = {0}, now = {0};
  text_append(&before, "%s%s", origin->header.problem, former);
  text_append(&now, "%s%s", text_string(&spec->problem),
              origin->kind == ORIGIN_OWN_CHECKPOINT ? former : "");
  problems_compare_until(text_string(&before), text_string(&now), origin->header.time, differences);
  differences->out_of_memory |= before.out_of_memory || now.out_of_memory;
  text_release(&before);
  text_release(&now);
}

static Status compare_with_case(Origin *origin, const Case *spec, Error *error) {
  const char *output = origin->options->output.text, *problem = text_string(&spec->problem);
  Text differences = {0}, in_grid = {0};
  list_differences(origin, spec, &differences);
  problems_compare(origin->header.problem, problem, "grid.", &in_grid);
  origin->is_same_problem = differences.length == 0;
  Status status = text_check(&differences, error);
  if (origin->kind == ORIGIN_OWN_CHECKPOINT && !origin->is_same_problem)
    status = FAIL(error, STATUS_BAD_INPUT,
                  "%s holds the results of a different problem:\n%.4000s" WAYS_OUT, output,
                  text_string(&differences), output);
  else if (!is_same_grid(&origin->header.grid, &spec->grid))
    status =
        FAIL(error, STATUS_BAD_INPUT, "a restart needs the same grid as %s", origin->path.text);
  if (status == STATUS_BAD_INPUT && origin->kind == ORIGIN_SEED && in_grid.length > 0)
    error_describe(error, "%s:\n%.*s", error->message, (int)in_grid.length - 1, in_grid.bytes);
  text_release(&differences);
  text_release(&in_grid);
  return world_agree(origin->world, status, error);
}

static void name_source(Case *spec, uint64_t contents) {
  text_append(&spec->problem, INITIAL_FROM " = a checkpoint with the checksum %016" PRIx64 "\n",
              contents);
}

// For a run that has a checkpoint to go on from. Its first state's source may be gone by now.
static void recall_source(const Origin *origin, Case *spec) {
  Origin source = {.world = origin->world, .display = &(Display){0}};
  const Span stored = problem_value(origin->header.problem, INITIAL_FROM);
  if (find_seed(&source, ORIGIN_OTHER_GRID, spec->initial.from, &(Error){0}) == STATUS_OK)
    name_source(spec, source.header.contents);
  else
    text_append(&spec->problem, INITIAL_FROM " = %.*s\n",
                QUOTED_WHOLE(stored.length ? stored : span_of("given")));
  arena_release(&source.arena);
}

// The same command continues a run that --restart began, so the option alone is no mistake.
static void warn_of_unused_seed(const Origin *origin) {
  const Options *options = origin->options;
  Origin seed = {.world = origin->world, .display = &(Display){0}};
  Error warning;
  const bool is_found = find_seed(&seed, ORIGIN_SEED, options->restart, &warning) == STATUS_OK;
  const uint64_t contents = seed.header.contents;
  arena_release(&seed.arena);
  if (is_found && (contents == origin->header.seed || contents == origin->header.contents)) return;
  if (is_found)
    error_describe(&warning, "the run has no record of beginning from %s", seed.path.text);
  error_describe(&warning,
                 "--restart is ignored, since %s has a checkpoint of its own to go on from; %s. To "
                 "use a seed, add --fresh or --output DIR",
                 options->output.text, warning.message);
  display_warnings(origin->display, warning.message);
}

static Status choose_checkpoint(Origin *origin, const char *initial_from, Error *error) {
  const Options *options = origin->options;
  if (!options->fresh)
    TRY(list_checkpoints(origin, path_of("%s/" CHECKPOINT_FOLDER, options->output.text).text,
                         error));
  if (origin->older.count > 0) {
    origin->kind = ORIGIN_OWN_CHECKPOINT;
    return take_next_checkpoint(origin, error);
  }
  if (options->restart) return find_seed(origin, ORIGIN_SEED, options->restart, error);
  return initial_from ? find_seed(origin, ORIGIN_OTHER_GRID, initial_from, error) : STATUS_OK;
}

// What is wrong with a checkpoint is left for origin_find to say.
Status origin_read_case(Case *spec, const Options *options, const World *world, Error *error) {
  Origin origin = {.options = options, .world = world, .display = &(Display){0}};
  const bool is_stored =
      choose_checkpoint(&origin, NULL, error) == STATUS_OK && origin.kind != ORIGIN_INITIAL;
  StoredCase stored = {0};
  Status status = STATUS_OK;
  if (is_stored)
    status = world_agree(
        world, stored_case_read(&stored, origin.header.resolved, origin.header.problem, error),
        error);
  stored.is_continued = origin.kind == ORIGIN_OWN_CHECKPOINT;
  if (status == STATUS_OK)
    status = case_load(spec, world, options->case_path, options->settings, options->setting_count,
                       is_stored ? &stored : NULL, error);
  stored_case_release(&stored);
  arena_release(&origin.arena);
  return status;
}

static void tell_of_former_defaults(const Origin *origin, const Case *spec) {
  for (Span rest = span_of(text_string(&spec->former_defaults)); rest.length > 0;) {
    const Span line = span_take_line(&rest);
    display_line(origin->display, "kept", "%.*s, as when this run began", QUOTED_WHOLE(line));
  }
}

static Status take_on_checkpoint(Origin *origin, Case *spec, Error *error) {
  if (spec->initial.from) recall_source(origin, spec);
  TRY(compare_with_case(origin, spec, error));
  for (int axis = 0; axis < AXES; axis++)
    memcpy(spec->grid.axis[axis].nodes, origin->header.grid.axis[axis].nodes,
           (size_t)(spec->grid.axis[axis].cells + 1) * sizeof(double));
  return STATUS_OK;
}

Status origin_find(Origin *origin, const Options *options, const World *world, Display *display,
                   Case *spec, Error *error) {
  *origin = (Origin){.options = options, .world = world, .display = display};
  TRY(choose_checkpoint(origin, spec->initial.from, error));
  if (origin->kind == ORIGIN_OTHER_GRID) name_source(spec, origin->header.contents);
  if (origin->kind == ORIGIN_OWN_CHECKPOINT || origin->kind == ORIGIN_SEED)
    TRY(take_on_checkpoint(origin, spec, error));
  if (origin->kind != ORIGIN_OWN_CHECKPOINT)
    return ON_FIRST_RANK(world, check_folder_may_be_cleared(origin, spec, error), error);
  tell_of_former_defaults(origin, spec);
  if (options->restart) warn_of_unused_seed(origin);
  return STATUS_OK;
}

uint64_t origin_seed(const Origin *origin) {
  if (origin->kind == ORIGIN_SEED) return origin->header.contents;
  return origin->kind == ORIGIN_OWN_CHECKPOINT ? origin->header.seed : 0;
}

// A checkpoint from the middle of a launch may leave its oldest rows to the history.csv beside it.
static Status restore_history(const Origin *origin, History *history, Error *error) {
  if (history->rows_left_out == 0) return STATUS_OK;
  const Path path =
      path_of("%s/" HISTORY_FILE, path_folder(path_folder(origin->path.text).text).text);
  Text table = {0};
  Status status = ON_FIRST_RANK(
      origin->world,
      path_exists(path.text) ? file_read(path.text, INT64_MAX - 1, &table, error) : STATUS_OK,
      error);
  if (status == STATUS_OK) status = world_broadcast_text(origin->world, &table, error);
  if (status == STATUS_OK)
    status =
        world_agree(origin->world, history_restore(history, text_string(&table), error), error);
  text_release(&table);
  if (status != STATUS_OK || history->rows_left_out == 0) return status;
  Error warning;
  error_describe(&warning,
                 "%s is missing or was changed, so the history lacks its first %" PRId64 " rows",
                 path.text, history->rows_left_out);
  display_warnings(origin->display, warning.message);
  history->rows_left_out = 0;
  return STATUS_OK;
}

static Status read_checkpoint(Origin *origin, Flow *flow, History *history, Error *error) {
  if (origin->kind == ORIGIN_OTHER_GRID)
    return refuse_seed(origin, regrid_checkpoint(origin->path.text, &origin->header, flow, error),
                       error);
  while (checkpoint_read_state(origin->path.text, flow, origin->is_same_problem ? history : NULL,
                               error) != STATUS_OK) {
    TRY(flow_agree(flow, STATUS_OK, error)); // The fault may be the device's, and not the file's.
    if (!origin->folder.text[0]) return refuse_seed(origin, STATUS_SYSTEM, error);
    warn_of_damage(origin, error);
    TRY(take_next_checkpoint(origin, error));
    TRY(compare_with_case(origin, flow->spec, error));
  }
  return STATUS_OK;
}

static Status read_other_cells(Origin *origin, Flow *flow, History *history, Error *error) {
  FreedCells freed;
  Status status = freed_cells_prepare(&freed, &origin->header, flow, error);
  if (status == STATUS_OK) status = read_checkpoint(origin, flow, history, error);
  if (status == STATUS_OK)
    status = refuse_seed(
        origin, freed_cells_fill(&freed, origin->path.text, &origin->header, flow, error), error);
  arena_release(&freed.arena);
  return status;
}

// Whether the flow can take the checkpoint's cells as they are.
static bool has_same_cells(const Origin *origin, const Case *spec) {
  if (origin->kind == ORIGIN_OTHER_GRID) return false;
  Text differences = {0};
  problems_compare(origin->header.problem, text_string(&spec->problem), "solid.", &differences);
  int64_t differs = differences.length > 0 || differences.out_of_memory;
  text_release(&differences);
  world_max(origin->world, &differs, 1);
  return !differs;
}

Status origin_load(Origin *origin, Flow *flow, History *history, Error *error) {
  if (origin->kind == ORIGIN_INITIAL) return STATUS_OK;
  TRY(has_same_cells(origin, flow->spec) ? read_checkpoint(origin, flow, history, error)
                                         : read_other_cells(origin, flow, history, error));
  flow_adopt(flow);
  return restore_history(origin, history, error);
}

// Someone who interrupts --fresh may have remembered what is in the folder.
static Status refuse_if_called_off(const Origin *origin, Error *error) {
  int64_t votes[] = {origin->options->fresh && origin->removes_results, stops_have_termination()};
  world_max(origin->world, votes, COUNT_OF(votes));
  if (!votes[0] || !votes[1]) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "a signal came before the run began, so %s still has its earlier results",
              origin->options->output.text);
}

Status origin_clear_folder(const Origin *origin, Error *error) {
  if (origin->kind == ORIGIN_OWN_CHECKPOINT) return STATUS_OK;
  TRY(refuse_if_called_off(origin, error));
  return ON_FIRST_RANK(origin->world, folder_remove_own_files(origin->options->output.text, error),
                       error);
}
