#include "app/describe.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/version.h"
#include "case/convection.h"
#include "case/keys.h"
#include "output/forces.h"

enum { SOLIDS_SHOWN = 5 };

static const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

static void show(const Run *run, const char *label, Text *text) {
  display_line(run->display, label, "%s", text_string(text));
  text_release(text);
}

static void describe_grid(const Run *run) {
  const GridSettings *box = &run->simulation.config.box;
  Text text = {0};
  text_append(&text, "%" PRId64 " x %" PRId64 " x %" PRId64 " = %" PRId64 " cells in %g x %g x %g",
              box->cells[0], box->cells[1], box->cells[2],
              box_cells(grid_box(&run->simulation.config.grid)), box->size[0], box->size[1],
              box->size[2]);
  for (int axis = 0, count = 0; axis < AXES; axis++)
    if (box->spacing[axis].kind != SPACING_UNIFORM)
      text_append(&text, "%s %c", count++ ? "" : ", stretched in", AXIS_NAMES[axis]);
  for (int axis = 0, count = 0; axis < AXES; axis++)
    if (box->periodic[axis])
      text_append(&text, "%s %c", count++ ? "" : ", periodic in", AXIS_NAMES[axis]);
  show(run, "grid", &text);
}

static bool append_vector(Text *text, const char *lead, Formula *const vector[AXES]) {
  const bool is_zero = formulas_are_zero(vector);
  for (int axis = 0; axis < AXES && !is_zero; axis++) {
    const char *formula = formula_text(vector[axis]);
    text_append(text, "%s%.24s%s%s", axis ? ", " : lead, formula, strlen(formula) > 24 ? "..." : "",
                axis + 1 < AXES ? "" : ")");
  }
  return !is_zero;
}

static void describe_fluid(const Run *run) {
  const FluidSettings *fluid = &run->simulation.config.fluid;
  Text text = {0};
  text_append(&text, "kinematic viscosity %g, density %g", fluid->viscosity, fluid->density);
  if (fluid->turbulence)
    text_append(&text, ", %s eddy viscosity", turbulence_name(fluid->turbulence));
  append_vector(&text, ", acceleration (", fluid->acceleration);
  for (int axis = 0; axis < AXES; axis++)
    if (run->simulation.flow.forcing.holds_mean[axis])
      text_append(&text, ", mean %s held at %g", variable_name(&run->simulation.config, axis),
                  run->simulation.flow.forcing.held_mean[axis]);
  show(run, "fluid", &text);
}

static void describe_scalars(const Run *run) {
  const Case *config = &run->simulation.config;
  for (int n = 0; n < config->scalars.count; n++) {
    const ScalarSettings *scalar = &config->scalars.items[n];
    Text text = {0};
    text_append(&text, "%s: diffusivity %g, %s convection", scalar->name, scalar->diffusivity,
                convection_name(scalar->convection));
    if (scalar->expansion != 0)
      text_append(&text, ", expansion %g about %g", scalar->expansion, scalar->reference);
    if (!formula_is_zero(scalar->source)) text_append(&text, ", with a source");
    show(run, "scalar", &text);
  }
}

// With `boundary` NULL, the faces that have walls which no section names. False if there are none.
static bool append_faces(Text *text, const Case *config, const Boundary *boundary) {
  const size_t before = text->length;
  for (int face = 0; face < AXES * SIDES; face++) {
    const BoxFace *box_face = &config->faces[face / SIDES][face % SIDES];
    for (const Surface *surface = config->surfaces.items;
         surface < config->surfaces.items + config->surfaces.count; surface++)
      if ((boundary ? surface->boundary == boundary : !surface->is_named) &&
          surface->boundary->faces[face] &&
          (box_face->cells || box_face->whole == surface->boundary))
        text_append(text, " %s%s", box_face->cells ? "part of " : "",
                    face_name(face / SIDES, face % SIDES));
  }
  return text->length > before;
}

