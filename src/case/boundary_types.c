#include "case/boundary_types.h"

const BoundaryTraits BOUNDARY_TRAITS[BOUNDARY_TYPES] = {
    [BOUNDARY_WALL] = {.fixes_normal_velocity = true,
                       .fixes_tangential_velocity = true,
                       .scalar_rule = SCALAR_ZERO_FLUX_BY_DEFAULT},
    [BOUNDARY_SLIP] = {.fixes_normal_velocity = true, .scalar_rule = SCALAR_ZERO_FLUX_BY_DEFAULT},
    [BOUNDARY_INLET] = {.fixes_normal_velocity = true,
                        .fixes_tangential_velocity = true,
                        .is_permeable = true,
                        .scalar_rule = SCALAR_VALUE_REQUIRED},
    [BOUNDARY_OUTLET] = {.fixes_pressure = true,
                         .is_permeable = true,
                         .scalar_rule = SCALAR_VALUE_ON_BACKFLOW},
    [BOUNDARY_METERED_OUTLET] = {.fixes_normal_velocity = true,
                                 .is_permeable = true,
                                 .scalar_rule = SCALAR_VALUE_ON_BACKFLOW},
};
