#include "analysis/simulation/context.hpp"

#include <algorithm>

#include "analysis/simulation/block_time.hpp"

namespace cotenant::analysis::simulation {

context::context(event_queue& events, time_slicer& slicer, power_model& power,
                 const card& constants, const std::map<std::size_t, sm_user>& workers)
    : events_(&events),
      slicer_(&slicer),
      power_(&power),
      clock_(events, 0),
      sms_(constants.sms),
      clients_(workers.rbegin()->first + 1) {
  for (const auto& [worker, rights] : workers) {
    clients_[worker] = {rights, {}, static_cast<double>(rights.most.value_or(2 * constants.sms))};
  }
  std::map<std::vector<std::size_t>, double> sms_by_users;
  for (int sm = 0; sm < constants.sms; ++sm) {
    std::vector<std::size_t> users;
    for (const auto& [worker, rights] : workers) {
      if (rights.mask.empty() || rights.mask.contains(sm)) {
        users.push_back(worker);
      }
    }
    ++sms_by_users[users];
  }
  for (const auto& [users, sms] : sms_by_users) {
    zones_.push_back({.sms = sms, .room = sms, .is_shared = users.size() > 1});
    for (const std::size_t worker : users) {
      clients_[worker].zones.push_back(&zones_.back());
    }
  }
}

void context::submit(operation& kernel) {
  if (kernels_++ == 0) {
    slicer_->request(clock_);
  }
  // Once processes have taken turns, the GPU starts each kernel sooner after the one before.
  constexpr double sooner_ns = 240;
  const double gap_ns = slicer_->has_switched()
                            ? std::max(kernel.gap_ns - sooner_ns, kernel.gap_ns / 4)
                            : kernel.gap_ns;
  const double delay_ns = gap_ns + hindrance_ns(kernel);
  clients_[kernel.worker].launched_ns = clock_.now_ns();
  if (kernel.plan->blocks > 0) {
    clock_.after(delay_ns, [this, &kernel] { enqueue(kernel); });
    return;
  }
  clock_.after(delay_ns + kernel.own_run_ns(), [this, &kernel] {
    kernel.started_ns = events_->now_ns() - kernel.own_run_ns();
    finish(kernel);
  });
}

/// What the other clients add to the gap before a kernel.
double context::hindrance_ns(const operation& kernel) const {
  // All clients' kernels pass through one front end, where each recent one is in the way.
  constexpr double recent_ns = 6000;
  constexpr double in_the_way_ns = 480;
  // A kernel that passes others waits for their blocks to drain, which a busy memory draws out.
  constexpr double draining_ns = 8000;
  double delay_ns = 0;
  for (const client& each : clients_) {
    if (&each != &clients_[kernel.worker] && clock_.now_ns() - each.launched_ns < recent_ns) {
      delay_ns += in_the_way_ns;
    }
  }
  if (!is_low(&kernel) && !waiting_.empty() && is_low(waiting_.back())) {
    const double others = memory_.load_of_others(kernel.worker).traffic;
    delay_ns += draining_ns * others * others;
  }
  return delay_ns;
}

bool context::is_low(const operation* kernel) const {
  return clients_[kernel->worker].low_priority;
}

void context::enqueue(operation& kernel) {
  kernel.unplaced_blocks = kernel.plan->blocks;
  const auto first_low = std::ranges::find_if(waiting_, std::bind_front(&context::is_low, this));
  waiting_.insert(is_low(&kernel) ? waiting_.end() : first_low, &kernel);
  place_blocks(0);
}

void context::place_blocks(double hole) {
  for (zone& each : zones_) {
    each.is_claimed = false;
  }
  for (operation* const kernel : waiting_) {
    client& owner = clients_[kernel->worker];
    for (zone* const place : owner.zones) {
      if (place->is_claimed || place->room < rounding) {
        continue;
      }
      const bool has_share_left = place->room < owner.room;
      if (wave placed = next_wave(*kernel, owner, *place, hole); placed.blocks > 0) {
        start(placed);
      }
      place->is_claimed = kernel->unplaced_blocks > 0 && has_share_left;
    }
  }
  std::erase_if(waiting_, [](const operation* each) { return each->unplaced_blocks == 0; });
}

void context::draw_power() {
  power_->draw(drawing_ * (clock_.now_ns() - drawn_until_ns_));
  drawn_until_ns_ = clock_.now_ns();
}

void context::occupy(const wave& placed, int sign) {
  placed.occupy(sign);
  memory_.add(placed.kernel->worker, placed.load, sign, clock_.now_ns());
  drawing_ += sign * placed.power;
}

void context::start(wave& placed) {
  operation& kernel = *placed.kernel;
  draw_power();
  time_wave(placed, {&memory_, clock_.now_ns(), power_->slowdown_at(events_->now_ns())});
  if (kernel.unplaced_blocks == kernel.plan->blocks) {
    kernel.started_ns = events_->now_ns();
  }
  if (placed.block_ns < long_block_ns && placed.blocks < kernel.unplaced_blocks) {
    run_rounds(placed);
  } else {
    run_once(placed);
  }
}

/// A wave keeps its speed and its room, so it must end before either is far out of date. If it has
/// all the SMs and no kernel can pass it, only the GPU's clock changes.
double context::longest_wave_ns(const wave& placed) const {
  if (placed.owner->low_priority) {
    return 4000;
  }
  return placed.room > sms_ - rounding ? power_model::step_ns : 12'000;
}

/// Short blocks hand their room on to the next, for several rounds in one event. Room that opens
/// meanwhile joins the wave. The last blocks are left, since later kernels wait until those start.
void context::run_rounds(const wave& placed) {
  operation& kernel = *placed.kernel;
  const auto count_as_placed = [&](double time_ns) {
    const double blocks = static_cast<double>(placed.blocks) * time_ns / placed.block_ns;
    kernel.unplaced_blocks -=
        std::min(static_cast<std::int64_t>(blocks + rounding), kernel.unplaced_blocks - 1);
  };
  if (kernel.open_wave && waves_[*kernel.open_wave].place == placed.place) {
    wave& open = waves_[*kernel.open_wave];
    count_as_placed(std::max(open.ends_ns - clock_.now_ns() - placed.delay_ns, 0.0));
    occupy(placed, 1);
    open.add(placed);
    return;
  }
  const double longest_ns = longest_wave_ns(placed);
  const double on_all_sms = static_cast<double>(kernel.unplaced_blocks - 1) /
                            kernel.plan->blocks_at_once(placed.owner->blocks.sms);
  const auto rounds = static_cast<int>(std::min(on_all_sms, longest_ns / placed.block_ns));
  const double time_ns = placed.block_ns * std::max(rounds, 1);
  count_as_placed(time_ns);
  kernel.open_wave = run(placed, time_ns);
}

void context::run_once(wave& placed) {
  operation& kernel = *placed.kernel;
  placed.scatter();
  kernel.unplaced_blocks -= placed.blocks;

  // Some of a kernel's last long blocks end early, which gives the neighbours' kernels an opening.
  constexpr double early_share = 0.12;
  constexpr double head_start = 0.22;
  const double time_ns = placed.block_ns;
  const auto early = static_cast<std::int64_t>(early_share * static_cast<double>(placed.blocks));
  if (kernel.unplaced_blocks == 0 && placed.place->is_shared && time_ns > long_block_ns &&
      early > 0) {
    run(placed.part(early), time_ns - std::min(head_start * time_ns, long_block_ns));
    placed = placed.part(placed.blocks - early);
  }
  run(placed, time_ns);
}

std::size_t context::run(const wave& placed, double time_ns) {
  if (ended_waves_.empty()) {
    ended_waves_.push_back(waves_.size());
    waves_.emplace_back();
  }
  const std::size_t number = ended_waves_.back();
  ended_waves_.pop_back();
  waves_[number] = placed;
  waves_[number].ends_ns = clock_.now_ns() + placed.delay_ns + time_ns;
  occupy(placed, 1);
  clock_.after(placed.delay_ns + time_ns, [this, number] { end(number); });
  return number;
}

void context::end(std::size_t number) {
  const wave& ended = waves_[number];
  operation& kernel = *ended.kernel;
  if (kernel.open_wave == number) {
    kernel.open_wave.reset();
  }
  draw_power();
  occupy(ended, -1);
  ended_waves_.push_back(number);
  if (!waiting_.empty()) {
    place_blocks(ended.hole());
  }
  if (kernel.unplaced_blocks == 0 && kernel.running_blocks == 0) {
    finish(kernel);
  }
}

void context::finish(operation& kernel) {
  kernel.done();  // first, since a kernel that follows it keeps the GPU
  if (--kernels_ == 0) {
    slicer_->release();
  }
}

}  // namespace cotenant::analysis::simulation
