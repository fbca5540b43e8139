#include "model/scenario/job.hpp"

#include "model/support/json.hpp"

namespace cotenant::inline model {

COTENANT_JSON_FIELDS(placement, tenant, rank, device, units, units_asked, units_shared, visible_as,
                     site_units)

}  // namespace cotenant::inline model
