#include "tests/simulation/queue_model.hpp"

#include <deque>
#include <queue>
#include <random>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/search/highest_rate.hpp"
#include "analysis/windows/stopping_rule.hpp"
#include "ipc/arrivals.hpp"
#include "launcher/planning/launching/launching.hpp"
#include "tests/support/builders.hpp"
#include "workloads/server/driver/request_tally.hpp"

namespace cotenant::testing {
namespace {

ipc::instant at(double seconds) { return ipc::instant{} + from_seconds(seconds); }
double seconds_at(ipc::instant time) { return to_seconds(time.time_since_epoch()); }

class simulated_trial {
 public:
  simulated_trial(const queue_model& model, const model::scenario& scenario,
                  const analysis::window_terms& terms, std::uint64_t seed)
      : model_(&model),
        rule_(scenario, terms, seed),
        contract_(launcher::contract_for(scenario, 0, seed)),
        tallies_(static_cast<std::size_t>(contract_.procs)),
        requests_(tallies_.front(), contract_, /*streams=*/false),
        seed_(seed),
        random_(~seed) {
    follow_rule();
    for (int slot = 0; slot < model.slots; ++slot) {
      free_slots_.push_back(static_cast<std::size_t>(slot));
    }
    if (contract_.rate) {
      arrivals_.emplace(contract_, tickets_).start(window_);
    }
  }

  trial run() {
    for (int worker = 0; !arrivals_ && worker < contract_.procs; ++worker) {
      send({.started = at(0)});
    }
    while (now_s_ < seconds_at(window_.closes) || out_since_.front() < window_.closes) {
      const double arrival_s = arrivals_ ? seconds_at(arrivals_->next()) : HUGE_VAL;
      const double end_s =
          running_.empty() ? HUGE_VAL : now_s_ + ((running_.top().ends - work_done_) * pace_s());
      const double reading_s =
          rule_.next_reading_s() < seconds_at(window_.closes) ? rule_.next_reading_s() : HUGE_VAL;
      const double next_s = std::min({arrival_s, end_s, reading_s});
      work_done_ += (next_s - now_s_) / pace_s();
      now_s_ = next_s;
      if (next_s == end_s) {
        complete();
      } else if (next_s == reading_s) {
        rule_.read(now_s_, analysis::mapped(tallies_, &ipc::tally::glimpse),
                   [&] { return now_s_ + 0.02; });
        follow_rule();
      } else if (arrivals_) {
        send(arrivals_->take(at(now_s_)));
      }
    }
    return result();
  }

 private:
  struct running_query {
    double ends = 0;  ///< In work done, which passes equally for all that run.
    std::size_t slot = 0;
    std::size_t number = 0;
    ipc::query_times times;

    bool operator<(const running_query& other) const { return ends > other.ends; }
  };

  [[nodiscard]] double pace_s() const {
    return model_->mean_s + (static_cast<double>(running_.size()) * model_->crowding_s);
  }

  double draw_work() {
    constexpr double sigma = 1;  // one query in a thousand takes 13 times the mean
    switch (model_->spread) {
      case service_spread::exponential:
        return std::exponential_distribution<double>{}(random_);
      case service_spread::heavy_tailed:
        return std::lognormal_distribution<double>{-sigma * sigma / 2, sigma}(random_);
      default:
        return 1;
    }
  }

  void follow_rule() {
    const auto closes_s = rule_.closes_s();
    window_ = {.opens = at(rule_.opens_s()),
               .closes = closes_s ? at(*closes_s) : ipc::window::open_end};
    requests_.follow(window_);
    for (ipc::tally& each : tallies_) {
      each.follow(window_);
    }
  }

  void send(const ipc::query_times& times) {
    if (model_->is_server) {
      requests_.note_sent(times);
    }
    out_since_.back() = at(now_s_);
    out_since_.push_back(ipc::window::open_end);
    waiting_.push_back({.number = sent_++, .times = times});
    admit();
  }

