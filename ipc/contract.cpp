#include "ipc/contract.hpp"

#include "model/support/json.hpp"

namespace cotenant::ipc {

COTENANT_JSON_FIELDS(contract, procs, rate, arrival, dispatch, trace, start_delay_ns, joins, seed,
                     wait, warm_up_queries, settings, limits_ns)

ipc::contract contract_of(const json& job, std::size_t worker) {
  const json& placement = job.at("workers").at(worker);
  const json& terms = job.at("contracts").at(placement.at("tenant").get<std::size_t>());
  auto contract = terms.get<ipc::contract>();
  placement.at("rank").get_to(contract.rank);

  return contract;
}

}  // namespace cotenant::ipc
