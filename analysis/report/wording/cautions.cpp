#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {

namespace {

std::string count_of(double count, std::string_view noun) {
  return counted(std::llround(count), noun);
}

std::string fewer_streams(double asked, double granted, std::string_view because) {
  return fmt::format("Asked for {}; {} {} the work, because {}.", count_of(asked, "stream"),
                     granted, granted == 1 ? "carries" : "carry", because);
}

/// The sentence of a caution whose values need no rounding or counting. {a} and {b} stand for its
/// numbers, and {text}, {second_text} and {third_text} for its texts.
std::string_view pattern_of(caution_kind kind) {
  using enum caution_kind;
  static const std::map<caution_kind, std::string_view> patterns{
      {one_trial, "One trial gives no interval. Use --repeats 3 or more."},
      {prediction_undecided,
       "Undecided: the predicted range allows both {text}. --check measures it."},
      {few_simulated_queries,
       "Undecided: too few queries were simulated ({text}). Give a longer --duration or trace."},
      {fewer_sms_than_profiled,
       "It has fewer SMs than any run of its profile, so its ranges are twice as wide."},
      {batching_approximated,
       "The server works on several requests at once. They are simulated as equal shares of the "
       "throughput that was profiled, so its ranges are twice as wide."},
      {cpus_crowded,
       "The workers want more CPUs than the profiled machine has, so the ranges are twice as "
       "wide."},
      {stream_order_inferred,
       "It has kernels in several streams, and what they wait for is inferred from their times, so "
       "its ranges are twice as wide."},
      {memory_use_estimated,
       "A program on this GPU has no run beside the antagonist in its profile, so the ranges are "
       "twice as wide."},
      {other_run_failed, "Another run of this failed, and is left out: {text}"},
      {attempt_failed, "An earlier attempt failed and was run again: {text}"},
      {few_completions,
       "A worker completed fewer than {a} queries in a window, too few to trust. Raise "
       "--duration."},
      {few_samples,
       "Fewer than {a} latency samples: p99 is no more than the maximum. Raise --duration."},
      {interval_too_wide,
       "target-ci was not reached: the interval of QPS is wider than {a}%. Raise --duration or "
       "--repeats."},
      {trials_differ,
       "The trials differ widely. Raise --duration or --repeats, or use a quieter machine."},
      {began_late,
       "It began {text} into the window. Its own figures are of the rest, and the others' are of "
       "the whole."},
      {overload,
       "Overload: queries arrive faster than they are served, so latencies grow with the window's "
       "length and are only lower bounds."},
      {late_arrivals,
       "The load generator issued over 1% of the queries late, which is in their latency. Leave it "
       "a free CPU."},
      {starved,
       "Starved: a query of the window had still not finished long after the window closed. It "
       "counts as no completion, and its latency is a lower bound."},
      {still_drifting,
       "Its speed was still changing when each window closed, so these figures may not last. Raise "
       "--warmup."},
      {rate_has_errors,
       "No rate could be confirmed; these figures are from the lowest at which requests failed."},
      {rate_misses,
       "No rate could be confirmed to meet the target. These figures are from the lowest rate that "
       "missed it."},
      {rate_unconfirmed,
       "No highest rate is given, because a search confirmed none. These figures are from a rate "
       "that is undecided."},
      {windows_lengthened,
       "A window of {text} cannot decide a rate, so those of the search are longer."},
      {unused_input, "Not used from {text}: {second_text}."},
      {unused_counts,
       "Each row of the trace is one arrival. If its rows are intervals, add --replay-count "
       "{text}."},
      {trace_spread,
       "{text} gives its times only to {second_text}, so the arrivals are spread at random within "
       "that."},
      {counted_outputs, "What the counted runs wrote is in {text}."},
      {unverified, "Unverified: cotenant cannot check a program's results."},
      {unverified_loop,
       "Unverified: cotenant cannot check a program's results, or that its queries wait for the "
       "device."},
      {no_score_line,
       "A background program printed no score line in or soon after a window, so its progress "
       "there is not known. Raise --duration."},
      {progress_unknown,
       "A background program's progress is not known, because its kernels cannot be counted. Give "
       "it a --score."},
      {left_processes,
       "A run ended while processes that it had started went on. They were stopped, and their time "
       "is not counted. If they do the work, have the program wait for them."},
      {external_server,
       "cotenant did not start the server, so it neither controls nor sees its device, compute "
       "units, sharing mode or other clients. It was not restarted between trials, so the "
       "intervals leave out the variation between starts."},
      {many_errors,
       "Over 1% of the requests got no good answer, so the p99 of the others is only a lower "
       "bound."},
      {generator_saturated,
       "The load generator was the limit: it used all of a CPU, so the server may be faster than "
       "this. Each of --procs has a generator of its own."},
      {arrivals_held_back,
       "The load generator had max-inflight requests out, and held further arrivals back. Their "
       "wait is in the latencies."},
      {tokens_uncounted,
       "The server gave no counts of tokens, so each chunk of an answer is taken for one."},
      {tokens_in_chunks,
       "The server sends several tokens at a time, so the gaps are those between its chunks."},
      {units_differ, "Asked for {a} compute units per worker; granted {b}."},
      {units_seen_differ, "Of {a} compute units granted, a probe kernel ran on {b}."},
      {masks_unused, "There are more masks than workers, so the last go unused."},
      {units_shared, "Workers share some of their compute units."},
      {site_limit, "The job's {text} limits each worker to {a} of the device's {b} units."},
      {mask_uneven,
       "A mask of {a} units is uneven over the {b} shader engines, and the engine with the fewest "
       "may set the pace. Use a multiple of {b}."},
      {no_lower_priority, "This device has no priority below normal, so low equals normal."},
      {no_higher_priority, "This device has no priority above normal, so high equals normal."},
      {priority_differs, "Asked for priority {text}; granted {a}."},
      {mps_unconfirmed, "It could not be confirmed that the workers were MPS clients."},
      {mask_unblocks_streams, "The mask makes these streams non-blocking."},
      {rings_take_turns,
       "Some queries waited about as long as a ring's kernel stays ({text}), so the workers may be "
       "taking turns. Give each ring a hardware queue and units of its own."},
      {slices_chosen, "slices auto chose --slices {a}."},
      {taper_chosen, "slices auto chose --slices {a} --taper {b}."},
      {host_share_chosen, "host-share auto chose --host-share {a}%."},
      {pageable_holds_the_cpu,
       "Copies of pageable memory block, so the CPU computes its share after the device's part, "
       "not beside it. Try --memory pinned."},
      {no_idle_share,
       "The ranks' threads were too often off their CPUs to see when steps ended, so there is no "
       "idle share. Give each rank a CPU."},
      {hip_kernels_unseen,
       "On HIP, kernels are not seen: the findings rest on the device's figures and on what a "
       "workload declares."},
      {kernels_unseen, "Kernels were not seen: {text}."},
      {device_unwatched,
       "The device was not watched from outside: that needs NVML, and its header nvml.h when "
       "cotenant is built."},
      {unknown_value,
       "This version does not know {text} {second_text}, so it gives the measured figures but no "
       "GB/s or findings."},
      {unknown_setting,
       "This version does not know the setting {text}, so GB/s and the findings take no account of "
       "it."},
      {unknown_use,
       "This version does not know what {text} does here, so GB/s and the findings take no account "
       "of it."},
      {setting_differs, "{text} goes from {second_text} to {third_text}"},
      {mps_lowers_queues,
       "MPS lowers the default number of hardware queues; set --hw-queues to hold it equal"},
      {threads_share_queues, "threads share one pool of hardware queues and one null stream"},
      {mask_fixes_blocking, "a mask fixes whether a stream blocks on the null stream"},
      {masked_streams_have_queues, "on HIP each masked stream has a hardware queue of its own"},
  };
  return patterns.at(kind);
}

}  // namespace