static void append_kind(Text *text, const Surface *surface) {
  const Boundary *boundary = surface->boundary;
  text_append(text, "%s: ", boundary->name);
  if (boundary_is_free_slip(boundary))
    text_append(text, "slip");
  else if (boundary_is_outlet(boundary))
    text_append(text, "outlet at pressure %.24s", formula_text(boundary->pressure));
  else if (surface->flow_rate)
    text_append(text, "inlet of %.24s", formula_text(surface->flow_rate));
  else if (!append_vector(text, boundary_is_inlet(boundary) ? "inlet at (" : "wall moving at (",
                          surface->velocity))
    text_append(text, boundary_is_inlet(boundary) ? "inlet at rest" : "fixed wall");
}

static void describe_boundaries(const Run *run) {
  const Case *config = &run->simulation.config;
  for (int n = 0; n <= config->boundaries.count; n++) {
    const Boundary *boundary = n < config->boundaries.count ? &config->boundaries.items[n] : NULL;
    Text text = {0};
    if (boundary)
      append_kind(&text, boundary_surface(config, boundary));
    else
      text_append(&text, "fixed wall");
    text_append(&text, " on");
    if (append_faces(&text, config, boundary)) show(run, "boundary", &text);
    text_release(&text);
  }
  if (run->simulation.inlet_mismatch > 1e-12)
    display_line(run->display, "note",
                 "the given flows differ by %.2g%%, and are scaled to balance",
                 100 * run->simulation.inlet_mismatch);
}

static void describe_solids(const Run *run) {
  for (const Solid *solid = run->simulation.config.solids.items;
       solid < run->simulation.config.solids.items + run->simulation.config.solids.count; solid++) {
    Text text = {0};
    text_append(&text, "%s: %s%s", solid->name, solid->invert ? "inverted " : "",
                shape_name(solid->shape.kind));
    if (solid->shape.file)
      text_append(&text, " of %" PRId64 " triangles", solid->shape.triangle_count);
    append_vector(&text, ", its surface moving at (",
                  run->simulation.config.surfaces.items[solid->surface].velocity);
    show(run, "solid", &text);
  }
}

static void describe_machine(const Run *run) {
  const World *world = run->world;
  Text text = {0};
  text_append(&text, "%s, %d rank%s", run->simulation.device.name, world->ranks,
              plural(world->ranks));
  if (world->ranks > 1)
    text_append(&text, " split %d x %d x %d", run->simulation.parts[0], run->simulation.parts[1],
                run->simulation.parts[2]);
  if (run->simulation.device.kind == DEVICE_CPU)
    text_append(&text, " with %d thread%s%s", world->threads, plural(world->threads),
                world->ranks > 1 ? " each" : "");
  show(run, "runs on", &text);
  if (run->simulation.why_no_gpu.message[0])
    display_line(run->display, "", "no GPU: %s", run->simulation.why_no_gpu.message);
}

static const char *step_word(const Run *run) {
  return case_is_steady(&run->simulation.config) ? "cycle" : "step";
}

static void describe_solver(const Run *run) {
  const SolverSettings *solver = &run->simulation.config.solver;
  Text text = {0};
  text_append(&text, "%s, %s convection",
              case_is_steady(&run->simulation.config) ? "steady" : "transient",
              convection_name(convection_of_momentum(&run->simulation.config)));
  if (solver->precision == PRECISION_SINGLE) text_append(&text, ", single precision");
  if (case_is_steady(&run->simulation.config))
    text_append(&text, ", tolerance %g", solver->tolerance);
  else
    text_append(&text, ", %s %g", solver->dt > 0 ? "dt" : "automatic dt at cfl",
                solver->dt > 0 ? solver->dt : solver->cfl);
  if (isfinite(solver->end_time))
    text_append(&text, ", to time %g", solver->end_time);
  else
    text_append(&text, ", at most %" PRId64 " %ss", solver->max_steps, step_word(run));
  if (isfinite(run->simulation.config.statistics.start))
    text_append(&text, ", statistics from %g", run->simulation.config.statistics.start);
  show(run, "solver", &text);
}

