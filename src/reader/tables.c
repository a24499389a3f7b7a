#include "reader/tables.h"

#include <inttypes.h>

#include "base/files.h"
#include "base/hash.h"
#include "formula/expression.h"
#include "ini/table_text.h"

// The ends of a periodic table may differ by this part of its range without a warning.
static const double SMALL_JUMP = 1e-3;

static Status parse_table(Table *table, const Text *text, Arena *arena, Error *error) {
  Arena scratch = {0};
  const Input *input = NULL;
  Status status = input_add(&input, text_string(text), &scratch, error);
  if (status == STATUS_OK) status = table_parse(table, input->plain, arena, error);
  arena_release(&scratch);
  return status == STATUS_OK ? table_prepare(table, arena, error) : status;
}

// The problem has the checksum of the numbers, so the file may be saved again in another form.
static void record_table(Case *config, const Table *table) {
  text_append(&config->problem, "table.%s.file = a file with the checksum %016" PRIx64 "\n",
              table->name, hash_bytes(0, table->rows, table->count * (int64_t)sizeof(TableRow)));
  const double first = table->rows[0].value, last = table->rows[table->count - 1].value;
  if (table->is_periodic && fabs(last - first) > SMALL_JUMP * interval_width(table->values))
    text_append(
        &config->warnings,
        "[table %s] repeats with a period of %g, and jumps from %g back to %g each time. If "
        "the period goes on past its last row, add a row for its end\n",
        table->name, interval_width(table_range(table)), last, first);
}

Status reader_load_tables(Reader *reader) {
  Case *config = reader->config;
  for (int n = 0; n < config->tables.count; n++) {
    Table *table = &config->tables.items[n];
    if (!table->file) continue;
    names_add(&config->inputs, table->file);
    Text text = {0};
    Status status = input_read(reader->world, table->file, &text, reader->error);
    if (status == STATUS_OK)
      status = world_agree(reader->world, parse_table(table, &text, &config->arena, reader->error),
                           reader->error);
    text_release(&text);
    if (status == STATUS_SYSTEM) return status;
    if (status == STATUS_OK)
      record_table(config, table);
    else
      reader_error(reader, reader_section(reader, SECTION_TABLE, table->name), "file", "%s",
                   reader->error->message);
  }
  return STATUS_OK;
}

static void warn_of_overrun(Case *config, const Formula *formula, TableOverrun overrun) {
  const Interval range = table_range(overrun.table);
  const bool is_past_end = overrun.arguments.highest > range.highest;
  text_append(
      &config->warnings,
      "%s: [table %s] runs from %g to %g, and is read at %g. Beyond its %s row it keeps the "
      "value %g; periodic = yes would repeat it\n",
      formula_origin(formula), overrun.table->name, range.lowest, range.highest,
      is_past_end ? overrun.arguments.highest : overrun.arguments.lowest,
      is_past_end ? "last" : "first",
      overrun.table->rows[is_past_end ? overrun.table->count - 1 : 0].value);
}

// A comparison may keep a table within its rows. A formula that cannot be bounded is a result,
// whose arguments are not known yet.
Status reader_check_table_ranges(Reader *reader) {
  Case *config = reader->config;
  const Interval times = {0, isfinite(config->solver.end_time) ? config->solver.end_time : 0};
  for (const Formula *formula = config->formulas; formula && config->tables.count > 0;
       formula = formula_next_owned(formula)) {
    if (!strstr(formula_text(formula), TABLE_CALL) || formula_compares(formula)) continue;
    Expression expression;
    const Status status = expression_create(&expression, formula, &reader->arena, reader->error);
    if (status == STATUS_SYSTEM) return status;
    if (status != STATUS_OK) continue;
    const TableOverrun overrun = expression_find_overrun(&expression, times);
    if (overrun.table) warn_of_overrun(config, formula, overrun);
  }
  return STATUS_OK;
}
