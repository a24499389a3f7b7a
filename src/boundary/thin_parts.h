// What the momentum equation needs at sheets, wires and slits besides fixed wall coefficients: the
// links that sheets cut, and the drags that depend on the speed. Nothing here is collective.
#pragma once

#include "boundary/wall_friction.h"
#include "grid/row_list.h"
#include "kernels/momentum/types.h"

struct RenewedDrags;

// The lists are on the device.
typedef struct {
  const PartedFace *parted;
  const RenewedFace *renewed;
  const RenewedDrag *drags;
  int64_t parted_count, renewed_count;
  SortedRows of_rows; // the renewed faces of each surface and part; not in the cut-cell form
  const WallFriction *friction;
} ThinFaces;

typedef struct {
  const Level *level;
  ThinFaces faces[AXES];
  bool has_renewed_drag; // on any rank
} ThinParts;

Status thin_parts_create(ThinParts *thin, const Level *level, const CutCells *cut_cells,
                         const WallFriction friction[AXES], Arena *arena, Error *error);

// predicted += weight rate, for the rate that takes back the viscous coupling across sheets. It is
// also added to `kept`, unless that is NULL.
void thin_parts_part_stage(const ThinParts *thin, const Momentum *equation, double weight,
                           const Field predicted[AXES], const Field *kept);

// Adds that rate to the residual of a SIMPLEC step.
void thin_parts_part_residual(const ThinParts *thin, const Momentum *equation,
                              const SimplecFields *work, Damping damping);

// Sets the arguments of the kernels over one component's renewed faces on a surface, or on the
// part_row of a named part, and returns their count. It is not for the cut-cell form.
int64_t thin_parts_drags_of(const ThinParts *thin, const Momentum *equation, int axis, int row,
                            struct RenewedDrags *args);

// Renews the wall coefficients from the equation's velocity, whose halo must be current. The last
// two arguments are those of RenewedDrags, for the cut-cell form, or else NULL.
void thin_parts_renew_drag(const ThinParts *thin, const Momentum *equation,
                           const Field *viscosities, float *const friction[AXES]);

// Adds the force and the torque of the drags on such a row.
void thin_parts_add_loads(const ThinParts *thin, const Momentum *equation, int row,
                          Reduction *sums);
