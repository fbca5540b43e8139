#include "analysis/prediction/simulated_worker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/lists.hpp"

namespace cotenant::analysis {
namespace {

/// A server that works on several requests at once is held up for only a part of each one's time.
service_record holdups_of(service_record times, const behaviour& program) {
  if (program.loads.size() > 1 && times.sum_s > 0) {
    const double at_capacity_s = program.mean_ns / program.gain_from_crowding / 1e9;
    const double part =
        std::max(at_capacity_s / times.mean_s(), 1 / static_cast<double>(program.loads.size()));
    times.sum_s *= part;
    times.sum_of_squares *= part * part;
  }
  return times;
}

}  // namespace

simulated_worker::simulated_worker(simulation::machine& machine, std::size_t number,
                                   const worker_plan& plan, const ipc::window& window,
                                   std::atomic<std::uint64_t>& tickets)
    : machine_(&machine),
      number_(number),
      plan_(&plan),
      window_(window.delayed_by(plan.contract.start_delay())),
      random_(~plan.contract.seed - static_cast<std::uint64_t>(plan.contract.rank)),
      lanes_(static_cast<std::size_t>(plan.setup.lanes)) {
  counters_.follow(window_);
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    free_lanes_.push_back(lane);
  }
  if (plan.contract.rate) {
    arrivals_.emplace(plan.contract_of_arrivals(), tickets).start(window_);
  } else {
    sent_.assign(static_cast<std::size_t>(plan.clients), window_.warm_up_begins);
  }
  machine.events().after(ns_of(window_.warm_up_begins - now()), [this] { admit(); });
}

ipc::instant simulated_worker::now() const {
  return ipc::instant{nanoseconds{std::llround(machine_->events().now_ns())}};
}

/// cotenant's own loop spins while it waits for an arrival, unless it is told to block.
double simulated_worker::idle_threads() const {
  return plan_->contract.joins && plan_->contract.effective_wait() == wait_mode::spin ? 1 : 0;
}

void simulated_worker::admit() {
  for (; !free_lanes_.empty() && !sent_.empty(); sent_.pop_front()) {
    start({.started = sent_.front()});
  }
  while (arrivals_ && !free_lanes_.empty() && !awaits_arrival_) {
    if (!has_taken_all_ && now() > window_.closes + window_.grace()) {
      arrivals_->give_up(counters_, now(), window_);
      has_taken_all_ = true;
    }
    const ipc::instant due = arrivals_->next();
    has_taken_all_ |= due >= window_.closes;
    if (due <= now()) {
      start(arrivals_->take(now()));
      continue;
    }
    counters_.last_caught_up = due;
    awaits_arrival_ = true;
    machine_->cpus().add_threads(idle_threads());
    machine_->events().after(ns_of(due - now()), [this] {
      machine_->cpus().add_threads(-idle_threads());
      awaits_arrival_ = false;
      admit();
    });
  }
}

/// Lengths are dealt like cards, so that their mean has no luck in it.
std::size_t simulated_worker::draw_rank() {
  if (deck_.empty()) {
    deck_.resize(plan_->behaviour->lengths_ns.size());
    std::iota(deck_.begin(), deck_.end(), 0);
  }
  std::swap(deck_[random_() % deck_.size()], deck_.back());
  const std::size_t rank = deck_.back();
  deck_.pop_back();
  return rank;
}

void simulated_worker::start(const ipc::query_times& times) {
  const behaviour& program = *plan_->behaviour;
  const std::size_t lane = free_lanes_.back();
  free_lanes_.pop_back();
  has_taken_all_ |= times.given_up || (!arrivals_ && times.started >= window_.closes);
  lanes_[lane] = {.times = times, .admitted = now(), .counts = !has_taken_all_};

  // A long query is more likely to be like the longest of those that were recorded.
  const std::size_t rank = draw_rank();
  const behaviour::timed_recipe& chosen =
      program.recipes[rank * program.recipes.size() / program.lengths_ns.size()];
  simulation::query_load load = program.loads[lanes_.size() - free_lanes_.size() - 1];
  load.pace *= program.lengths_ns[rank] / chosen.alone_ns;
  if (times.scheduled && free_lanes_.size() + 1 == lanes_.size()) {
    const double rested = ns_of(now() - last_completed_) - program.pause_ns;
    load.coldness =
        std::lerp(1.0, program.coldness, std::clamp(rested / program.mean_ns, 0.0, 1.0));
  }
  machine_->lane(number_, lane).run(chosen.steps, load, [this, lane] { complete(lane); });
}

