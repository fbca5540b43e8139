#include "workloads/server/driver/load_generator.hpp"

#include <ranges>

#include "ipc/arrivals.hpp"
#include "workloads/server/driver/exchange.hpp"
#include "workloads/server/driver/request_tally.hpp"

namespace cotenant::workloads::server {

namespace {

using namespace std::chrono_literals;

// How often the launcher's orders are looked at.
constexpr nanoseconds look_interval = 5ms;
// How often a replica looks whether the others have become busier than it is.
constexpr nanoseconds turn_interval = 200us;

// At a low rate, a few failures in a row may be chance.
constexpr std::uint64_t fewest_errors_to_fail = 10;

class load_generator {
 public:
  load_generator(const driver_site& site, const command::driven_round& round,
                 const request_channel& channel)
      : site_(&site),
        slot_(site.slot()),
        round_(&round),
        channel_(&channel),
        window_(round.window()),
        tally_(round.counters(), round.contract(), channel.settings.api == api_kind::openai) {
    slot_.state().starts = {};
    if (round.contract().rate) {
      schedule_
          .emplace(round.contract(), site.segment.tickets_of(site.worker, round.contract().rank))
          .start(window_);
    }
  }

  worker_result run() {
    const nanoseconds cpu_before = ipc::process_cpu_time();
    const ipc::instant began = ipc::now();
    while (ipc::now() < window_.closes || has_arrivals_to_count() ||
           tally_.awaits_answers(window_)) {
      step();
    }
    worker_result result = tally_.finish(window_);
    check_answers(result);
    // The wait for the last answers must not dilute it.
    result.generator = {
        .cpu_share = to_seconds(cpu_at_close_.value_or(ipc::process_cpu_time()) - cpu_before) /
                     to_seconds(window_.closes - std::max(began, window_.warm_up_begins)),
        .held_back = held_back_};
    is_counting_ = false;
    round_->finish_counting();
    while (round_->running()) {
      step();
    }
    // The server should be at rest when it is stopped, or when the next window comes.
    is_sending_ = false;
    for (const ipc::instant deadline = ipc::now() + program_drain_limit;
         channel_->client.outstanding() > 0 && ipc::now() < deadline;) {
      step();
    }
    return result;
  }

 private:
  /// In an open loop, time-outs may be those of overload, which is a result.
  void check_answers(const worker_result& result) const {
    const error_record errors = result.errors.value_or(error_record{});
    ipc::tally& counters = round_->counters();
    if (errors.total() >= (schedule_ ? fewest_errors_to_fail : 1) && counters.queries == 0 &&
        counters.latencies().max_ns == 0 && (!schedule_ || errors.timed_out == 0)) {
      throw std::runtime_error("no request of the window got a good answer; the server gave " +
                               std::ranges::max_element(errors.causes, {}, [](const auto& each) {
                                 return each.second;
                               })->first);
    }
  }

  [[nodiscard]] bool has_room() const {
    const server_settings& settings = channel_->settings;
    return is_sending_ && std::cmp_less(channel_->client.outstanding(),
                                        schedule_ ? settings.max_inflight : settings.inflight);
  }

  /// Of replicas that share a queue, those with the fewest requests out take the next arrivals.
  [[nodiscard]] bool has_its_turn() const {
    if (!schedule_ || !schedule_->shared() || schedule_->has_next()) {
      return true;
    }
    const std::size_t first = site_->worker - static_cast<std::size_t>(round_->contract().rank);
    return std::ranges::none_of(
        std::views::iota(first, first + static_cast<std::size_t>(round_->contract().procs)),
        [&](std::size_t replica) {
          return replica != site_->worker && site_->segment.slot_of(replica).state().outstanding <
                                                 channel_->client.outstanding();
        });
  }

  [[nodiscard]] ipc::instant next_due() {
    return schedule_ ? schedule_->next() : window_.warm_up_begins;
  }

  [[nodiscard]] bool has_arrivals_to_count() {
    if (!schedule_ || has_given_up_ || schedule_->next() >= window_.closes) {
      return false;
    }
    if (ipc::now() > window_.closes + window_.grace()) {
      schedule_->give_up(round_->counters(), ipc::now(), window_);
      has_given_up_ = true;
      is_sending_ = false;  // more would only lengthen the wait for the backlog
    }
    return true;
  }

  void send_next() {
    static_cast<void>(next_due());
    const made_request request = channel_->maker.make(schedule_ ? schedule_->row() : 0);
    const ipc::instant time = ipc::now();
    ipc::query_times times =
        schedule_ ? schedule_->take(time) : ipc::query_times{.started = time, .submitted = time};
    if (times.scheduled) {
      const bool was_held = *times.scheduled <= full_until_;
      if (was_held && window_.holds(*times.scheduled)) {
        ++held_back_;
        last_held_back_ = *times.scheduled;
      }
      times.started_late = !was_held && time - *times.scheduled > ipc::tolerated_lateness;
    }
    if (is_counting_) {
      tally_.note_sent(times);
    }
    // Only requests that follow each other divide the server's kernels among them.
    if (!schedule_ && channel_->settings.inflight == 1 && window_.holds(time)) {
      slot_.state().starts.add(time);
    }
    channel_->client.send(request, std::make_unique<exchange>(
                                       times, request.asked, channel_->settings.api,
                                       channel_->timeout, [this](const exchange_result& result) {
                                         if (is_counting_) {
                                           window_ = round_->window();
                                           tally_.count(result, window_);
                                         }
                                       }));
  }

  void step() {
    // In batches, so that a generator which falls behind still reads its answers.
    for (int batch = 0; batch < 32 && has_room() && has_its_turn() && next_due() <= ipc::now();
         ++batch) {
      send_next();
    }
    slot_.state().outstanding = channel_->client.outstanding();
    const bool is_full = !has_room();
    channel_->client.wait_until(
        is_full ? next_look_
                : std::min(has_its_turn() ? next_due() : ipc::now() + turn_interval, next_look_));
    const ipc::instant time = ipc::now();
    full_until_ = is_full ? time : full_until_;
    if (time >= next_look_) {
      round_->attend({});
      slot_.beat();
      window_ = round_->window();
      if (is_counting_) {
        tally_.follow(window_);
        held_back_ = last_held_back_ < window_.opens ? 0 : held_back_;  // it has opened anew
      }
      cpu_at_close_ =
          !cpu_at_close_ && time >= window_.closes ? ipc::process_cpu_time() : cpu_at_close_;
      next_look_ = time + (round_->contract().rate == 0.0 ? 10 : 1) * look_interval;
    }
  }

  const driver_site* site_;
  ipc::slot slot_;
  const command::driven_round* round_;
  const request_channel* channel_;
  ipc::window window_;
  request_tally tally_;
  std::optional<ipc::arrivals> schedule_;
  bool is_counting_ = true;
  bool is_sending_ = true;
  bool has_given_up_ = false;
  ipc::instant next_look_;
  ipc::instant full_until_;  ///< When the most requests allowed were last out.
  std::uint64_t held_back_ = 0;
  ipc::instant last_held_back_;
  std::optional<nanoseconds> cpu_at_close_;
};

}  // namespace

worker_result generate_load(const driver_site& site, const command::driven_round& round,
                            const request_channel& channel) {
  return load_generator{site, round, channel}.run();
}

}  // namespace cotenant::workloads::server