std::string window_text(double seconds) {
  seconds = std::clamp(seconds, 0.01, to_seconds(std::chrono::hours{24}));
  const double step = std::pow(10, std::floor(std::log10(seconds)) - 1);
  return fmt::format("{:g}s", std::ceil(seconds / step) * step);
}

bool is_decidable(const caution& noted) {
  return (noted.kind == caution_kind::load_undecided ||
          noted.kind == caution_kind::target_undecided) &&
         noted.numbers[1] < to_seconds(std::chrono::hours{24});
}

std::string text_of(const caution& noted) {
  using enum caution_kind;
  const auto [a, b, c] = noted.numbers;
  const auto& [text, second_text, third_text] = noted.texts;
  switch (noted.kind) {
    case repeated_arrivals:
      return fmt::format(
          "These {} trials repeat {} of arrivals, and count as only so many. Give each run another "
          "--seed.",
          a, count_of(b, "set"));
    case stalls:
    case stalls_miss_target:
      return fmt::format(
          "{} of up to {} ms took {} of the time. A closed loop starts no query meanwhile, so its "
          "percentiles hide that{}. Measure at a --rate to see what it costs.",
          count_of(a, "stall"), rounded_text(b), percent_text(c),
          noted.kind == stalls ? "" : ", and the target counts as missed");
    case settled_late:
      return fmt::format("It took {} s to warm up and become steady. That time is left out.",
                         rounded_text(a, 2));
    case budget_ended_trials:
      return fmt::format("The budget was spent after {}. Raise --budget for more.",
                         count_of(a, "trial"));
    case load_undecided:
    case target_undecided:
      return fmt::format(
          "Undecided: {} cannot show whether {}. {}", count_of(a, "query"),
          noted.kind == load_undecided
              ? "the workers keep up with the rate, so a longer run may have longer latencies"
              : "the target is met",
          is_decidable(noted) ? fmt::format("It would take about --{} {}.", text, window_text(b))
                              : "It is too close to call in any practical time.");
    case tokens_hidden:
      return fmt::format(
          "The server counts {} reasoning tokens an answer that it does not send. Their time is in "
          "the wait for the first token.",
          rounded_text(a));
    case prompts_cached:
      return fmt::format(
          "The server took {} of the prompts' tokens from its prefix cache. New prompts would cost "
          "it more.",
          percent_text(a));
    case stream_buffered:
      return fmt::format(
          "The stream is buffered: an answer's tokens arrive together, so the gaps between them "
          "cannot be measured. With the wait for the first, they take {} ms each.",
          rounded_text(a, 2));
    case prompts_cut:
    case lengths_ignored:
      return fmt::format(
          "The server {} {} of the {}. This is not the load that was sent, so no target counts as "
          "met.",
          noted.kind == prompts_cut ? "cut" : "ignored the length of", percent_text(a),
          noted.kind == prompts_cut ? "prompts short" : "answers");
    case ring_has_one_stream:
      return fewer_streams(a, b, "the ring has one resident kernel");
    case engines_set_streams:
      return fewer_streams(a, b, "by-engine uses one per engine");
    case slices_limit_streams:
      return fewer_streams(a, b, "there are no more slices");
    case host_share_rounded:
      return fmt::format(
          "A query has {} that cannot be divided, so with host-share {}% the CPU computes {} of "
          "them.",
          count_of(a, "part"), b, c);
    case kernels_outside_mask:
      return fmt::format("Kernels did not all stay within the mask: {} ran outside it.",
                         percent_text(a));
    default:
      return fmt::format(fmt::runtime(pattern_of(noted.kind)), fmt::arg("a", a), fmt::arg("b", b),
                         fmt::arg("text", text), fmt::arg("second_text", second_text),
                         fmt::arg("third_text", third_text));
  }
}

