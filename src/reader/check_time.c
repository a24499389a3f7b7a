#include "reader/check_time.h"

#include <math.h>

#include "case/case_diff.h"

enum { STEADY_MAX_STEPS = 1000, UNLIMITED_STEPS = 999999999 };
static const double DEFAULT_CFL = 1, STABLE_CFL = 1.73;

static void choose_cfl(Case *config) {
  SolverSettings *solver = &config->solver;
  for (int n = 0; n < config->scalars.count; n++) {
    const Convection convection = config->scalars.items[n].convection;
    solver->keeps_bounds |=
        solver->dt == 0 && (convection == CONVECTION_VAN_LEER || convection == CONVECTION_UPWIND);
  }
  if (solver->cfl == 0) solver->cfl = solver->keeps_bounds ? BOUNDED_CFL : DEFAULT_CFL;
  if (solver->cfl > STABLE_CFL)
    text_append(&config->warnings, "a cfl above %g is unstable unless viscosity damps it\n",
                STABLE_CFL);
  else if (solver->keeps_bounds && solver->cfl > BOUNDED_CFL)
    text_append(
        &config->warnings,
        "with a cfl above %g, scalars may leave the range of their initial and boundary values\n",
        BOUNDED_CFL);
  solver->keeps_bounds &= solver->cfl <= BOUNDED_CFL;
}

static void check_limits(Reader *reader) {
  SolverSettings *solver = &reader->config->solver;
  const Section *section = reader_section(reader, SECTION_SOLVER, "");
  const bool has_steps = section_entry(section, "max_steps");
  if (!has_steps)
    solver->max_steps = case_is_steady(reader->config) ? STEADY_MAX_STEPS : UNLIMITED_STEPS;
  if (!section_entry(section, "end_time")) solver->end_time = INFINITY;
  if (case_is_steady(reader->config) || !reader->is_valid[SECTION_SOLVER]) return;
  if (!has_steps && isinf(solver->end_time))
    reader_error(reader, section, "end_time", "a transient run needs this key, or max_steps");
  else if (!has_steps && solver->max_minutes == 0 && solver->dt > 0 &&
           solver->end_time / solver->dt > UNLIMITED_STEPS)
    reader_error(reader, section, "end_time",
                 "with dt = %g this needs %.3g steps, but a run can take only %d. Shorten it, "
                 "lengthen dt, or give max_steps",
                 solver->dt, solver->end_time / solver->dt, UNLIMITED_STEPS);
  reader_refuse_both(reader, section, "dt", "cfl");
  choose_cfl(reader->config);
}

static void check_statistics(Reader *reader) {
  Case *config = reader->config;
  const Section *section = reader_section(reader, SECTION_STATISTICS, "");
  if (!section_is_given(section)) {
    config->statistics.start = INFINITY;
    return;
  }
  if (case_is_steady(config) && reader->is_valid[SECTION_SOLVER])
    diagnostics_add(&reader->diagnostics, section->line,
                    "[statistics] is not used with mode = steady");
  if (config->statistics.start >= config->solver.end_time)
    text_append(&config->warnings, "the statistics start only after end_time\n");
  text_append(&config->problem, STATISTICS_START " = ");
  text_append_number(&config->problem, config->statistics.start);
  text_append(&config->problem, "\n");
}

void reader_check_timing(Reader *reader) {
  check_limits(reader);
  check_statistics(reader);
  for (const Section *section = reader->document.sections; section; section = section->next) {
    // The case that --check prints has the default velocity beside `from`.
    if (section->kind == SECTION_INITIAL && reader->is_valid[SECTION_INITIAL] &&
        !formulas_are_zero(reader->config->initial.velocity))
      reader_refuse_both(reader, section, "velocity", "from");
    if ((section->kind == SECTION_OUTPUT || section->kind == SECTION_SLICE) &&
        !case_is_steady(reader->config))
      reader_refuse_both(reader, section, "every", "every_steps");
  }
}
