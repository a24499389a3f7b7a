// A formula's canonical text as a postfix program: its grammar, operators and functions.
#pragma once

#include "base/box.h"
#include "base/span.h"
#include "formula/table.h"

enum { FORMULA_TIME = AXES, FORMULA_VARIABLES };

// In the text, a table is read by this, its name, a comma, the argument and a bracket.
#define TABLE_CALL "table("

// In the text, this stands for the next of the operands whose values the caller supplies.
#define OPERAND_MARK "#"

typedef enum {
  OP_NUMBER,
  OP_VARIABLE,
  OP_OPERAND,
  OP_TABLE,
  OP_NEGATE,
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_POWER,
  OP_SQUARE, // a power whose exponent is the number 2
  OP_CHOOSE,
  OP_CALL_1,
  OP_CALL_2
} Opcode;

typedef struct {
  Opcode opcode;
  int operands;     // how many values it takes off the stack
  const char *name; // of an operator or a function, or NULL; that of ?: is "?"
  unsigned uses;    // a bit for each variable that its result depends on
  bool is_spread;   // whether it is the same along x, but an operand of something that is not
  union {
    double number;
    int index; // of a variable or an operand
    const Table *table;
    double (*of_one)(double);
    double (*of_two)(double, double);
  };
} Op;

typedef struct {
  Op *ops;
  int count;
  int depth; // of its stack
} Postfix;

// The name of the n-th function, or NULL after the last.
const char *postfix_function_name(int n);

// On bad input, the message says what is wrong, without quoting the text.
Status postfix_compile(Postfix *postfix, const char *text, const Table *tables, int table_count,
                       Arena *arena, Error *error);
