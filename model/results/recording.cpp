#include "model/results/recording.hpp"

#include "model/support/json.hpp"

namespace cotenant::inline model {

COTENANT_JSON_FIELDS(worker_recording, unmasked_kernels, complete_until_ns, priorities)

}  // namespace cotenant::inline model
