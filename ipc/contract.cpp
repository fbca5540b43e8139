#include "ipc/contract.hpp"

#include <stdexcept>

#include "model/support/json.hpp"

namespace cotenant::ipc {

COTENANT_JSON_FIELDS(contract, needs_version, procs, rate, arrival, dispatch, trace, start_delay_ns,
                     joins, seed, wait, warm_up_queries, settings)

ipc::contract contract_of(const json& job, std::size_t worker) {
  const json& placement = job.at("workers").at(worker);
  const json& terms = job.at("contracts").at(placement.at("tenant").get<std::size_t>());
  if (terms.at("needs_version") > contract_version) {
    throw std::runtime_error(client_too_old);
  }
  auto contract = terms.get<ipc::contract>();
  placement.at("rank").get_to(contract.rank);

  return contract;
}

}  // namespace cotenant::ipc