void simulated_worker::complete(std::size_t lane) {
  constexpr std::size_t most_kept = 20'000;
  running_query query = std::exchange(lanes_[lane], std::nullopt).value_or(running_query{});
  query.times.submitted = query.times.started;
  query.times.completed = last_completed_ = now();
  if (query.counts) {
    counters_.count(query.times, window_);
  }
  if (now() >= window_.opens) {
    service_.add(to_seconds(now() - query.admitted));
  }
  if (query.counts && query.times.scheduled && served_.size() < most_kept) {
    served_.push_back(
        {ns_of(*query.times.scheduled - window_.opens), ns_of(now() - query.admitted)});
  }
  if (now() >= window_.opens && earliest_.size() < most_kept) {
    earliest_.push_back(query.times);
  }
  machine_->events().after(plan_->behaviour->pause_ns, [this, lane] {
    free_lanes_.push_back(lane);
    if (!arrivals_) {
      sent_.push_back(now());
    }
    admit();
  });
}

bool simulated_worker::has_counted_all() const {
  return has_taken_all_ &&
         std::ranges::none_of(lanes_, [](const auto& each) { return each && each->counts; });
}

worker_result simulated_worker::finish() {
  for (const auto& each : lanes_) {
    if (each && each->counts) {
      ipc::query_times times = each->times;
      times.completed = now();
      counters_.count_starved(times, window_);
    }
  }
  if (arrivals_ && !has_taken_all_) {
    arrivals_->give_up(counters_, now(), window_);
  }
  const nanoseconds length = window_.closes - window_.opens;
  const double busy_lanes = service_.mean_s() * counters_.queries / to_seconds(length);
  const auto& loads = plan_->behaviour->loads;
  const std::size_t usual = std::min(static_cast<std::size_t>(busy_lanes), loads.size() - 1);
  // A query that only computes takes the same CPU time however long it waits for it.
  const bool only_computes = plan_->behaviour->recipes.front().steps.steps.empty();
  const double crowding =
      only_computes
          ? std::max(1e9 * service_.mean_s() / plan_->behaviour->mean_ns / loads[usual].pace, 1.0)
          : 1;
  return {.tenant = static_cast<int>(plan_->tenant),
          .queries = counters_.queries * plan_->behaviour->worth,
          .cpu_cores_used = (busy_lanes * loads[usual].cores / crowding) +
                            (std::max(1 - busy_lanes, 0.0) * idle_threads()),
          .latency = latency_histogram{counters_.recorders.front()},
          .unfinished = counters_.unfinished,
          .backlogged = arrivals_ && counters_.last_caught_up < window_.opens + (length / 4),
          .starved = counters_.starved != 0,
          .service = counters_.service,
          .holdup = holdups_of(counters_.holdup, *plan_->behaviour),
          .carried_in_s = to_seconds(counters_.carried_in),
          .delay_s = to_seconds(plan_->contract.start_delay())};
}

double simulated_worker::queries_within(nanoseconds length) const {
  const ipc::instant opens = window_.opens - plan_->contract.start_delay();
  const ipc::window stretch{.opens = opens, .closes = opens + length};
  return plan_->behaviour->worth * sum_of(earliest_, [&](const ipc::query_times& each) {
           return ns_of(stretch.overlap(each.started, each.completed)) /
                  std::max(ns_of(each.completed - each.started), 1.0);
         });
}

std::optional<double> simulated_worker::service_ns() const {
  return service_.count > 0 ? std::optional{1e9 * service_.mean_s()} : std::nullopt;
}

}  // namespace cotenant::analysis
