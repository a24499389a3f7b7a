#include "reader/grid_nodes.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "autogrid/autogrid.h"
#include "base/files.h"
#include "base/hash.h"
#include "ini/input.h"
#include "ini/typos.h"
#include "reader/images.h"

static const double MAX_CELLS = 0x1p48, NOTABLE_GROWTH = 1.5;

static bool parse_coordinate(Span text, double *coordinate) {
  char digits[128] = "", *end;
  if (text.length >= sizeof digits) return false;
  for (size_t n = 0; n < text.length; n++)
    digits[n] = (char)(strchr("dD", text.start[n]) ? 'e' : text.start[n]);
  *coordinate = strtod(digits, &end);
  return *end == '\0' && isfinite(*coordinate);
}

// A semicolon between two numbers separates a spreadsheet's columns, and so begins no comment. The
// trailing commas of empty columns are dropped.
static Span without_comment(Span line) {
  const char *end = span_find(line, "#;");
  if (end > line.start && end + 1 < span_end(line) && *end == ';' &&
      isdigit((unsigned char)end[-1]) && (isdigit((unsigned char)end[1]) || end[1] == '-'))
    end = span_find(line, "#");
  while (end > line.start && strchr(", ", end[-1])) end--;
  return span_trimmed(span_between(line.start, end));
}

static Status refuse_line(const char *path, int number, Span line, Error *error) {
  Error cause;
  if (refuse_units(line, false, NULL, &cause) == STATUS_OK)
    error_describe(&cause, "%s",
                   span_find(line, ",;") < span_end(line)
                       ? "give one column, and write decimals with a point"
                       : "give one coordinate a line, and put # before any other text");
  return FAIL(error, STATUS_BAD_INPUT, "%s:%d: '%.*s' is not one number: %s", path, number,
              QUOTED(line), cause.message);
}

static Status parse_nodes(GridAxis *axis, const char *path, Span text, Error *error) {
  int64_t count = 0;
  for (int number = 1; text.length > 0; number++) {
    Span line = span_take_line(&text);
    line = without_comment(line);
    // A header line is skipped. That cannot hide a node, since the nodes are counted.
    if (line.length == 0 || (count == 0 && isalpha((unsigned char)unquoted(line).start[0])))
      continue;
    double coordinate;
    if (!parse_coordinate(unquoted(line), &coordinate))
      return refuse_line(path, number, line, error);
    if (count > 0 && count <= axis->cells && coordinate <= axis->nodes[count - 1])
      return FAIL(error, STATUS_BAD_INPUT, "%s:%d: the nodes must rise, but %.*s does not", path,
                  number, QUOTED(line));
    if (count <= axis->cells) axis->nodes[count] = coordinate;
    count++;
  }
  if (count == axis->cells + 1) return STATUS_OK;
  return FAIL(error, STATUS_BAD_INPUT,
              "%s has %" PRId64 " nodes, but %" PRId64 " cells need %" PRId64, path, count,
              axis->cells, axis->cells + 1);
}

static Status read_nodes(Reader *reader, int axis, const char *key) {
  Case *config = reader->config;
  GridAxis *along = &config->grid.axis[axis];
  const char *path = config->box.spacing[axis].path;
  Text text = {0};
  Status status = input_read(reader->world, path, &text, reader->error);
  const Input *input = NULL;
  if (status == STATUS_OK)
    status = world_agree(reader->world,
                         input_add(&input, text_string(&text), &reader->arena, reader->error),
                         reader->error);
  if (status == STATUS_OK && input) status = parse_nodes(along, path, input->plain, reader->error);
  text_release(&text);
  names_add(&config->inputs, path);
  text_append(&config->problem, "grid.%s = a file with the checksum %016" PRIx64 "\n", key,
              hash_bytes(0, along->nodes, (along->cells + 1) * (int64_t)sizeof(double)));
  return status;
}

static Status build_axis(Reader *reader, int axis, const char *key) {
  const GridSettings *box = &reader->config->box;
  GridAxis *along = &reader->config->grid.axis[axis];
  if (box->spacing[axis].kind == SPACING_FILE) TRY(read_nodes(reader, axis, key));
  TRY(spacing_place_nodes(along, &box->spacing[axis], box->origin[axis], box->size[axis],
                          reader->error));
  const double growth = spacing_largest_growth(along);
  if (growth > NOTABLE_GROWTH)
    text_append(&reader->config->warnings,
                "along %c a cell is %.3g times as wide as its neighbour, which costs accuracy\n",
                AXIS_NAMES[axis], growth);
  return STATUS_OK;
}

static Status allocate_nodes(Reader *reader) {
  Case *config = reader->config;
  for (int axis = 0; axis < AXES; axis++) {
    GridAxis *along = &config->grid.axis[axis];
    *along = (GridAxis){config->box.cells[axis], along->nodes, config->box.periodic[axis]};
    if (!along->nodes) TRY_ALLOC(&config->arena, along->nodes, along->cells + 1, reader->error);
  }
  return STATUS_OK;
}

