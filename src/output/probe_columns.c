#include "output/probe_columns.h"

#include "output/csv.h"
#include "output/file_names.h"

enum { MOST_HEADER_BYTES = 64 << 20 };

// As a share of the box. Reading a case may move a probe that far, onto a face.
static const double SAME_PLACE = 1e-8;

typedef struct {
  ProbeColumns *columns;
  const Case *config;
  Text table;              // the beginning of probes.csv
  Lookup header, by_label; // the second has the numbers of the places
  Error *error;
} Chooser;

static Status read_header(Chooser *chooser, const char *output) {
  const Path path = path_of("%s/" PROBES_FILE, output);
  int64_t size;
  if (path_exists(path.text))
    TRY(file_read_head(path.text, MOST_HEADER_BYTES, &chooser->table, &size, chooser->error));
  Span rows = span_of(text_string(&chooser->table));
  for (Span rest = span_trimmed(span_take_line(&rows)); rest.length > 0;)
    lookup_add(&chooser->header, (LookupEntry){csv_take_name(&rest)});
  return lookup_check(&chooser->header, chooser->error);
}

static bool has_columns(const Chooser *chooser, const char *label) {
  return lookup_find(&chooser->header, span_of(path_of("%s_u", label).text));
}

static Status add_place(Chooser *chooser, Span label, const double at[AXES]) {
  ProbeColumns *columns = chooser->columns;
  const char *name = arena_string(&columns->arena, label.start, label.length, chooser->error);
  if (!name) return STATUS_SYSTEM;
  lookup_add(&chooser->by_label, (LookupEntry){span_of(name), .number = columns->places.count});
  LIST_ADD(&columns->places, (Probe){name, {at[0], at[1], at[2]}});
  TRY(LIST_CHECK(&columns->places, chooser->error));
  return lookup_check(&chooser->by_label, chooser->error);
}

// `position` has three numbers, with spaces or commas between.
static Status add_written_place(Chooser *chooser, Span label, Span position) {
  double at[AXES];
  for (int axis = 0; axis < AXES; axis++) at[axis] = strtod(span_take_word(&position).start, NULL);
  return add_place(chooser, label, at);
}

static Status recall_from_summary(Chooser *chooser, const char *output) {
  ProbeList *places = &chooser->columns->places;
  TRY(summary_read_probe_columns(output, places, &chooser->columns->arena, chooser->error));
  for (int64_t n = 0; n < places->count; n++)
    lookup_add(&chooser->by_label, (LookupEntry){span_of(places->items[n].name), .number = n});
  return lookup_check(&chooser->by_label, chooser->error);
}

// Without a list in the summary, the checkpoint knows where a probe that never moved was.
static Status recall_from_checkpoint(Chooser *chooser, const char *resolved) {
  StoredCase stored;
  Status status = stored_case_read(&stored, resolved, "", chooser->error);
  for (int n = 0; n < chooser->config->probes.count && status == STATUS_OK; n++) {
    const char *name = chooser->config->probes.items[n].name;
    const Span position = stored_case_value(&stored, path_of("probe.%s.at", name).text, "");
    if (position.length > 0 && !has_columns(chooser, path_of("%s.2", name).text))
      status = add_written_place(chooser, span_of(name), position);
  }
  stored_case_release(&stored);
  return status;
}

// Columns whose place is unknown are another place's.
static bool may_use(const Chooser *chooser, const char *label, const Probe *probe) {
  const LookupEntry *known = lookup_find(&chooser->by_label, span_of(label));
  if (!known) return !has_columns(chooser, label);
  const double *at = chooser->columns->places.items[known->number].at;
  for (int axis = 0; axis < AXES; axis++)
    if (fabs(at[axis] - probe->at[axis]) >
        SAME_PLACE * axis_length(&chooser->config->grid.axis[axis]))
      return false;
  return true;
}

static Status choose_for(Chooser *chooser, const Probe *probe) {
  ProbeColumns *columns = chooser->columns;
  Path label = path_of("%s", probe->name);
  for (int n = 2; !may_use(chooser, label.text, probe); n++)
    label = path_of("%s.%d", probe->name, n);
  for (int variable = 0; variable < variable_count(chooser->config); variable++)
    text_append(&columns->names, ",%s_%s", label.text, variable_name(chooser->config, variable));
  if (lookup_find(&chooser->by_label, span_of(label.text))) return STATUS_OK;
  if (strcmp(label.text, probe->name) != 0)
    text_append(&columns->warnings,
                "[probe %s] has moved, so it goes on in the new columns %s_u, %s_v and so on\n",
                probe->name, label.text, label.text);
  return add_place(chooser, span_of(label.text), probe->at);
}

static Status choose(Chooser *chooser, const char *output, const char *stored) {
  ProbeColumns *columns = chooser->columns;
  TRY(read_header(chooser, output));
  TRY(recall_from_summary(chooser, output));
  if (columns->places.count == 0) TRY(recall_from_checkpoint(chooser, stored));
  text_append(&columns->names, "step,time");
  for (int n = 0; n < chooser->config->probes.count; n++)
    TRY(choose_for(chooser, &chooser->config->probes.items[n]));
  TRY(text_check(&columns->names, chooser->error));
  return text_check(&columns->warnings, chooser->error);
}

Status probe_columns_choose(ProbeColumns *columns, const char *output, const Case *config,
                            const char *stored, Error *error) {
  *columns = (ProbeColumns){0};
  Chooser chooser = {columns, config, .error = error};
  const Status status = choose(&chooser, output, stored);
  lookup_release(&chooser.header);
  lookup_release(&chooser.by_label);
  text_release(&chooser.table);
  return status;
}

void probe_columns_release(ProbeColumns *columns) {
  free(columns->places.items);
  text_release(&columns->names);
  text_release(&columns->warnings);
  arena_release(&columns->arena);
  *columns = (ProbeColumns){0};
}
