#include <cstdint>
#include <vector>

#include "model/settings/declare.hpp"
#include "model/settings/targets.hpp"

namespace cotenant::inline model {

namespace {

using namespace std::chrono_literals;

/// Where workers run, and how they share the device.
std::vector<setting_spec> sharing_settings() {
  const auto under_mps = [](const model::settings& settings) { return settings.under_mps(); };
  return {
      declare(&settings::procs, codec::integer{1, 1024},
              {.name = "procs",
               .default_text = "1",
               .help = "Workers.",
               .axis = {.resource = resource_kind::proportional, .down_rank = 100},
               .shown = shown_when::always}),
      declare(&settings::cus, codec::unit_count{},
              {.name = "cus",
               .default_text = "all",
               .help = "Compute units per worker. Workers get different units while the device has "
                       "enough. A count rounds up; split and percentages round down; rest divides "
                       "what other tenants leave.",
               .axis = {.resource = resource_kind::proportional, .down_rank = 90}}),
      declare_repeated(
          &settings::cu_masks, codec::unit_mask{},
          {.name = "cu-mask",
           .default_text = "none",
           .help = "Explicit compute units. Repeat it to deal different masks over the workers."}),
      declare(&settings::hw_queues, codec::or_word<codec::integer>{"runtime", {1, 128}},
              {.name = "hw-queues",
               .default_text = "runtime",
               .help = "Hardware queues per process: CUDA_DEVICE_MAX_CONNECTIONS (at most 32), "
                       "GPU_MAX_HW_QUEUES, or the host's queue threads.",
               .axis = {.resource = resource_kind::helps, .down_rank = 70},
               .sets_up_probes = true,
               .per_process = true}),
      declare(&settings::sharing, codec::choice<sharing_mode>{},
              {.name = "sharing",
               .default_text = "processes",
               .help = "Separate processes; clients of a private MPS daemon, or of the site's; or "
                       "threads of one process, which share its queues and null stream.",
               .axis = {.across_rank = 10},
               .sets_up_probes = true}),
      declare(&settings::mps_percent, codec::whole_percentage{{1, 100}},
              {.name = "mps-percent",
               .default_text = "100",
               .help = "Each MPS client's ceiling on the device's threads.",
               .needs = "sharing mps or mps-existing",
               .applies = under_mps,
               .axis = {.resource = resource_kind::helps, .down_rank = 40}}),
      declare(&settings::mps_priority, codec::choice<mps_level>{},
              {.name = "mps-priority",
               .default_text = "normal",
               .help = "Each MPS client's priority. There is none above normal.",
               .needs = "sharing mps or mps-existing",
               .applies = under_mps}),
      declare(&settings::memory_limit, codec::or_word<codec::memory_size>{"none", {}},
              {.name = "memory-limit",
               .default_text = "none",
               .help = "A cap on each worker's device memory, which MPS enforces."}),
      declare(&settings::backend, codec::choice<backend_kind>{},
              {.name = "backend",
               .default_text = "auto",
               .help = "auto takes the GPU, and the host CPU only on a machine that has none.",
               .effect = work_effect::moves,
               .shown = shown_when::never,
               .sets_up_probes = true,
               .per_process = true}),
      declare(&settings::devices, codec::comma_list<codec::integer>{{0, 1023}},
              {.name = "devices",
               .default_text = "0",
               .help = "Workers are dealt over these devices in turn.",
               .shape = setting_shape::list,
               .shown = shown_when::never,
               .sets_up_probes = true}),
      declare_repeated(&settings::env, codec::variable{},
                       {.name = "env",
                        .default_text = "none",
                        .help = "An environment variable for the workers. Repeatable.",
                        .sets_up_probes = true,
                        .per_process = true,
                        .decides_what_runs = true}),
      declare(&settings::wait, codec::choice<wait_mode>{},
              {.name = "wait",
               .default_text = "spin",
               .help = "How the host waits for the device.",
               .per_process = true}),
  };
}

/// When workers begin.
std::vector<setting_spec> start_settings() {
  return {
      declare(&settings::start, codec::choice<start_order>{},
              {.name = "start",
               .default_text = "together",
               .help = "in-turn starts each worker once those before it have loaded, for engines "
                       "that size themselves by the free memory."}),
      declare(&settings::start_delay, codec::time_span{0s, 24h},
              {.name = "start-delay",
               .default_text = "0s",
               .help = "How long after the window opens the tenant begins.",
               .axis = {.is_traffic = true},
               .changes_live = true}),
  };
}

/// Arrivals from a trace.
std::vector<setting_spec> replay_settings() {
  const auto replays = [](const model::settings& settings) { return settings.replay.has_value(); };
  return {
      declare(
          &settings::replay, codec::or_word<codec::free_text>{"none", {"a file"}},
          {.name = "replay",
           .default_text = "none",
           .help = "A trace in CSV or JSON, or an access log, whose rows are the arrivals. With a "
                   "rate it is scaled to that mean.",
           .axis = {.is_traffic = true}}),
      declare(&settings::replay_column,
              codec::or_word<codec::free_text>{"auto", {"a column's name"}},
              {.name = "replay-column",
               .default_text = "auto",
               .help = "The trace's column of times.",
               .shape = setting_shape::text,
               .needs = "replay",
               .applies = replays,
               .axis = {.is_traffic = true}}),
      declare(&settings::replay_times, codec::choice<time_format>{},
              {.name = "replay-times",
               .default_text = "auto",
               .help = "What that column holds: dates, times in a unit, or the gaps between "
                       "arrivals. auto takes only dates, or a unit in the column's name.",
               .needs = "replay",
               .applies = replays,
               .axis = {.is_traffic = true}}),
      declare(&settings::replay_count,
              codec::or_word<codec::free_text>{"none", {"a column's name"}},
              {.name = "replay-count",
               .default_text = "none",
               .help = "For a trace with a row for each interval: the column of its arrivals.",
               .shape = setting_shape::text,
               .needs = "replay",
               .applies = replays,
               .axis = {.is_traffic = true}}),
      declare(&settings::replay_from,
              codec::or_word<codec::free_text>{"start", {"a time such as 36h, or a date"}},
              {.name = "replay-from",
               .default_text = "start",
               .help = "Where in the trace to begin. duration says how much of it to play.",
               .needs = "replay",
               .applies = replays,
               .axis = {.is_traffic = true}}),
      declare(&settings::replay_speed, codec::real_number{0.001, 1e6},
              {.name = "replay-speed",
               .default_text = "1",
               .help = "How many times as fast as it was recorded the trace is played.",
               .needs = "replay, and no rate",
               .applies =
                   [](const model::settings& settings) {
                     return settings.replay && settings.rate.rule == rate_rule::closed;
                   },
               .axis = {.down_rank = 4, .sets_load = true},
               .changes_live = true}),
  };
}

/// When queries arrive, and how soon they are to be answered.
std::vector<setting_spec> load_settings() {
  const auto paced = [](const model::settings& settings) { return settings.paced(); };
  return {
      declare(&settings::rate, codec::query_rate{},
              {.name = "rate",
               .default_text = "closed",
               .help = "The tenant's queries per second, over all its workers. closed starts each "
                       "as the last ends; max seeks the highest that meets its targets; 0 keeps it "
                       "loaded but idle.",
               .axis = {.down_rank = 5, .sets_load = true},
               .changes_live = true}),
      declare(
          &settings::arrival, codec::choice<arrival_kind>{},
          {.name = "arrival",
           .default_text = "poisson",
           .help = "How arrivals are spaced.",
           .needs = "a rate, and no replay",
           .applies =
               [](const model::settings& settings) { return settings.paced() && !settings.replay; },
           .axis = {.is_traffic = true},
           .changes_live = true}),
      declare(&settings::dispatch, codec::choice<dispatch_mode>{},
              {.name = "dispatch",
               .default_text = "split",
               .help = "A queue for each worker, with an even share of the rate; or one queue that "
                       "the tenant's workers share, as behind a load balancer.",
               .needs = "a rate",
               .applies = paced,
               .shown = shown_when::always,
               .changes_live = true}),
      declare(&settings::slo_p99, codec::or_word<codec::time_span>{"none", {1us, 1h}},
              {.name = "slo-p99",
               .default_text = "none",
               .help = "A target for the p99 latency. If it is missed, the exit status is 3.",
               .changes_live = true}),
      declare_repeated(
          &settings::slo, codec::target{},
          {.name = "slo",
           .default_text = "none",
           .help = "A target for a percentile of a latency, or for any figure: its least value if "
                   "more is better, and otherwise its most. Repeatable.",
           .changes_live = true}),
  };
}

/// How a point is measured.
std::vector<setting_spec> method_settings() {
  constexpr auto window = setting_scope::window;
  constexpr auto method = setting_scope::method;
  return {
      declare(&settings::duration, codec::growing_span{{1ms, 24h}},
              {.name = "duration",
               .default_text = "1s",
               .help = "Length of the measured window. With a plus it lasts until every verdict is "
                       "decided. 300ms+ at a rate, 3s+ with a command, one run of a job, or the "
                       "whole of a trace.",
               .scope = window,
               .changes_live = true}),
      declare(&settings::warmup, codec::growing_span{{0s, 1h}},
              {.name = "warmup",
               .default_text = "200ms",
               .help = "Uncounted running before the window. With a plus it lasts until the load "
                       "is steady. 200ms+ at a rate; with a command, 2s+ and 20 queries.",
               .scope = window,
               .changes_live = true}),
      declare(&settings::budget, codec::or_word<codec::time_span>{"auto", {1s, 24h}},
              {.name = "budget",
               .default_text = "auto",
               .help = "The most time for a point's windows, for one search of rate max, or for "
                       "all of tune. Loading is not counted. auto is 1min, and 4min with a "
                       "command; in tune 1min, and 3min for several tenants or the fewest.",
               .scope = method,
               .may_change_on_resume = true}),
      declare(&settings::repeats, codec::integer{1, 10'000},
              {.name = "repeats",
               .default_text = "3",
               .help = "Trials per point, each with fresh processes; 5 in compare, and otherwise 1 "
                       "with rate max.",
               .scope = method}),
      declare(
          &settings::target_ci_percent, codec::or_word<codec::percentage>{"none", {0.01, 50}},
          {.name = "target-ci",
           .default_text = "none",
           .help = "Choose the repeats, from a discarded pilot, so that the 95% interval of QPS is "
                   "about this narrow: at least repeats, and at most 50 unless repeats is more.",
           .scope = method,
           .may_change_on_resume = true}),
      declare(&settings::seed, codec::whole_number<std::int64_t>{0, 1LL << 53},
              {.name = "seed",
               .default_text = "1",
               .help = "Seeds the inputs, the arrivals and the order of trials.",
               .scope = method}),
      declare(&settings::timeout, codec::or_word<codec::time_span>{"auto", {10ms, 24h}},
              {.name = "timeout",
               .default_text = "auto",
               .help = "How long a worker may take over one phase or query. auto grows with the "
                       "workers and their work.",
               .scope = method,
               .sets_up_probes = true,
               .may_change_on_resume = true}),
      declare(&settings::observe, codec::choice<observe_mode>{},
              {.name = "observe",
               .default_text = "on",
               .help = "On CUDA, record kernels, copies and waits in one extra, uncounted window "
                       "of each point.",
               .scope = method,
               .shown = shown_when::never,
               .per_process = true,
               .may_change_on_resume = true}),
  };
}

std::vector<setting_spec> prediction_settings() {
  return {declare(&settings::profile, codec::or_word<codec::free_text>{"none", {"a file"}},
                  {.name = "profile",
                   .default_text = "none",
                   .help = "A file from launcher profile. It supplies the tenant's workload and "
                           "command, and its figures are predicted from it.",
                   .decides_what_runs = true}),
          declare(&settings::source, codec::choice<figure_source>{},
                  {.name = "source",
                   .default_text = "measured",
                   .help = "Where the figures come from. launcher predict sets it.",
                   .effect = work_effect::changes})};
}

}  // namespace

std::vector<setting_spec> core_settings() {
  auto all = concatenated({sharing_settings(), load_settings(), method_settings(), start_settings(),
                           replay_settings(), prediction_settings()});
  for (setting_spec& each : all) {
    // A profile holds for the way in which its process was set up.
    each.is_simulated = !each.per_process || each.only_measures();
  }
  return all;
}

}  // namespace cotenant::inline model
