#include "output/summary.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/version.h"
#include "output/folder.h"

enum { MAX_SUMMARY_BYTES = 64 << 20 };

static const char *const OUTCOME_NAMES[OUTCOME_UNKNOWN] = {"running", "converged",     "finished",
                                                           "stopped", "not_converged", "diverged"};

// JSON has no NaN.
static void append_number(Text *text, double value) {
  if (isfinite(value))
    text_append_number(text, value);
  else
    text_append(text, "null");
}

static void add_number(Text *text, const char *key, double value) {
  text_append(text, "  \"%s\": ", key);
  append_number(text, value);
  text_append(text, ",\n");
}

static void append_vector(Text *text, const char *key, const double values[AXES]) {
  text_append(text, "\"%s\": [", key);
  for (int axis = 0; axis < AXES; axis++) {
    append_number(text, values[axis]);
    text_append(text, axis + 1 < AXES ? ", " : "],");
  }
}

static void add_vector(Text *text, const char *indent, const char *key, const double values[AXES]) {
  text_append(text, "%s", indent);
  append_vector(text, key, values);
  text_append(text, "\n");
}

static void append_load(Text *text, const Load *load) {
  append_vector(text, "force", load->force);
  text_append(text, " ");
  append_vector(text, "torque", load->torque);
  text_append(text, " \"mean_pressure\": ");
  append_number(text, load->mean_pressure);
}

static void add_surfaces(Text *text, const char *indent, const Case *config, const double *areas,
                         const Figures *figures) {
  const Load *loads = figures->loads;
  text_append(text, ",\n%s\"surfaces\": {", indent);
  for (int n = 0; n < config->surfaces.count; n++) {
    text_append(text, "%s\n%s  \"%s\": {\"area\": ", n ? "," : "", indent,
                config->surfaces.items[n].name);
    append_number(text, areas[n]);
    text_append(text, ", ");
    append_load(text, &loads[n]);
    text_append(text, ", \"flow_rate\": ");
    append_number(text, loads[n].flow_rate);
    text_append(text, ", \"scalar_flow\": {");
    for (int scalar = 0; scalar < config->scalars.count; scalar++) {
      text_append(text, "%s\"%s\": ", scalar ? ", " : "", config->scalars.items[scalar].name);
      append_number(text, figures->scalar_flows[n * config->scalars.count + scalar]);
    }
    text_append(text, "}}");
  }
  text_append(text, "}");
}

static void add_pressure_responses(Text *text, const Case *config, const Load *responses) {
  text_append(text, ",\n  \"pressure_response\": {");
  for (int n = 0; n < config->surfaces.count; n++) {
    text_append(text, "%s\n    \"%s\": {", n ? "," : "", config->surfaces.items[n].name);
    append_load(text, &responses[n]);
    text_append(text, "}");
  }
  text_append(text, "}");
}

// Names hold only letters, digits, _ and -, so they need no escaping.
static void add_figures(Text *text, const char *indent, const Case *config,
                        const Figures *figures) {
  add_vector(text, indent, "mean_velocity", figures->mean_velocity);
  add_vector(text, indent, "driving_acceleration", figures->driving_acceleration);
  text_append(text, "%s\"probes\": {", indent);
  const double *values = figures->probe_values;
  for (int n = 0; n < config->probes.count; n++) {
    text_append(text, "%s\n%s  \"%s\": {", n ? "," : "", indent, config->probes.items[n].name);
    for (int variable = 0; variable < variable_count(config); variable++) {
      text_append(text, "%s\"%s\": ", variable ? ", " : "", variable_name(config, variable));
      append_number(text, *values++);
    }
    text_append(text, "}");
  }
  text_append(text, "}");
}

static void add_probe_columns(Text *text, const ProbeColumns *columns) {
  text_append(text, "  \"probe_columns\": {");
  for (int64_t n = 0; n < columns->places.count; n++) {
    if (n > 0) text_append(text, " ");
    append_vector(text, columns->places.items[n].name, columns->places.items[n].at);
  }
  if (columns->places.count > 0) text_truncate(text, text->length - strlen(","));
  text_append(text, "},\n");
}

