#include "ipc/arrivals.hpp"

namespace cotenant::ipc {

arrivals::arrivals(const model::settings& settings, int rank, std::uint64_t seed)
    : kind_(settings.arrival),
      mean_gap_s_(settings.procs / settings.rate.qps),
      phase_(static_cast<double>(rank) / settings.procs),
      random_(seed) {}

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