  void admit() {
    for (; !waiting_.empty() && !free_slots_.empty();
         waiting_.pop_front(), free_slots_.pop_front()) {
      running_query query = waiting_.front();
      const bool is_cold = seconds_at(query.times.started) < model_->cold_s;
      query.ends = work_done_ + (draw_work() * (is_cold ? 3 : 1) *
                                 (waiting_.size() >= model_->collapses_at ? 4 : 1));
      if (now_s_ > last_stall_s_ + 10) {
        last_stall_s_ = now_s_;
        query.ends += model_->stall_s / model_->mean_s;
      }
      query.slot = free_slots_.front();
      query.times.started = model_->is_server ? query.times.started : at(now_s_);
      running_.push(query);
    }
  }

  void complete() {
    running_query query = running_.top();
    running_.pop();
    query.times.completed = at(now_s_);
    query.times.submitted = query.times.started;
    if (model_->is_server) {
      requests_.count({.times = query.times}, window_);
    } else {
      tallies_[query.slot].count(query.times, window_);
    }
    out_since_[out_since_.size() - 1 - (sent_ - query.number)] = ipc::instant::max();
    while (out_since_.front() == ipc::instant::max()) {
      out_since_.pop_front();
    }
    free_slots_.push_back(query.slot);
    admit();
    if (!arrivals_) {
      send({.started = at(now_s_)});
    }
  }

  trial result() {
    if (model_->is_server) {
      static_cast<void>(requests_.finish(window_));
    }
    return {.window_s = to_seconds(window_.closes - window_.opens),
            .warmup_s = seconds_at(window_.opens),
            .draining_s = now_s_ - seconds_at(window_.closes),
            .workers = analysis::mapped(
                tallies_, [](const ipc::tally& each) { return each.glimpse().counted; }),
            .courses = rule_.courses(),
            .seed = seed_};
  }

  const queue_model* model_;
  analysis::stopping_rule rule_;
  ipc::contract contract_;
  std::vector<ipc::tally> tallies_;
  workloads::server::request_tally requests_;
  std::uint64_t seed_;
  std::mt19937_64 random_;
  std::atomic<std::uint64_t> tickets_{0};
  std::optional<ipc::arrivals> arrivals_;
  ipc::window window_;
  double now_s_ = 0;
  double work_done_ = 0;
  double last_stall_s_ = 0;
  std::size_t sent_ = 0;
  /// When each query was sent, from the oldest that is still out. The last is the next to be sent.
  std::deque<ipc::instant> out_since_{ipc::window::open_end};
  std::deque<running_query> waiting_;
  std::deque<std::size_t> free_slots_;
  std::priority_queue<running_query> running_;
};

}  // namespace

point queue_model::planned(const std::string& flags) const {
  const std::string workers = slots > 1 ? fmt::format("--procs {} --dispatch shared", slots) : "";
  return plan_from(fmt::format("{} {} -- true", flags,
                               is_server ? "--workload server --url http://127.0.0.1:1/" : workers))
      .points.front();
}

trial queue_model::run(const model::scenario& scenario, const analysis::window_terms& terms,
                       std::uint64_t seed) const {
  return simulated_trial{*this, scenario, terms, seed}.run();
}

point queue_model::measured(point planned, std::int64_t seed) const {
  for (int repeat = 0; repeat < planned.scenario.common.repeats; ++repeat) {
    const auto terms = analysis::terms_for(planned);
    if (!terms) {
      planned.repeats = repeat;
      break;
    }
    analysis::function_evaluator windows{[&](const model::scenario& scenario, int draw) {
      return run(scenario, analysis::step_terms(), trial_seed(seed, repeat, draw));
    }};
    planned.trials.push_back(planned.scenario.tenant_seeking_rate()
                                 ? analysis::highest_rate(windows, planned.scenario)
                                 : run(planned.scenario, *terms, trial_seed(seed, repeat)));
    planned.trials.back().repeat = repeat;
  }
  return planned;
}

double queue_model::true_p99_ms(double load, double queries) const {
  model::scenario scenario = planned(fmt::format("--rate {}", load * capacity())).scenario;
  scenario.common.duration = from_seconds(queries / (load * capacity()));
  scenario.common.warmup = scenario.common.duration / 100;
  latency_histogram latency;
  for (const worker_result& each : run(scenario, {}, 0).workers) {
    latency.merge(each.latency);
  }
  return latency.quantile_ms(0.99).value_or(0);
}

}  // namespace cotenant::testing