static void add_results(Text *text, const Case *config, const Summary *summary) {
  add_number(text, "kinetic_energy", summary->totals.kinetic_energy);
  add_number(text, "max_divergence", summary->totals.max_divergence);
  add_figures(text, "  ", config, &summary->last);
  add_surfaces(text, "  ", config, summary->areas, &summary->last);
  if (case_has_boundary(config, BOUNDARY_OUTLET))
    add_pressure_responses(text, config, summary->pressure_responses);
  if (summary->averaged_time > 0) {
    text_append(text, ",\n  \"mean\": {\n  ");
    add_number(text, "duration", summary->averaged_time);
    add_figures(text, "    ", config, &summary->mean);
    add_surfaces(text, "    ", config, summary->areas, &summary->mean);
    text_append(text, "}");
  }
  text_append(text, ",\n  \"lines\": [");
  for (int n = 0; n < config->lines.count; n++)
    text_append(text, "%s\"%s\"", n ? ", " : "", config->lines.items[n].name);
  text_append(text, "],\n");
}

// A path in a message need not be UTF-8, so each of its other bytes becomes a question mark.
static void append_string(Text *text, const char *string) {
  text_append(text, "\"");
  for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
    const size_t length = utf8_length((const char *)at);
    if (*at < ' ' || *at == '"' || *at == '\\')
      text_append(text, "\\u%04x", *at);
    else
      text_append_bytes(text, length ? (const char *)at : "?", length ? length : 1);
    if (length > 1) at += length - 1;
  }
  text_append(text, "\"");
}

static void add_failure(Text *text, const FailureSite *failure, const char *message) {
  text_append(text, "  \"trouble\": {");
  if (failure->operation[0]) {
    text_append(text,
                "\"operation\": \"%s\", \"field\": \"%s\", \"cell\": [%" PRId64 ", %" PRId64
                ", %" PRId64 "], ",
                failure->operation, failure->field, failure->at[0], failure->at[1], failure->at[2]);
    append_vector(text, "position", failure->position);
  }
  text_append(text, "\n    \"message\": ");
  append_string(text, message);
  text_append(text, "},\n");
}

static Path problem_label(const Case *config) {
  return path_of("%016" PRIx64,
                 hash_bytes(0, text_string(&config->problem), (int64_t)config->problem.length));
}

static void add_run(Text *text, const Flow *flow, const Summary *summary) {
  const Level *level = &flow->domain.level;
  text_append(text, SUMMARY_SIGNATURE "  \"version\": \"" FLOWSOLVE_VERSION "\",\n");
  text_append(text, "  \"status\": \"%s\",\n", OUTCOME_NAMES[summary->outcome]);
  if (summary->reason)
    text_append(text, "  \"reason\": \"%s\",\n", summary->reason);
  else
    text_append(text, "  \"reason\": null,\n");
  text_append(text, "  \"steps\": %" PRId64 ",\n", flow->solution.step);
  add_number(text, "time", flow->solution.time);
  text_append(text, "  \"digest\": \"%016" PRIx64 "\",\n  \"cells\": %" PRId64 ",\n",
              summary->digest, box_cells(grid_box(&level->shape.grid)));
  text_append(text, "  \"problem\": \"%s\",\n  \"checkpointed\": %s,\n",
              problem_label(flow->config).text, summary->has_checkpoint ? "true" : "false");
  add_number(text, "fluid_volume", flow->domain.cut_cells.fluid_volume);
  text_append(text, "  \"ranks\": %d,\n  \"threads\": %d,\n  \"device\": \"%s\",\n",
              level->world->ranks, level->world->threads,
              level->device->kind == DEVICE_GPU ? "gpu" : "cpu");
}

