#include "workloads/group/run/step_runner.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <stdexcept>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

#include <unistd.h>

#include <fmt/format.h>

#include "device/instruments.hpp"
#include "device/memory_sharing.hpp"
#include "workloads/group/run/group_work.hpp"

namespace cotenant::workloads {
namespace {

using namespace std::chrono_literals;

// Beyond any count of steps, and still positive for a comparison that is signed.
constexpr std::uint64_t released = std::uint64_t{1} << 62U;

// Between two polls this far apart, it is not known when a step ended.
constexpr auto longest_seen_gap = 500us;

/// The whole pages that hold the group's seats.
device::buffer map_seats(const ipc::group& group) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  auto* const first = reinterpret_cast<char*>(&group.seat_of(0));
  char* const begin = first - (reinterpret_cast<std::uintptr_t>(first) % page);
  const auto bytes = static_cast<std::size_t>(
      reinterpret_cast<char*>(&group.seat_of(group.size() - 1) + 1) - begin);
  return device::map_host_memory(begin, (bytes + page - 1) / page * page);
}

}  // namespace

step_runner::step_runner(device::context& context, device::stream& queue, const ipc::group& group,
                         std::vector<group_step> steps, const options& chosen)
    : queue_(&queue),
      group_(&group),
      steps_(std::move(steps)),
      wait_(chosen.wait),
      has_unit_for_each_rank_(context.facts().is_host || context.facts().units >= group.size()),
      kernel_limit_(chosen.kernel_limit),
      queries_(chosen.lanes),
      counter_table_(
          context.allocate(sizeof(device::counter_table), device::memory_place::device)) {
  device::counter_table table{.limit_ticks = context.facts().ticks_in(chosen.kernel_limit)};
  if (wait_ == peer_wait_mode::host) {
    while (step_ends_.size() < chosen.lanes) {
      step_ends_.push_back(context.create_event(device::event_use::ordering));
    }
    if (chosen.host_wait == wait_mode::spin) {
      signalled_ = context.allocate(sizeof(std::uint64_t), device::memory_place::mapped);
      *signalled_.on_host<std::uint64_t>() = 0;
      table.own_counter = signalled_.on_device<std::uint64_t>();
    }
  } else {
    seats_ = map_seats(group);
    table.counters = mapped(group.seat_of(0).steps);
    table.stride =
        static_cast<std::size_t>(mapped(group.seat_of(1 % group.size()).steps) - table.counters);
    table.own_counter = mapped(group.seat_of(group.rank()).steps);
    table.timed_out = mapped(group.seat_of(group.rank()).timed_out);
    releaser_ =
        std::jthread{[this](const std::stop_token& stop) { release_waits_if_abandoned(stop); }};
  }
  upload(queue, counter_table_.on_device<void>(), std::vector{table});
}

step_runner::~step_runner() {
  try {
    queue_->synchronize();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first failure is reported
  }
}

/// It has a thread of its own, because the worker's can be blocked in a launch behind a wait. It
/// writes again and again, because streams that drain write their lower counts.
void step_runner::release_waits_if_abandoned(const std::stop_token& stop) const {
  while (!stop.stop_requested()) {
    for (int rank = 0; group_->abandoned() && rank < group_->size(); ++rank) {
      group_->seat_of(rank).steps = released;
    }
    std::this_thread::sleep_for(group_->abandoned() ? 100us : 20ms);
  }
}

std::uint64_t step_runner::finished_steps() const { return group_->seat_of(group_->rank()).steps; }

const group_step& step_runner::step_at(std::uint64_t step) const {
  return steps_[step % steps_.size()];
}

std::uint64_t step_runner::count_needed_by(std::uint64_t step) const {
  return step - (step % steps_.size()) + step_at(step).needs.steps;
}

/// A bit for each rank that the step still has to wait for.
std::uint32_t step_runner::peers_behind(std::uint64_t step) const {
  const std::uint64_t needed = count_needed_by(step);
  std::uint32_t behind = step_at(step).needs.ranks;
  for (int rank = 0; rank < group_->size(); ++rank) {
    if ((behind & bit_of(rank)) != 0 && group_->seat_of(rank).steps >= needed) {
      behind &= ~bit_of(rank);
    }
  }
  return behind;
}

std::uint64_t* step_runner::mapped(std::atomic<std::uint64_t>& counter) const {
  return reinterpret_cast<std::uint64_t*>(
      seats_.on_device<char>() + (reinterpret_cast<char*>(&counter) - seats_.on_host<char>()));
}

void step_runner::issue_work(std::uint64_t step, const device::counter_orders& orders) {
  if (const auto& issue = step_at(step).issue) {
    group_query& query = queries_[step / steps_.size() % queries_.size()];
    query.counters = orders;
    issue(*queue_, query);
  }
}