void describe_start(const Run *run) {
  display_line(run->display, "flowsolve", FLOWSOLVE_VERSION ": %s", run->simulation.config.path);
  describe_grid(run);
  describe_fluid(run);
  describe_scalars(run);
  describe_boundaries(run);
  describe_solids(run);
  describe_solver(run);
  describe_machine(run);
  if (run->restart.kind == RESTART_OTHER_GRID)
    display_line(run->display, "start", "interpolated from %s", run->restart.path.text);
  else if (run->restart.kind != RESTART_NONE)
    display_line(run->display, "start", "%s from %s %" PRId64 " in %s",
                 run->restart.kind == RESTART_OTHER_RUN ? "restarting" : "continuing",
                 step_word(run), run->simulation.flow.solution.step, run->restart.path.text);
}

void describe_complete(const Run *run) {
  display_line(run->display, "flowsolve",
               "the run in %s is complete, after %" PRId64
               " %s%s; nothing was changed. --fresh starts it again",
               run->options->output.text, run->simulation.flow.solution.step, step_word(run),
               plural(run->simulation.flow.solution.step));
}

// The additions are comments, so that the output is itself a case file.
void describe_check(const Run *run, MemoryNeed need) {
  int64_t most[] = {(int64_t)fmin(need.device, 1e18), (int64_t)fmin(need.host, 1e18)};
  world_max(run->world, most, COUNT_OF(most));
  Text text = {0};
  text_append(&text,
              "\n# %" PRId64 " cells\n# %d rank%s, split %d,%d,%d\n# memory per rank: %.1f MB\n",
              box_cells(grid_box(&run->simulation.config.grid)), run->world->ranks,
              plural(run->world->ranks), run->simulation.parts[0], run->simulation.parts[1],
              run->simulation.parts[2], 1e-6 * (double)most[0]);
  text_append(&text, "# and on the host, for the program and its buffers: %.1f MB\n",
              1e-6 * (double)most[1]);
  display_text(run->display, text_string(&run->simulation.config.resolved));
  display_text(run->display, text_string(&text));
  text_release(&text);
}

// At the pace of this launch so far; negative if there is nothing to go by.
static double seconds_left(const Run *run) {
  const SolverSettings *solver = &run->simulation.config.solver;
  const Flow *flow = &run->simulation.flow;
  if (flow->solution.step == run->first_step) return -1;
  const double steps = fmin((double)(solver->max_steps - flow->solution.step),
                            fmax(solver->end_time - flow->solution.time, 0) / flow->solution.dt);
  const double spent = world_clock() - run->launched - run->summary.seconds.setup;
  return steps * spent / (double)(flow->solution.step - run->first_step);
}

static void describe_time_step(const Run *run) {
  const double left = seconds_left(run);
  const int64_t whole = (int64_t)fmin(left + 0.5, 1e9);
  char estimate[48] = "";
  if (left >= 0)
    snprintf(estimate, sizeof estimate, "  %" PRId64 ":%02d:%02d left", whole / 3600,
             (int)(whole / 60 % 60), (int)(whole % 60));
  display_progress(run->display, run->summary.outcome != OUTCOME_RUNNING,
                   "step %6" PRId64 "  time %-10.6g dt %.2e  courant %.2f%s",
                   run->simulation.flow.solution.step, run->simulation.flow.solution.time,
                   run->simulation.flow.solution.dt, run->simulation.report.courant, estimate);
}

