#include "scalar/wire_transfer.h"

#include "kernels/scalar/wires.h"

static int compare_links(const void *one, const void *other) {
  const WireCellContact *a = one, *b = other;
  return a->entry != b->entry ? ORDER_OF(a->entry, b->entry) : ORDER_OF(a->contact, b->contact);
}

static Status list_cells(WireCells *cells, const ScalarBCFaces *bc_faces, const bool *has_wire,
                         Device *device, Error *error) {
  LIST_OF(WireCellContact) links = {0};
  LIST_OF(int64_t) firsts = {0};
  for (int64_t n = 0; n < bc_faces->count; n++) {
    const ScalarBCFace *face = &bc_faces->items[n];
    if (face->kind == BC_DIRICHLET_IMMERSED && has_wire[face->entry])
      LIST_ADD(&links, (WireCellContact){face->entry, n,
                                         face->wire ? wire_link_of(face->wire) : (WireLink){0}});
  }
  LIST_SORT(&links, compare_links);
  for (int64_t n = 0; n < links.count; n++)
    if (n == 0 || links.items[n].entry != links.items[n - 1].entry) LIST_ADD(&firsts, n);
  cells->count = firsts.count;
  LIST_ADD(&firsts, links.count);
  cells->links = device_clone(device, links.items, links.count * (int64_t)sizeof *links.items);
  cells->firsts = device_clone(device, firsts.items, firsts.count * (int64_t)sizeof *firsts.items);
  free(links.items);
  free(firsts.items);
  TRY(LIST_CHECK(&links, error));
  return LIST_CHECK(&firsts, error);
}

Status wire_cells_create(WireCells *cells, const ScalarBCFaces *bc_faces, int64_t entries,
                         Device *device, Error *error) {
  Arena scratch = {0};
  bool *has_wire = arena_alloc(&scratch, entries, sizeof *has_wire, error);
  if (!has_wire) return STATUS_SYSTEM;
  for (int64_t n = 0; n < bc_faces->count; n++)
    if (bc_faces->items[n].wire) has_wire[bc_faces->items[n].entry] = true;
  const Status status = list_cells(cells, bc_faces, has_wire, device, error);
  arena_release(&scratch);
  return status;
}

bool wires_have_value(const CutCells *cut_cells, int scalar) {
  const Case *config = cut_cells->config;
  const WireSet *wires = &cut_cells->solid_set.wires;
  if (config->equations.items[scalar].diffusivity == 0 || config->fluid.viscosity == 0)
    return false;
  for (int64_t n = 0; n < wires->count; n++)
    if (case_condition(config, scalar, (int)wires->items[n].surface)->value) return true;
  return false;
}
