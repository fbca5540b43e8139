#include "ipc/arrivals.hpp"

#include <cmath>

namespace cotenant::ipc {

namespace {

constexpr std::uint64_t given_up_bit = std::uint64_t{1} << 63U;

// A time after every window that still fits the clock.
constexpr double never_s = 1e9;
// A longer backlog is estimated from the rate, not drawn arrival by arrival. The estimate is within
// 0.3%.
constexpr double most_drawn_backlog = 1e5;

}  // namespace

arrivals::arrivals(const ipc::contract& contract, std::atomic<std::uint64_t>& tickets)
    : kind_(contract.arrival),
      tickets_(contract.dispatch == dispatch_mode::shared ? &tickets : nullptr),
      trace_(contract.trace ? std::make_shared<trace_view>(*contract.trace) : nullptr),
      // Workers that share a queue all draw the schedule of rank 0.
      queues_(shared() ? 1 : static_cast<std::uint64_t>(contract.procs)),
      queue_(shared() ? 0 : static_cast<std::uint64_t>(contract.rank)),
      mean_gap_s_(static_cast<double>(queues_) / contract.rate.value_or(1)),
      seed_(contract.seed + queue_) {
  if (contract.rate == 0.0) {
    mean_gap_s_ = 0;
  }
  rewind();
}

void arrivals::rewind() {
  random_.seed(seed_);
  drawn_ = 0;
  if (mean_gap_s_ == 0) {
    offset_s_ = never_s;
  } else if (kind_ == arrival_kind::poisson) {
    offset_s_ = draw_gap();
  } else {
    // Workers with uniform arrivals of their own take turns, instead of all starting together.
    offset_s_ = mean_gap_s_ * static_cast<double>(queue_) / static_cast<double>(queues_);
  }
}

double arrivals::draw_gap() {
  return mean_gap_s_ *
         (kind_ == arrival_kind::poisson ? std::exponential_distribution<double>{}(random_) : 1);
}

void arrivals::start(const ipc::window& window) {
  origin_ = trace_ ? window.opens : window.warm_up_begins;
  if (trace_) {
    // After a part, its start stands in for the load that would follow.
    last_ = trace_->is_cut() ? instant::max() : window.closes;
    warm_up_arrivals_ =
        static_cast<std::uint64_t>(to_seconds(window.opens - window.warm_up_begins) / mean_gap_s_ *
                                   static_cast<double>(queues_));
  }
}

instant arrivals::replayed_arrival(std::uint64_t number) {
  const std::uint64_t of_tenant = (number * queues_) + queue_;
  const bool warms_up = of_tenant < warm_up_arrivals_;
  // The warm-up takes the last rows, so that it leaves the first in no cache.
  const std::uint64_t warm_up_rows = ((warm_up_arrivals_ / trace_->size()) + 1) * trace_->size();
  row_ = warm_up_rows - warm_up_arrivals_ + of_tenant;
  const double place = warms_up ? -static_cast<double>(warm_up_arrivals_ - of_tenant)
                                : trace_->place_of(of_tenant - warm_up_arrivals_);
  const instant time = origin_ + from_seconds(place * mean_gap_s_ / static_cast<double>(queues_));
  return time < last_ ? time : origin_ + from_seconds(never_s);
}

instant arrivals::arrival(std::uint64_t number) {
  if (trace_) {
    return replayed_arrival(number);
  }
  if (number < drawn_) {
    rewind();
  }
  for (; drawn_ < number; ++drawn_) {
    offset_s_ += draw_gap();
  }
  return origin_ + from_seconds(offset_s_);
}

instant arrivals::next() {
  if (!next_) {
    ticket_ = shared() ? tickets_->fetch_add(1) : started_;
    next_ = arrival(ticket_ & ~given_up_bit);
  }
  return *next_;
}

query_times arrivals::take(instant time) {
  const instant scheduled = next();
  next_.reset();
  return {.started = time,
          .submitted = time,
          .scheduled = scheduled,
          .number = started_++,
          .given_up = (ticket_ & given_up_bit) != 0};
}

void arrivals::give_up(tally& counters, instant time, const ipc::window& window,
                       const query_times* last_counted) {
  const bool goes_back = last_counted != nullptr && !shared();
  const std::uint64_t own = goes_back ? last_counted->number + 1 : started_;
  const std::uint64_t ticket = shared() ? tickets_->fetch_or(given_up_bit) : own;
  if ((ticket & given_up_bit) != 0) {
    return;
  }
  if (!trace_) {
    const instant from = goes_back ? last_counted->scheduled.value_or(time) : arrival(ticket);
    if (from >= window.closes) {
      return;
    }
    if (to_seconds(window.closes - from) > most_drawn_backlog * mean_gap_s_) {
      counters.give_up(from, time, 1 / mean_gap_s_, window);
      return;
    }
  }
  const std::uint64_t current_row = row_;
  for (std::uint64_t number = ticket; arrival(number) < window.closes; ++number) {
    if (const instant arrived = arrival(number); arrived >= window.opens) {
      counters.latencies().record(time - arrived);
      ++counters.unfinished;
    }
  }
  row_ = current_row;
}

}  // namespace cotenant::ipc