void describe_progress(const Run *run) {
  if (!case_is_steady(&run->simulation.config)) {
    describe_time_step(run);
    return;
  }
  const StepReport *report = &run->simulation.report;
  if (report->note) display_line(run->display, "note", "%s", report->note);
  double worst = 0;
  char scalars[32] = "";
  for (int n = 0; n < run->simulation.config.equations.count; n++)
    worst = fmax(worst, report->scalars[n]);
  if (run->simulation.config.equations.count > 0)
    snprintf(scalars, sizeof scalars, " %.8s %.0e",
             run->simulation.config.equations.count > 1
                 ? "scalars"
                 : run->simulation.config.equations.items->name,
             worst);
  display_progress(
      run->display, run->summary.outcome != OUTCOME_RUNNING,
      "cycle %3" PRId64 " error %.1e  residuals u %.0e v %.0e w %.0e mass %.0e%s %6.1f s",
      run->simulation.flow.solution.step, report->error, report->momentum[0], report->momentum[1],
      report->momentum[2], report->continuity, scalars, world_clock() - run->launched);
}

static void describe_files(const Run *run) {
  const Case *config = &run->simulation.config;
  const char *output = run->options->output.text;
  const bool has_checkpoint =
      config->checkpoint.keep > 0 && run->summary.outcome != OUTCOME_DIVERGED;
  Text text = {0};
  text_append(&text, "%s: " SUMMARY_FILE ", " HISTORY_FILE, output);
  if (config->probes.count) text_append(&text, ", " PROBES_FILE);
  if (forces_count_columns(config) > 0) text_append(&text, ", " FORCES_FILE);
  if (config->lines.count) text_append(&text, ", " LINE_FOLDER "/");
  if (config->slices.count && case_writes_any_field(config))
    text_append(&text, ", " SLICE_FOLDER "/");
  if (run->summary.averaged_time > 0) text_append(&text, ", " STATISTICS_FILE);
  if (path_exists(path_of("%s/" PROFILES_FILE, output).text))
    text_append(&text, ", " PROFILES_FILE);
  if (has_checkpoint) text_append(&text, ", " CHECKPOINT_FOLDER "/");
  show(run, "wrote", &text);
  if (case_writes_any_field(config))
    display_line(run->display, "view", "open %s/" FIELDS_FILE " in ParaView", output);
}

void describe_end(const Run *run) {
  static const char *const ENDINGS[] = {[OUTCOME_CONVERGED] = "converged",
                                        [OUTCOME_FINISHED] = "finished",
                                        [OUTCOME_STOPPED] = "stopped",
                                        [OUTCOME_NOT_CONVERGED] = "not converged",
                                        [OUTCOME_DIVERGED] = "diverged"};
  const Summary *summary = &run->summary;
  const bool has_stop_file = strcmp(summary->reason, "stop_file") == 0;
  const char *cause = summary->outcome != OUTCOME_STOPPED      ? ""
                      : has_stop_file                          ? " by the file " STOP_FILE
                      : strcmp(summary->reason, "signal") == 0 ? " by a signal"
                                                               : " at the time limit";
  display_line(run->display, "result", "%s%s after %" PRId64 " %s%s in %.3g s; digest %016" PRIx64,
               ENDINGS[summary->outcome], cause, run->simulation.flow.solution.step, step_word(run),
               plural(run->simulation.flow.solution.step), summary->seconds.solve, summary->digest);
  const bool is_unconverged =
      case_is_steady(&run->simulation.config) && summary->outcome != OUTCOME_CONVERGED;
  for (int n = 0; n < run->simulation.config.solids.count && n < SOLIDS_SHOWN; n++) {
    const double *force = summary->last.loads[run->simulation.config.solids.items[n].surface].force;
    display_line(run->display, "force", "on %s: %.6g %.6g %.6g%s",
                 run->simulation.config.solids.items[n].name, force[0], force[1], force[2],
                 is_unconverged ? " (not converged)" : "");
  }
  describe_files(run);
  if (summary->outcome == OUTCOME_STOPPED && run->simulation.config.checkpoint.keep > 0)
    display_line(run->display, "next", "%srun the same command again to go on",
                 has_stop_file ? "remove " STOP_FILE " from that folder, and " : "");
}
