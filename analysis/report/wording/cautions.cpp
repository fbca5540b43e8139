#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

namespace {

std::string count_of(double count, std::string_view noun) {
  return counted(std::llround(count), noun);
}

/// A value for --duration, rounded up to two digits.
std::string window_text(double seconds) {
  seconds = std::clamp(seconds, 0.01, to_seconds(std::chrono::hours{24}));
  const double step = std::pow(10, std::floor(std::log10(seconds)) - 1);
  return fmt::format("{:g}s", std::ceil(seconds / step) * step);
}

std::string fewer_streams(double asked, double granted, std::string_view because) {
  return fmt::format("Asked for {}; {} {} the work, because {}.", count_of(asked, "stream"),
                     granted, granted == 1 ? "carries" : "carry", because);
}

}  // namespace

std::string text_of(const caution& noted) {
  using enum caution_kind;
  const auto [a, b, c] = noted.numbers;
  const std::string& text = noted.texts.front();
  switch (noted.kind) {
    case one_trial:
      return "One trial gives no interval. Use --repeats 3 or more.";
    case repeated_arrivals:
      return fmt::format(
          "These {} trials repeat {} of arrivals, and count as only so many. Give each run another "
          "--seed.",
          a, count_of(b, "set"));
    case other_run_failed:
      return fmt::format("Another run of this failed, and is left out: {}", text);
    case attempt_failed:
      return fmt::format("An earlier attempt failed and was run again: {}", text);
    case few_completions:
      return fmt::format(
          "A worker completed fewer than {} queries in a window, too few to trust. Raise "
          "--duration.",
          a);
    case few_samples:
      return fmt::format(
          "Fewer than {} latency samples: p99 is no more than the maximum. Raise --duration.", a);
    case interval_too_wide:
      return fmt::format(
          "target-ci was not reached: the interval of QPS is wider than {}%. Raise --duration or "
          "--repeats.",
          a);
    case trials_differ:
      return "The trials differ widely. Raise --duration or --repeats, or use a quieter machine.";
    case began_late:
      return fmt::format(
          "It began {} into the window. Its own figures are of the rest, and the others' are of "
          "the whole.",
          text);
    case overload:
      return "Overload: queries arrive faster than they are served, so latencies grow with the "
             "window's length and are only lower bounds.";
    case late_arrivals:
      return "The load generator issued over 1% of the queries late, which is in their latency. "
             "Leave it a free CPU.";
    case starved:
      return "Starved: a query of the window had still not finished long after the window closed. "
             "It counts as no completion, and its latency is a lower bound.";
    case stalls:
    case stalls_miss_target:
      return fmt::format(
          "{} of up to {} ms took {} of the time. A closed loop starts no query meanwhile, so its "
          "percentiles hide that{}. Measure at a --rate to see what it costs.",
          count_of(a, "stall"), rounded_text(b), percent_text(c),
          noted.kind == stalls ? "" : ", and the target counts as missed");
    case never_settles:
      return "The load is about all that the workers can serve, so the queue may never settle, and "
             "longer windows would show longer latencies.";
    case unsettled:
      return fmt::format(
          "At {} load the window is too short for the queue to settle, so latencies may be "
          "understated. Use --duration {}.",
          percent_text(a), window_text(b));
    case target_needs_longer:
      return fmt::format(
          "The p99 is within its target, but {} cannot show that with 99% confidence. It would "
          "take about --duration {}.",
          count_of(a, "query"), window_text(b));
    case target_too_narrow:
      return fmt::format("The p99 is within its target, but too narrowly for {} to show that.",
                         count_of(a, "query"));
    case rate_has_errors:
      return "No rate could be confirmed; these figures are from the lowest at which requests "
             "failed.";
    case rate_misses:
      return "No rate could be confirmed to meet the target. These figures are from the last rate "
             "that each repeat tried.";
    case rate_unconfirmed:
      return "Not every repeat could confirm a rate, so there is no highest one. Raise --duration.";
    case windows_lengthened:
      return fmt::format(
          "Windows of {} hold fewer than the {} queries that it takes to show a target to be met, "
          "so those that confirm a rate are longer.",
          text, a);
    case unverified:
      return "Unverified: cotenant cannot check a program's results.";
    case unverified_loop:
      return "Unverified: cotenant cannot check a program's results, or that its queries wait for "
             "the device.";
    case no_score_line:
      return "A background program printed no score line in or soon after a window, so its "
             "progress there is not known. Raise --duration.";
    case progress_unknown:
      return "A background program's progress is not known, because its kernels cannot be counted. "
             "Give it a --score.";
    case left_processes:
      return "A run ended while processes that it had started went on. They were stopped, and "
             "their time is not counted. If they do the work, have the program wait for them.";
    case external_server:
      return "cotenant did not start the server, so it neither controls nor sees its device, "
             "compute units, sharing mode or other clients. It was not restarted between trials, "
             "so the intervals leave out the variation between starts.";
    case many_errors:
      return "Over 1% of the requests got no good answer, so the p99 of the others is only a lower "
             "bound.";
    case generator_saturated:
      return "The load generator was the limit: it used all of a CPU, so the server may be faster "
             "than this. Each of --procs has a generator of its own.";
    case arrivals_held_back:
      return "The load generator had max-inflight requests out, and held further arrivals back. "
             "Their wait is in the latencies.";
    case tokens_uncounted:
      return "The server gave no counts of tokens, so each chunk of an answer is taken for one.";
    case tokens_in_chunks:
      return "The server sends several tokens at a time, so the gaps are those between its chunks.";
    case units_differ:
      return fmt::format("Asked for {} compute units per worker; granted {}.", a, b);
    case units_seen_differ:
      return fmt::format("Of {} compute units granted, a probe kernel ran on {}.", a, b);
    case masks_unused:
      return "There are more masks than workers, so the last go unused.";
    case units_shared:
      return "Workers share some of their compute units.";
    case site_limit:
      return fmt::format("The job's {} limits each worker to {} of the device's {} units.", text, a,
                         b);
    case mask_uneven:
      return fmt::format(
          "A mask of {} units is uneven over the {} shader engines, and the engine with the fewest "
          "may set the pace. Use a multiple of {}.",
          a, b, b);
    case no_lower_priority:
      return "This device has no priority below normal, so low equals normal.";
    case no_higher_priority:
      return "This device has no priority above normal, so high equals normal.";
    case priority_differs:
      return fmt::format("Asked for priority {}; granted {}.", text, a);
    case mps_unconfirmed:
      return "It could not be confirmed that the workers were MPS clients.";
    case ring_has_one_stream:
      return fewer_streams(a, b, "the ring has one resident kernel");
    case engines_set_streams:
      return fewer_streams(a, b, "by-engine uses one per engine");
    case slices_limit_streams:
      return fewer_streams(a, b, "there are no more slices");
    case mask_unblocks_streams:
      return "The mask makes these streams non-blocking.";
    case rings_take_turns:
      return fmt::format(
          "Some queries waited about as long as a ring's kernel stays ({}), so the workers may be "
          "taking turns. Give each ring a hardware queue and units of its own.",
          text);
    case slices_chosen:
      return fmt::format("slices auto chose --slices {}.", a);
    case taper_chosen:
      return fmt::format("slices auto chose --slices {} --taper {}.", a, b);
    case host_share_chosen:
      return fmt::format("host-share auto chose --host-share {}%.", a);
    case host_share_rounded:
      return fmt::format(
          "A query has {} that cannot be divided, so with host-share {}% the CPU computes {} of "
          "them.",
          count_of(a, "part"), b, c);
    case pageable_holds_the_cpu:
      return "Copies of pageable memory block, so the CPU computes its share after the device's "
             "part, not beside it. Try --memory pinned.";
    case no_idle_share:
      return "The ranks' threads were too often off their CPUs to see when steps ended, so there "
             "is no idle share. Give each rank a CPU.";
    case hip_kernels_unseen:
      return "On HIP, kernels are not seen: the findings rest on the device's figures and on what "
             "a workload declares.";
    case kernels_unseen:
      return fmt::format("Kernels were not seen: {}.", text);
    case kernels_outside_mask:
      return fmt::format("Kernels did not all stay within the mask: {} ran outside it.",
                         percent_text(a));
    case device_unwatched:
      return "The device was not watched from outside: that needs NVML, and its header nvml.h when "
             "cotenant is built.";
    case unknown_value:
      return fmt::format(
          "This version does not know {} {}, so it gives the measured figures but no GB/s or "
          "findings.",
          noted.texts[0], noted.texts[1]);
    case unknown_setting:
      return fmt::format(
          "This version does not know the setting {}, so GB/s and the findings take no account of "
          "it.",
          text);
    case unknown_use:
      return fmt::format(
          "This version does not know what {} does here, so GB/s and the findings take no account "
          "of it.",
          text);
    case setting_differs:
      return fmt::format("{} goes from {} to {}", noted.texts[0], noted.texts[1], noted.texts[2]);
    case mps_lowers_queues:
      return "MPS lowers the default number of hardware queues; set --hw-queues to hold it equal";
    case threads_share_queues:
      return "threads share one pool of hardware queues and one null stream";
    case mask_fixes_blocking:
      return "a mask fixes whether a stream blocks on the null stream";
    case masked_streams_have_queues:
      return "on HIP each masked stream has a hardware queue of its own";
  }
  return {};
}

std::vector<std::string> caution_sentences(std::span<const point_caution> cautions,
                                           const model::scenario& scenario) {
  std::vector<std::string> sentences;
  std::map<std::string, std::vector<std::string>> tenants;
  for (const point_caution& each : cautions) {
    const auto [entry, is_new] = tenants.try_emplace(text_of(each));
    if (is_new) {
      sentences.push_back(entry->first);
    }
    if (each.tenant && scenario.tenants.size() > 1 &&
        std::ranges::count(entry->second, scenario.tenants[*each.tenant].name) == 0) {
      entry->second.push_back(scenario.tenants[*each.tenant].name);
    }
  }
  for (std::string& each : sentences) {
    if (const auto& names = tenants.at(each); !names.empty()) {
      each.insert(0, and_list(names) + ": ");
    }
  }
  return sentences;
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
    case other:
      break;
  }
  return skipped.text;
}

}  // namespace cotenant::analysis
