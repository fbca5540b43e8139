#include "ipc/arrivals.hpp"

namespace cotenant::ipc {

arrivals::arrivals(const ipc::contract& contract)
    : kind_(contract.arrival),
      mean_gap_s_(contract.procs / contract.rate.value_or(1)),
      phase_(static_cast<double>(contract.rank) / contract.procs),
      random_(contract.seed) {}

void arrivals::advance() {
  offset_s_ +=
      mean_gap_s_ *
      (kind_ == arrival_kind::poisson ? std::exponential_distribution<double>{}(random_) : 1);
}

void arrivals::restart(instant origin) {
  origin_ = origin;
  offset_s_ = kind_ == arrival_kind::uniform ? phase_ * mean_gap_s_ : 0;
  if (kind_ == arrival_kind::poisson) {
    advance();
  }
}

}  // namespace cotenant::ipc