void step_runner::issue_with_waits(std::uint64_t step) {
  const group_step& work = step_at(step);
  ipc::group_seat& own = group_->seat_of(group_->rank());
  device::counter_orders orders{.table = counter_table_.on_device<device::counter_table>(),
                                .awaited = peers_behind(step),
                                .least = count_needed_by(step),
                                .signal = step + 1};
  if (!work.issue && orders.awaited == 0 && own.steps == step) {
    own.steps = orders.signal;  // the stream has nothing to do or to wait for
    return;
  }
  if (wait_ == peer_wait_mode::stream) {
    for (int rank = 0; rank < group_->size(); ++rank) {
      if ((orders.awaited & bit_of(rank)) != 0) {
        queue_->wait_for_value(mapped(group_->seat_of(rank).steps), orders.least);
      }
    }
    orders.awaited = 0;
  } else if (work.issue && orders.awaited != 0 && !(work.can_wait && has_unit_for_each_rank_)) {
    // A step's own block may fill a unit while it spins, and this kernel does not.
    queue_->launch(device::counter_kernel(
        {.table = orders.table, .awaited = orders.awaited, .least = orders.least}));
    orders.awaited = 0;
  }
  issue_work(step, orders);
  if (work.can_signal) {
    return;
  }
  if (wait_ == peer_wait_mode::stream) {
    queue_->write_value(mapped(own.steps), orders.signal);
  } else {
    queue_->launch(device::counter_kernel(orders));
  }
}

bool step_runner::ends_with_event(std::uint64_t step) const {
  return step_at(step).issue &&
         (!step_at(step).can_signal || signalled_.on_host<void>() == nullptr);
}

bool step_runner::has_ended(std::uint64_t step) const {
  if (ends_with_event(step)) {
    return step_ends_[step % step_ends_.size()]->reached();
  }
  return !step_at(step).issue || std::atomic_ref{*signalled_.on_host<std::uint64_t>()} > step;
}

void step_runner::advance_on_host() {
  while (true) {
    if (handed_on_ < issued_ && has_ended(handed_on_)) {
      group_->seat_of(group_->rank()).steps = ++handed_on_;
    } else if (issued_ < std::min(submitted_, handed_on_ + step_ends_.size()) &&
               peers_behind(issued_) == 0) {
      group_->throw_if_abandoned();  // a peer may have freed its memory since
      note_time(false);
      issue_work(issued_, {.table = counter_table_.on_device<device::counter_table>(),
                           .signal = ends_with_event(issued_) ? 0 : issued_ + 1});
      if (ends_with_event(issued_)) {
        queue_->record(*step_ends_[issued_ % step_ends_.size()]);
      }
      note_time(true);
      ++issued_;
    } else {
      return;
    }
  }
}

/// Charges the time since the last call to the state that was seen then.
void step_runner::note_time(bool is_certain) {
  const ipc::instant time = ipc::now();
  const std::uint64_t finished = finished_steps();
  const bool is_working = finished < submitted_ && peers_behind(finished) == 0;
  if (const auto window = group_->window()) {
    if (noted_ <= window->opens) {
      times_.working_s = times_.unseen_s = 0;  // the window may have been opened anew
    }
    const double inside_s = to_seconds(window->overlap(noted_, time));
    times_.working_s += is_working_ ? inside_s : 0;
    if (!is_certain && time - noted_ > longest_seen_gap &&
        (is_working != is_working_ || finished != finished_when_noted_)) {
      times_.unseen_s += inside_s;
    }
  }
  // A rank whose own step never ends is the one that hangs, and not those that wait for it.
  if (!is_working || finished != finished_when_noted_) {
    group_->beat();
  }
  noted_ = time;
  finished_when_noted_ = finished;
  is_working_ = is_working;
}

/// A counter alone would never show that the device has failed.
void step_runner::check_device(ipc::instant time) {
  if (time - device_checked_ < 1ms) {
    return;
  }
  device_checked_ = time;
  static_cast<void>(queue_->idle());
  if (group_->seat_of(group_->rank()).timed_out != 0) {
    throw std::runtime_error(
        fmt::format("its kernel gave up waiting for another rank after {}; if the work is just "
                    "slow, raise --timeout",
                    duration_text(kernel_limit_)));
  }
}

std::uint64_t step_runner::submit(const group_query& query) {
  const std::uint64_t number = submitted_ / steps_.size();
  queries_[number % queries_.size()] = query;
  const bool was_idle = finished_when_noted_ == submitted_;
  submitted_ += steps_.size();
  note_time(was_idle);
  if (wait_ == peer_wait_mode::host) {
    advance_on_host();
  }
  while (wait_ != peer_wait_mode::host && issued_ < submitted_) {
    issue_with_waits(issued_++);
    note_time(false);
  }
  return number;
}

bool step_runner::poll(std::uint64_t query) {
  if (wait_ == peer_wait_mode::host) {
    advance_on_host();
  }
  note_time(false);
  // After the counter was read, since in an abandoned trial it stands for no result.
  group_->throw_if_abandoned();
  check_device(noted_);
  return finished_when_noted_ >= (query + 1) * steps_.size();
}

void step_runner::pause() {
  if (step_ends_.size() == 1 && handed_on_ < issued_ && ends_with_event(handed_on_)) {
    step_ends_.front()->synchronize();
    note_time(true);
  } else {
    group_->pause();
  }
}

rank_record step_runner::take_times() {
  times_.rank = group_->rank();
  times_.ranks = group_->size();
  return std::exchange(times_, {});
}

}  // namespace cotenant::workloads
