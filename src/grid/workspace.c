#include "grid/workspace.h"

#include <stdio.h>
#include <stdlib.h>

static void require(bool holds, const Workspace *workspace, ScratchSet set, const char *user,
                    const char *action) {
  if (!FLOWSOLVE_CHECKED || holds) return;
  const char *borrower = workspace->borrower[set];
  fprintf(stderr, "flowsolve: %s %s scratch set %d, which %s%s\n", user, action, (int)set,
          !workspace->fields[set] ? "does not exist"
          : borrower              ? "is lent to "
                                  : "is free",
          borrower ? borrower : "");
  abort();
}

Status workspace_allocate(Workspace *workspace, ScratchSet set, const Level *level,
                          Precision precision, int count, Arena *arena, Error *error) {
  Field *fields;
  TRY_ALLOC(arena, fields, count, error);
  level_cleared_fields(level, precision, fields, count);
  workspace_adopt(workspace, set, fields);
  return STATUS_OK;
}

void workspace_adopt(Workspace *workspace, ScratchSet set, const Field *fields) {
  require(!workspace->fields[set], workspace, set, "the set-up", "replaces");
  workspace->fields[set] = fields;
}

const Field *workspace_borrow(Workspace *workspace, ScratchSet set, const char *user) {
  require(workspace->fields[set] && !workspace->borrower[set], workspace, set, user, "borrows");
  workspace->borrower[set] = user;
  workspace->loans[set]++;
  return workspace->fields[set];
}

void workspace_return(Workspace *workspace, ScratchSet set, const char *user) {
  const char *borrower = workspace->borrower[set];
  require(borrower && strcmp(borrower, user) == 0, workspace, set, user, "returns");
  workspace->borrower[set] = NULL;
}
