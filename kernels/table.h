// Every kernel. Each back end expands these lists once for each precision.
//
// Kernel NAME is the function NAME_cell in kernels/physics. Of any field that it writes, it may
// read only its own cell or, in a sweep over one colour, cells of the other colour and the halo.
#pragma once

#include "kernels/physics/anderson.h"
#include "kernels/physics/centred.h"
#include "kernels/physics/clusters.h"
#include "kernels/physics/contacts.h"
#include "kernels/physics/copies.h"
#include "kernels/physics/diffusion.h"
#include "kernels/physics/dissipation.h"
#include "kernels/physics/eddies.h"
#include "kernels/physics/extrema.h"
#include "kernels/physics/integrals.h"
#include "kernels/physics/obstacles.h"
#include "kernels/physics/outlets.h"
#include "kernels/physics/pressure.h"
#include "kernels/physics/reductions.h"
#include "kernels/physics/scalar_lists.h"
#include "kernels/physics/scalar_system.h"
#include "kernels/physics/simplec.h"
#include "kernels/physics/small_cycle.h"
#include "kernels/physics/smoothing.h"
#include "kernels/physics/stage.h"
#include "kernels/physics/transfer.h"

enum { MAX_VARIANTS = 16 };

// X(name, arguments, variants). The variant is a constant in each compiled form.
#define SWEEPS_IN_BOTH_PRECISIONS(X)                                                               \
  X(fill, Fill, FILL_VARIANTS)                                                                     \
  X(copy, Copy, COPY_VARIANTS)                                                                     \
  X(copy_listed, CopyListed, 1)                                                                    \
  X(move_runs, MoveRuns, MOVE_VARIANTS)                                                            \
  X(set_listed, SetListed, SET_VARIANTS)                                                           \
  X(copy_dense, CopyDense, DENSE_VARIANTS)                                                         \
  X(copy_centred, CopyCentred, CENTRED_VARIANTS)                                                   \
  X(transfer, Transfer, TRANSFER_VARIANTS)                                                         \
  X(blend, Blend, 1)                                                                               \
  X(add_products, AddProducts, 1)                                                                  \
  X(pressure_relax, PressureRelax, PRESSURE_VARIANTS)                                              \
  X(pressure_residual, PressureResidual, 2)                                                        \
  X(diffusion_add, Diffusion, AXES)                                                                \
  X(diffusion_residual, Diffusion, 2 * AXES)                                                       \
  X(supply_solid, SupplySolid, 1)                                                                  \
  X(shift_open, ShiftOpen, 2)                                                                      \
  X(region_shift, RegionPressure, 2)                                                               \
  X(outlet_ghosts, OutletGhosts, 1)                                                                \
  X(outlet_pressure, Outlet, 1)                                                                    \
  X(coarse_source, CoarseSource, 2)                                                                \
  X(simplec_start, SimplecStart, STEADY_VARIANTS)                                                  \
  X(simplec_inertia, SimplecInertia, 1)                                                            \
  X(simplec_correct, SimplecCorrect, 1)                                                            \
  X(stage_predict, StagePredict, PREDICT_VARIANTS)                                                 \
  X(eddy_force, EddyForce, 2)                                                                      \
  X(ib_forcing, IBForcing, 2)                                                                      \
  X(stage_defect, StageDefect, DEFECT_VARIANTS)                                                    \
  X(stage_correct_face, StageCorrectFace, 1)                                                       \
  X(stage_correct, StageCorrect, STAGE_VARIANTS)                                                   \
  X(scalar_stage, ScalarStage, SCHEMES *TRANSPORT_SCHEME)                                          \
  X(scalar_residual, ScalarResidual, RESIDUAL_VARIANTS)                                            \
  X(scalar_inertia, ScalarInertia, 1)                                                              \
  X(flood, Flood, 1)                                                                               \
  X(scalar_shift, ScalarRegion, 1)                                                                 \
  X(scalar_leak, ScalarContacts, 1)                                                                \
  X(sliver_link, ScalarContacts, 1)                                                                \
  X(sliver_check, SmallCells, 1)                                                                   \
  X(cluster_divergence, Clusters, 1)                                                               \
  X(merge, Clusters, MERGE_VARIANTS)                                                               \
  X(by_fluid, ByFluid, FLUID_VARIANTS)                                                             \
  X(add_buoyancy, AddBuoyancy, 2 * AXES)                                                           \
  X(integrate, Integrate, INTEGRATE_VARIANTS)                                                      \
  X(system_residual, ScalarSystem, 2)                                                              \
  X(system_shift, ScalarSystem, 1)                                                                 \
  X(system_spread, ScalarSystem, 1)                                                                \
  X(noise, Noise, 1)