// Solids and boundaries are read after the grid, so their names come from the document.
static Status list_surface_names(Reader *reader, NameSet *set) {
  TRY_ALLOC(&reader->config->arena, set->is_chosen, reader->document.items, reader->error);
  set->names = (const char **)arena_alloc(&reader->config->arena, reader->document.items + 1,
                                          sizeof *set->names, reader->error);
  if (!set->names) return STATUS_SYSTEM;
  int count = 0;
  for (SectionKind kind = SECTION_SOLID; kind >= SECTION_BOUNDARY; kind--)
    for (const Section *section = reader->document.sections; section; section = section->next)
      if (section->kind == kind && section_is_given(section)) set->names[count++] = section->name;
  return STATUS_OK;
}

static Status adapt_around(Reader *reader, const Section *section, Key *key, void **value) {
  NameSet *around = *value;
  *value = NULL;
  if (!section_entry(section, key->name)) return STATUS_OK;
  TRY(list_surface_names(reader, around));
  key->words = around->names;
  if (!section_entry(section, "cell_size"))
    reader_error(reader, section, key->name, "this needs cell_size, in place of cells");
  else if (!around->names[0])
    reader_error(reader, section, key->name, "the case has no [solid] to name here");
  else
    *value = around->is_chosen;
  return STATUS_OK;
}

Status reader_adapt_grid_key(Reader *reader, const Section *section, Key *key, void **value) {
  GridSettings *box = &reader->config->box;
  if (*value == &box->around) return adapt_around(reader, section, key, value);
  if (!section_entry(section, "cell_size")) {
    if (!reader_has_image(reader)) return STATUS_OK;
    key->is_required = false;
    if (*value == box->origin && !section_entry(section, "size")) key->fallback = NULL;
    return STATUS_OK;
  }
  key->is_required = false;
  key->allows_auto = key->is_vector;
  const bool is_open = isnan(box->size[0] + box->size[1] + box->size[2]);
  if (*value == box->size || (*value == box->origin && is_open)) {
    for (int axis = 0; axis < AXES; axis++) ((double *)*value)[axis] = NAN;
    key->fallback = NULL;
  }
  if (key->type != VALUE_SPACING || box->cells[(Spacing *)*value - box->spacing] > 0)
    return STATUS_OK;
  if (section_entry(section, key->name))
    reader_error(reader, section, key->name,
                 "cell_size sets the spacing. To set it by hand, give this axis a number in cells, "
                 "as in cells = auto 32 auto");
  *value = NULL;
  return STATUS_OK;
}

// The automatic grid needs the solids and the boundaries, so without them there is no grid.
static Status build_automatically(Reader *reader, const Section *section) {
  const int64_t *cells = reader->config->box.cells;
  if (cells[0] > 0 && cells[1] > 0 && cells[2] > 0)
    reader_refuse_both(reader, section, "cells", "cell_size");
  reader->is_valid[SECTION_GRID] = reader->diagnostics.count == 0;
  if (!reader->is_valid[SECTION_GRID]) return STATUS_OK;
  const char *key;
  const Status status = world_agree(
      reader->world, autogrid_build(reader->config, &key, reader->error), reader->error);
  if (status != STATUS_BAD_INPUT) return status;
  reader_error(reader, section, key, "%s", reader->error->message);
  return STATUS_OK;
}

Status reader_build_grid(Reader *reader) {
  const Section *section = reader_section(reader, SECTION_GRID, "");
  if (reader_has_image(reader)) {
    reader->is_valid[SECTION_GRID] &= reader->is_valid[SECTION_SOLID] && case_image(reader->config);
    if (reader->is_valid[SECTION_GRID])
      TRY(world_agree(reader->world, reader_fit_grid_to_image(reader), reader->error));
  }
  if (reader->is_valid[SECTION_GRID] && reader->config->box.cell_size > 0)
    TRY(build_automatically(reader, section));
  if (!reader->is_valid[SECTION_GRID]) return STATUS_OK;
  const int64_t *cells = reader->config->box.cells;
  const double total = (double)cells[0] * (double)cells[1] * (double)cells[2];
  if (total > MAX_CELLS) {
    reader_error(reader, section, "cells", "%.3g cells are more than the limit of %.3g", total,
                 MAX_CELLS);
    return STATUS_OK;
  }
  TRY(world_agree(reader->world, allocate_nodes(reader), reader->error));
  for (int axis = 0; axis < AXES; axis++) {
    char key[] = "spacing_x";
    key[sizeof key - 2] = AXIS_NAMES[axis];
    const Status status = build_axis(reader, axis, key);
    if (status == STATUS_SYSTEM) return status;
    if (status != STATUS_OK)
      reader_error(reader, section,
                   reader->config->box.cell_size > 0 && !section_entry(section, key) ? "cell_size"
                                                                                     : key,
                   "%s", reader->error->message);
  }
  return STATUS_OK;
}