Status summary_write(const char *output, const Flow *flow, const Summary *summary, Error *error) {
  Text text = {0};
  add_run(&text, flow, summary);
  if (summary->message) add_failure(&text, &flow->failure, summary->message);
  add_results(&text, flow->config, summary);
  add_probe_columns(&text, summary->probe_columns);
  const Seconds *seconds = &summary->seconds;
  text_append(
      &text,
      "  \"seconds\": {\"total\": %.6f, \"setup\": %.6f, \"solve\": %.6f, \"output\": %.6f},\n",
      seconds->total, seconds->setup, seconds->solve, seconds->output);
  add_number(&text, "pressure_cycles_per_step", summary->pressure_cycles);
  text_append(&text, "  \"bytes_per_cell\": %.1f\n}\n", summary->bytes_per_cell);
  const Status status = file_replace(path_of("%s/" SUMMARY_FILE, output).text, &text, error);
  text_release(&text);
  return status;
}

static Status read_summary(const char *output, Text *text, Error *error) {
  const Path path = path_of("%s/" SUMMARY_FILE, output);
  if (!file_begins_with(path.text, SUMMARY_SIGNATURE)) return STATUS_OK;
  return file_read(path.text, MAX_SUMMARY_BYTES, text, error);
}

// The rest of the line after a key at the top level, or "".
static Span value_of(const Text *text, const char *key) {
  const Path pattern = path_of("\n  \"%s\": ", key);
  const char *found = strstr(text_string(text), pattern.text);
  Span rest = span_of(found ? found + strlen(pattern.text) : "");
  return span_take_line(&rest);
}

// Takes the first quoted string off `rest`; it is empty if there is none.
static Span take_string(Span *rest) {
  span_take_until(rest, "\"");
  return span_take_until(rest, "\"");
}

Status summary_read_outcome(const char *output, Outcome *outcome, int64_t *step, Error *error) {
  Text text = {0};
  const Status status = read_summary(output, &text, error);
  Span value = value_of(&text, "status");
  const Span name = take_string(&value);
  *outcome = 0;
  while (*outcome < OUTCOME_UNKNOWN && !span_equals(name, OUTCOME_NAMES[*outcome])) (*outcome)++;
  *step = strtoll(value_of(&text, "steps").start, NULL, 10);
  text_release(&text);
  return status;
}

Status summary_note_checkpoint(const char *output, Error *error) {
  Text text = {0}, noted = {0};
  Status status = read_summary(output, &text, error);
  const Span value = value_of(&text, "checkpointed");
  if (status == STATUS_OK && value.length > 0) {
    text_append(&noted, "%.*strue,%s", QUOTED_WHOLE(span_between(text.bytes, value.start)),
                span_end(value));
    status = file_replace(path_of("%s/" SUMMARY_FILE, output).text, &noted, error);
  }
  text_release(&text);
  text_release(&noted);
  return status;
}

Status summary_read_predecessor(const char *output, const Case *config, Predecessor *predecessor,
                                Error *error) {
  Text text = {0};
  const Status status = read_summary(output, &text, error);
  Span outcome = value_of(&text, "status"), problem = value_of(&text, "problem");
  *predecessor = (Predecessor){span_equals(take_string(&outcome), OUTCOME_NAMES[OUTCOME_RUNNING]) &&
                                   span_equals(value_of(&text, "checkpointed"), "false,"),
                               span_equals(take_string(&problem), problem_label(config).text)};
  text_release(&text);
  return status;
}

Status summary_read_lines(const char *output, Text *names, Error *error) {
  Text text = {0};
  const Status status = read_summary(output, &text, error);
  for (Span rest = value_of(&text, "lines"); rest.length > 0;) {
    const Span name = take_string(&rest);
    if (name.length == 0 || span_find(name, "/") < span_end(name)) continue;
    text_append_bytes(names, name.start, name.length);
    text_append_bytes(names, "", 1);
  }
  text_release(&text);
  return status == STATUS_OK ? text_check(names, error) : status;
}

Status summary_read_probe_columns(const char *output, Text *columns, Error *error) {
  Text text = {0};
  const Status status = read_summary(output, &text, error);
  const Span value = value_of(&text, "probe_columns");
  text_append_bytes(columns, value.start, value.length);
  text_release(&text);
  return status == STATUS_OK ? text_check(columns, error) : status;
}
