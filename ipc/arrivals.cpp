#include "ipc/arrivals.hpp"

#include "ipc/tally.hpp"

namespace cotenant::ipc {

namespace {

constexpr std::uint64_t given_up_bit = std::uint64_t{1} << 63U;

/// Workers that share a queue all draw the schedule of rank 0.
int own_rank(const ipc::contract& contract) {
  return contract.dispatch == dispatch_mode::shared ? 0 : contract.rank;
}

}  // namespace

arrivals::arrivals(const ipc::contract& contract, std::atomic<std::uint64_t>& tickets)
    : kind_(contract.arrival),
      tickets_(contract.dispatch == dispatch_mode::shared ? &tickets : nullptr),
      mean_gap_s_((shared() ? 1 : contract.procs) / contract.rate.value_or(1)),
      random_(contract.seed + static_cast<std::uint64_t>(own_rank(contract))),
      // Workers with uniform arrivals of their own take turns, instead of all starting together.
      offset_s_(kind_ == arrival_kind::poisson ? draw_gap()
                                               : own_rank(contract) / contract.rate.value_or(1)) {}

double arrivals::draw_gap() {
  return mean_gap_s_ *
         (kind_ == arrival_kind::poisson ? std::exponential_distribution<double>{}(random_) : 1);
}

void arrivals::start(instant origin) { origin_ = origin; }

instant arrivals::arrival(std::uint64_t number) {
  for (; drawn_ < number; ++drawn_) {
    offset_s_ += draw_gap();
  }
  return origin_ + from_seconds(offset_s_);
}

instant arrivals::next() {
  if (!next_) {
    const std::uint64_t ticket = shared() ? tickets_->fetch_add(1) : started_;
    given_up_ = (ticket & given_up_bit) != 0;
    next_ = arrival(ticket & ~given_up_bit);
  }
  return *next_;
}

void arrivals::advance() {
  next_.reset();
  ++started_;
}

std::optional<instant> arrivals::give_up() {
  const std::uint64_t ticket = shared() ? tickets_->fetch_or(given_up_bit) : started_;
  return (ticket & given_up_bit) != 0 ? std::nullopt : std::optional{arrival(ticket)};
}

}  // namespace cotenant::ipc