std::vector<std::string> caution_sentences(std::span<const point_caution> cautions,
                                           const model::scenario& scenario) {
  first_seen_map<std::string, std::vector<std::string>> tenants_by_text;
  for (const point_caution& each : cautions) {
    std::vector<std::string>& tenants = tenants_by_text[text_of(each)];
    if (each.tenant && scenario.tenants.size() > 1 &&
        std::ranges::count(tenants, scenario.tenants[*each.tenant].name) == 0) {
      tenants.push_back(scenario.tenants[*each.tenant].name);
    }
  }
  return mapped(tenants_by_text.entries(), [](const auto& entry) {
    return entry.second.empty() ? entry.first : and_list(entry.second) + ": " + entry.first;
  });
}

std::vector<std::string> later_release_notes(const run_header& run) {
  std::vector<std::string> notes;
  notes.reserve(run.unknown_roles.size() + run.left_out.size());
  for (const auto& [role, count] : run.unknown_roles) {
    notes.push_back(
        fmt::format("This version does not know the role {}, so the report leaves out {}.",
                    in_quotes(role), counted(count, "point")));
  }
  for (const std::string& type : run.left_out) {
    notes.push_back(fmt::format(
        "A {} names something that this version does not know, and is left out.", type));
  }
  return notes;
}

std::string text_of(const skipped_step& skipped) {
  using enum skip_reason;
  const std::string whose = skipped.tenant == only_tenant ? "" : skipped.tenant + ": ";
  switch (skipped.reason) {
    case query_exceeds_target:
      return whose +
             "More replicas were not tried, since a query takes one replica longer than its "
             "target.";
    case rate_needs_more:
      return fmt::format(
          "{}Fewer than {} replicas were not tried, since the rate is {} times what one can serve.",
          whose, skipped.replicas, rounded_text(skipped.load, 2));
    case kernels_fill_the_time:
      return fmt::format(
          "{}Replicas that take turns were not tried, since their kernels would need {} of the "
          "device's time.",
          whose, percent_text(skipped.load));
    case short_even_alone:
    case short_alone_from_a_start:
      return fmt::format(
          "Priorities, shares and units were not tried{}, since {} falls short even alone.",
          skipped.reason == short_even_alone ? "" : " from every start", skipped.tenant);
    case needs_mps:
      return "Priorities, shares and units were not tried, since between processes they act only "
             "under MPS.";
    case nothing_to_gain:
      return "The search ended at a way of sharing that costs next to nothing against running "
             "alone.";
    case predicted_worse:
      return "Only a few candidates were measured, chosen by what the profiles predict.";
    case other:
      break;
  }
  return skipped.text;
}

}  // namespace cotenant::analysis