#define SWEEPS_IN_SINGLE_PRECISION(X)                                                              \
  X(mark_live, MarkLive, 2)                                                                        \
  X(spread_walls, SpreadWalls, 2 * AXES)                                                           \
  X(widen_outlet, WidenOutlet, 1)                                                                  \
  X(mark_outlet, MarkOutlet, 1)                                                                    \
  X(fit_wall_coeff, FitWallCoeff, AXES)                                                            \
  X(medium_mark, MediumMark, MEDIUM_VARIANTS)                                                      \
  X(medium_stir, MediumStir, STIR_VARIANTS)                                                        \
  X(system_relax, ScalarSystem, SYSTEM_VARIANTS)                                                   \
  X(simplec_relax, SimplecRelax, 2)                                                                \
  X(anderson_fold, AndersonFields, 2)                                                              \
  X(simplec_drive, SimplecDrive, 1)                                                                \
  X(simplec_defect, SimplecDefect, 1)                                                              \
  X(diffusion_relax, Diffusion, 4 * AXES)

// X(name, arguments, variants, sums, maxima)
#define REDUCTIONS(X)                                                                              \
  X(field_total, FieldTotal, 1, 1, 1)                                                              \
  X(face_total, FieldTotal, AXES, 1, 0)                                                            \
  X(field_largest, FieldTotal, 1, 0, 1)                                                            \
  X(field_search, FieldSearch, 1, 0, 1)                                                            \
  X(field_hash, FieldHash, 1, HASH_PIECES, 0)                                                      \
  X(flow_means, FlowFields, 1, AXES + 1, AXES + 1)                                                 \
  X(flow_totals, FlowFields, TOTAL_VARIANTS, TOTAL_SUMS, 1)                                        \
  X(region_means, RegionPressure, 2, REGION_SUMS, 0)                                               \
  X(outlet_flows, Outlet, 1, OUTLET_SUMS, 0)                                                       \
  X(box_loads, Contacts, 1, LOAD_SUMS, 0)                                                          \
  X(face_loads, Contacts, 1, LOAD_SUMS, 0)                                                         \
  X(cell_loads, Contacts, 1, LOAD_SUMS, 0)                                                         \
  X(wall_units, Contacts, 2, 2, 0)                                                                 \
  X(eddy_viscosity, EddyViscosity, EDDY_VARIANTS, 0, 1)                                            \
  X(pressure_worst, PressureEquation, 2, 0, 1)                                                     \
  X(pressure_regular_rows, PressureEquation, 1, 0, REGULAR_ROWS_MAXIMA)                            \
  X(pressure_products, PressureProducts, 2, PRODUCT_SUMS, 0)                                       \
  X(simplec_bulk, SimplecBulk, 1, BULK_SUMS, 0)                                                    \
  X(simplec_norms, SimplecNorms, 1, NORM_SUMS, NORM_MAXIMA)                                        \
  X(anderson_record, AndersonFields, 2, ANDERSON_SUMS, 0)                                          \
  X(anderson_products, AndersonFields, 2, ANDERSON_BATCH, 0)                                       \
  X(anderson_mix, AndersonFields, 2, 0, AXES)                                                      \
  X(scalar_range, ScalarRange, 2, 0, 2)                                                            \
  X(scalar_dissipation, Transport, SCHEMES, DISSIPATION_SUMS, 0)                                   \
  X(scalar_totals, ScalarRegion, 1, SCALAR_SUMS, 0)                                                \
  X(scalar_flows, ScalarContacts, 1, 1, 0)                                                         \
  X(small_cell_rates, SmallCells, 1, 0, 2)                                                         \
  X(system_level, ScalarSystem, 1, 2, 0)                                                           \
  X(system_norms, ScalarSystem, 1, 1, 1)                                                           \
  X(stage_means, StageCorrect, 1, STAGE_SUMS, 0)                                                   \
  X(stage_overlaps, StageOverlaps, 2, AXES, 0)                                                     \
  X(stage_rates, StageRates, TOTAL_VARIANTS, 1, RATE_MAXIMA)

#define ALL_SWEEPS(X) SWEEPS_IN_BOTH_PRECISIONS(X) SWEEPS_IN_SINGLE_PRECISION(X)

// The last two are many sweeps in one, which a back end writes out for itself.
#define ALL_KERNELS(X)                                                                             \
  ALL_SWEEPS(X) REDUCTIONS(X) X(pressure_smooth, Smoothing) X(small_cycle, SmallCycle)

// The sweeps that exist in the precision being compiled.
#ifdef KERNELS_SINGLE
#define COMPILED_SWEEPS ALL_SWEEPS
#else
#define COMPILED_SWEEPS SWEEPS_IN_BOTH_PRECISIONS
#endif

#define KERNEL_ID(name, ...) KERNEL_##name,
typedef enum { ALL_KERNELS(KERNEL_ID) KERNEL_COUNT } KernelId;
#undef KERNEL_ID
