#include "output/probe_columns.h"

#include "formats/csv.h"
#include "output/file_names.h"

enum { MAX_HEADER_BYTES = 64 << 20 };

// This is a fraction of the domain's length. Reading a case may move a probe that far, onto a face
// of the domain.
static const double POSITION_TOLERANCE = 1e-8;

typedef struct {
  ProbeColumns *columns;
  const Case *config;
  Text table;              // This holds the beginning of probes.csv.
  Lookup header, by_label; // by_label gives an index into the positions.
  Error *error;
} Assignment;

static Status read_header(Assignment *assignment, const char *output) {
  const Path path = path_of("%s/" PROBES_FILE, output);
  int64_t size;
  if (path_may_exist(path.text))
    TRY(file_read_head(path.text, MAX_HEADER_BYTES, &assignment->table, &size, assignment->error));
  Span rows = span_of(text_string(&assignment->table));
  for (Span rest = span_trimmed(span_take_line(&rows)); rest.length > 0;)
    lookup_add(&assignment->header, (LookupEntry){csv_take_name(&rest)});
  return lookup_check(&assignment->header, assignment->error);
}

static bool has_columns(const Assignment *assignment, const char *label) {
  return lookup_find(&assignment->header, span_of(path_of("%s_u", label).text));
}

static Status add_position(Assignment *assignment, Span label, const double at[AXES]) {
  ProbeColumns *columns = assignment->columns;
  const char *name = arena_string(&columns->arena, label.start, label.length, assignment->error);
  if (!name) return STATUS_SYSTEM;
  lookup_add(&assignment->by_label,
             (LookupEntry){span_of(name), .number = columns->positions.count});
  LIST_ADD(&columns->positions, (Probe){name, {at[0], at[1], at[2]}});
  TRY(LIST_CHECK(&columns->positions, assignment->error));
  return lookup_check(&assignment->by_label, assignment->error);
}

// `position` has three numbers, with spaces or commas between.
static Status parse_position(Assignment *assignment, Span label, Span position) {
  double at[AXES];
  for (int axis = 0; axis < AXES; axis++) at[axis] = strtod(span_take_word(&position).start, NULL);
  return add_position(assignment, label, at);
}

static Status read_summary_positions(Assignment *assignment, const char *output) {
  ProbeList *positions = &assignment->columns->positions;
  TRY(summary_read_probe_columns(output, positions, &assignment->columns->arena,
                                 assignment->error));
  for (int64_t n = 0; n < positions->count; n++)
    lookup_add(&assignment->by_label,
               (LookupEntry){span_of(positions->items[n].name), .number = n});
  return lookup_check(&assignment->by_label, assignment->error);
}

// If the summary lists no positions, the checkpoint's case gives those of the probes that never
// moved.
static Status read_checkpoint_positions(Assignment *assignment, const char *resolved) {
  StoredCase stored;
  Status status = stored_case_read(&stored, resolved, "", assignment->error);
  for (int n = 0; n < assignment->config->probes.count && status == STATUS_OK; n++) {
    const char *name = assignment->config->probes.items[n].name;
    const Span position = stored_case_value(&stored, path_of("probe.%s.at", name).text, "");
    if (position.length > 0 && !has_columns(assignment, path_of("%s.2", name).text))
      status = parse_position(assignment, span_of(name), position);
  }
  stored_case_release(&stored);
  return status;
}

// A label is usable if it is new, or belongs to the probe's position. Existing columns of unknown
// position are never reused.
static bool can_use_label(const Assignment *assignment, const char *label, const Probe *probe) {
  const LookupEntry *known = lookup_find(&assignment->by_label, span_of(label));
  if (!known) return !has_columns(assignment, label);
  const double *at = assignment->columns->positions.items[known->number].at;
  for (int axis = 0; axis < AXES; axis++)
    if (fabs(at[axis] - probe->at[axis]) >
        POSITION_TOLERANCE * axis_length(&assignment->config->grid.axis[axis]))
      return false;
  return true;
}

static Status assign_label(Assignment *assignment, const Probe *probe) {
  ProbeColumns *columns = assignment->columns;
  Path label = path_of("%s", probe->name);
  for (int n = 2; !can_use_label(assignment, label.text, probe); n++)
    label = path_of("%s.%d", probe->name, n);
  for (int variable = 0; variable < variable_count(assignment->config); variable++)
    text_append(&columns->names, ",%s_%s", label.text, variable_name(assignment->config, variable));
  if (lookup_find(&assignment->by_label, span_of(label.text))) return STATUS_OK;
  if (strcmp(label.text, probe->name) != 0)
    text_append(&columns->warnings,
                "[probe %s] has moved, so it goes on in the new columns %s_u, %s_v and so on\n",
                probe->name, label.text, label.text);
  return add_position(assignment, span_of(label.text), probe->at);
}

static Status assign(Assignment *assignment, const char *output, const char *stored) {
  ProbeColumns *columns = assignment->columns;
  TRY(read_header(assignment, output));
  TRY(read_summary_positions(assignment, output));
  if (columns->positions.count == 0) TRY(read_checkpoint_positions(assignment, stored));
  text_append(&columns->names, "step,time");
  for (int n = 0; n < assignment->config->probes.count; n++)
    TRY(assign_label(assignment, &assignment->config->probes.items[n]));
  TRY(text_check(&columns->names, assignment->error));
  return text_check(&columns->warnings, assignment->error);
}

Status probe_columns_assign(ProbeColumns *columns, const char *output, const Case *config,
                            const char *stored, Error *error) {
  *columns = (ProbeColumns){0};
  Assignment assignment = {columns, config, .error = error};
  const Status status = assign(&assignment, output, stored);
  lookup_release(&assignment.header);
  lookup_release(&assignment.by_label);
  text_release(&assignment.table);
  return status;
}

void probe_columns_release(ProbeColumns *columns) {
  free(columns->positions.items);
  text_release(&columns->names);
  text_release(&columns->warnings);
  arena_release(&columns->arena);
  *columns = (ProbeColumns){0};
}
