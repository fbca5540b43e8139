#include "model/scenario/job.hpp"

#include "model/support/json.hpp"

namespace cotenant {

COTENANT_JSON_FIELDS(placement, tenant, rank, device, units, units_asked, units_shared)
COTENANT_JSON_FIELDS(job, whole, workers, seed, depth)

}  // namespace cotenant
