// One function for each kind of fact in analysis/causes/facts.hpp.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/report/wording/wording.hpp"
#include "analysis/statistics/number_text.hpp"

namespace cotenant::analysis {

namespace {

std::string sentence_about(facts::period during, const std::string& rest) {
  if (during == facts::period::all) {
    return capitalised(rest);
  }
  return (during == facts::period::while_serving ? "While a query is being served, "
                                                 : "In its own time slices, ") +
         rest;
}

/// "52.6 GB/s, 94% of the 56.0 GB/s", or words for a figure that is not below its ceiling.
std::string part_of_ceiling(double bytes_per_s, double ceiling) {
  return fmt::format(
      "{} GB/s, {} the {} GB/s", rounded_text(bytes_per_s / 1e9),
      bytes_per_s < ceiling ? percent_text(bytes_per_s / ceiling) + " of" : "no less than",
      rounded_text(ceiling / 1e9));
}

std::string part_of_peak(double share) {
  return share < 1 ? percent_text(share) + " of the" : "the whole";
}
std::string units_phrase(facts::units on) {
  return fmt::format("{} {} units", on.is_part_of_device ? "its" : "the", on.count);
}
std::string_view kernels_of(bool all_tenants) {
  return all_tenants ? "all tenants' kernels" : "kernels";
}
statement say(const facts::keeps_up& it) {
  return {
      fmt::format("The workers keep up with the {} QPS that arrive.", rounded_text(it.offered_qps)),
      {{"offered_qps", it.offered_qps.value_or(0)}}};
}

statement say(const facts::no_effect& it) {
  constexpr std::array texts{"The host's queues have no priorities.",
                             "All streams have the same priority, so it decides nothing.",
                             "Stream priorities act only inside a process here: processes take "
                             "equal turns whatever theirs are.",
                             "Masks do not let these processes run side by side: they still take "
                             "turns, each on its own few units."};
  return {texts.at(static_cast<std::size_t>(it.why)),
          {{"workers", it.workers}, {"priority_levels", it.priority_levels}}};
}

statement say(const facts::throttled& it) {
  return {fmt::format("The device held its clocks down ({}) in {} of {}.",
                      fmt::join(it.reasons, ", "), it.trials, counted(it.of_trials, "trial")),
          {{"trials", it.trials}}};
}

statement say(const facts::strangers& it) {
  return {counted(it.processes, "process") + " not of this run had the device open.",
          {{"processes", it.processes}}};
}

statement say(const facts::link_use& it) {
  return {
      sentence_about(
          it.during,
          fmt::format(
              "{} {} that large copies{} reach{}{}.{}",
              it.on_host ? "copies move" : "the link carries",
              part_of_ceiling(it.bytes_per_s, it.ceiling),
              it.mapping_was_probed ? " or mapped kernels" : "",
              it.is_probed_mix ? "" : " in this mix of directions",
              it.on_host && it.bytes_per_s > 1.1 * it.ceiling ? "; caches supply the excess" : "",
              it.by_kernels ? " Most of it is kernels reading or writing host memory." : "")),
      {{"gb_per_s", it.bytes_per_s / 1e9}, {"ceiling_gb_per_s", it.ceiling / 1e9}}};
}

statement say(const facts::memory_use& it) {
  return {sentence_about(it.during,
                         fmt::format("{} read and write {} {}{}.", kernels_of(it.of_all_tenants),
                                     part_of_ceiling(it.bytes_per_s, it.ceiling),
                                     it.ceiling_is_of_units
                                         ? fmt::format("that {} can move", units_phrase(it.on))
                                         : "of a large copy in device memory",
                                     it.bytes_per_s > 1.1 * it.ceiling && it.bytes_are_declared
                                         ? "; caches supply the excess"
                                         : "")),
          {{"gb_per_s", it.bytes_per_s / 1e9},
           {"ceiling_gb_per_s", it.ceiling / 1e9},
           {"units", it.on.count}}};
}

statement say(const facts::sm_use& it) {
  std::string text = fmt::format("{} are active {} of the time, and their {} {}.",
                                 units_phrase(it.on), percent_text(it.active),
                                 it.on_tensor_cores ? "tensor cores" : "busiest arithmetic pipes",
                                 percent_text(it.arithmetic));
  if (it.share_of_peak) {
    text +=
        fmt::format(" The kernel's own design is the limit: it reaches {} peak arithmetic rate.",
                    part_of_peak(*it.share_of_peak));
  }
  return {sentence_about(it.during, text),
          {{"sm_active", it.active}, {"arithmetic_active", it.arithmetic}, {"units", it.on.count}}};
}

statement say(const facts::arithmetic_use& it) {
  return {sentence_about(it.during,
                         fmt::format("{} do {} billion multiply-adds a second, {} peak rate of {}.",
                                     kernels_of(it.of_all_tenants), rounded_text(it.per_s / 1e9),
                                     part_of_peak(it.per_s / it.ceiling), units_phrase(it.on))),
          {{"multiply_adds_per_s", it.per_s},
           {"ceiling_multiply_adds_per_s", it.ceiling},
           {"units", it.on.count}}};
}

statement say(const facts::queued_kernels& it) {
  return {
      fmt::format("{} streams share {}{}. Kernels that wait behind other streams' take {} in all.",
                  it.streams, counted(it.queues, "hardware queue"),
                  it.is_mps_default ? ", the default under MPS" : "",
                  part_text(it.queued_ms, it.measured_ms, "ms")),
      {{"streams", it.streams},
       {"hw_queues", it.queues},
       {"queued_ms", it.queued_ms},
       {"unhindered_ms", it.unhindered_ms},
       {"measured_ms", it.measured_ms}}};
}

statement say(const facts::serial_stages& it) {
  return {fmt::format("{} one after the other: in a row they take {} ms, overlapped {} ms.",
                      it.by_null_stream ? "The operation on the default stream makes the slices run"
                                        : "One stream runs uploads, kernels and downloads",
                      rounded_text(it.serial_ms), rounded_text(it.overlapped_ms)),
          {{"serial_ms", it.serial_ms},
           {"overlapped_ms", it.overlapped_ms},
           {"measured_ms", it.measured_ms}}};
}

statement say(const facts::dependent_chain& it) {
  return {
      fmt::format("Each stream's chain of dependent arithmetic takes {} in all, in kernels too "
                  "narrow to fill the device.",
                  part_text(it.chain_ms, it.measured_ms, "ms")),
      {{"chain_ms", it.chain_ms}, {"packed_ms", it.packed_ms}, {"measured_ms", it.measured_ms}}};
}

statement say(const facts::shared_queue& it) {
  return {fmt::format("{} streams share {}. For {} of the time a kernel has been issued, but "
                      "another stream's is running in its queue.",
                      it.streams, counted(it.queues, "hardware queue"), percent_text(it.waiting)),
          {{"streams", it.streams}, {"hw_queues", it.queues}}};
}

statement say(const facts::shared_stream& it) {
  return {
      fmt::format(
          "The {} threads share one stream, so each waits {} of its time behind the others' work.",
          it.threads, percent_text(it.waiting)),
      {{"threads", it.threads}}};
}

statement say(const facts::serial_copies& it) {
  return {fmt::format("A query's copies ({} ms) and kernels ({} ms) take {} ms together; "
                      "overlapped they could take {} ms.",
                      rounded_text(it.copies_ms), rounded_text(it.kernels_ms),
                      rounded_text(it.serial_ms), rounded_text(it.overlapped_ms)),
          {{"serial_ms", it.serial_ms},
           {"overlapped_ms", it.overlapped_ms},
           {"measured_ms", it.measured_ms}}};
}

statement say(const facts::narrow_kernels& it) {
  return {fmt::format("Kernels run {} of the time, {} a query, but they are small: meanwhile they "
                      "use {}{} of {}.",
                      percent_text(it.busy), rounded_text(it.kernels_per_query),
                      it.fill_was_counted ? "" : "at most ", percent_text(it.fill),
                      it.on_part_of_device ? "its units" : "the device"),
          {{"busy", it.busy}, {"fill", it.fill}, {"kernels_per_query", it.kernels_per_query}}};
}

statement say(const facts::unused_device& it) {
  return {fmt::format("It never uses the GPU: {}. Nothing on the device limits it.",
                      it.used_cuda ? "it ran no kernel and no copy"
                                   : "none of its processes initialised CUDA"),
          {{"kernels_per_query", 0}}};
}

statement say(const facts::pageable_copies& it) {
  return {fmt::format("Copies of pageable memory hold the host and move {} GB/s, against {} GB/s "
                      "pinned: {} in all.",
                      rounded_text(it.bytes_per_query / 1e6 / it.pageable_ms),
                      rounded_text(it.bytes_per_query / 1e6 / it.pinned_ms),
                      part_text(it.pageable_ms, it.measured_ms, "ms")),
          {{"pageable_ms", it.pageable_ms},
           {"pinned_ms", it.pinned_ms},
           {"measured_ms", it.measured_ms}}};
}

statement say(const facts::idle_device& it) {
  const std::string busy =
      it.of_each_worker ? fmt::format("busy for {} of each worker's time", percent_text(it.busy))
                        : percent_text(it.busy) + " busy";
  const std::array texts{
      fmt::format("{} launches and {} waits a query keep the GPU {}: it runs dry at every wait.",
                  std::lround(it.launches), std::lround(it.waits), busy),
      fmt::format("{} launches a query keep the GPU {}.", std::lround(it.launches), busy),
      fmt::format("It keeps the GPU {}: for {} ms of the {} ms that a query takes, the host has "
                  "given it nothing to run.",
                  busy, rounded_text(it.idle_us / 1e3), rounded_text(it.measured_us / 1e3))};
  return {texts.at(static_cast<std::size_t>(it.why)),
          {{"launches_per_query", it.launches},
           {"waits_per_query", it.waits},
           {"gpu_busy", it.busy},
           {"measured_us", it.measured_us}}};
}

statement say(const facts::host_work& it) {
  return {fmt::format("The host spends {} of its time {}.",
                      percent_text(std::min(it.host_us / it.measured_us, 1.0)),
                      it.computed_percent > 0
                          ? fmt::format("issuing the work and computing its own {}% of each query",
                                        it.computed_percent)
                          : "rewriting the inputs and issuing the work"),
          {{"host_us", it.host_us}, {"measured_us", it.measured_us}}};
}

statement say(const facts::call_costs& it) {
  return {fmt::format("Making {} and waiting for an answer, whatever the size, takes {} per query.",
                      counted(static_cast<std::int64_t>(it.calls), "call"),
                      part_text(it.fixed_us, it.measured_us, "µs")),
          {{"calls", it.calls},
           {"issuing_us", it.issuing_us},
           {"fixed_us", it.fixed_us},
           {"measured_us", it.measured_us}}};
}

statement say(const facts::too_few_cpus& it) {
  return {fmt::format("{} workers take turns on {:g} CPU{}{}, and each gets {} of one.", it.workers,
                      it.cpus, it.cpus == 1 ? "" : "s", it.is_quota ? " (the cgroup's quota)" : "",
                      percent_text(std::min(it.used_by_each, 1.0))),
          {{"workers", it.workers}, {"cpus", it.cpus}, {"cpu_cores_used", it.used}}};
}

statement say(const facts::busy_generator& it) {
  return {
      fmt::format(
          "cotenant's load generator used {} of a CPU, so it was the limit, and not the server.",
          percent_text(std::min(it.cpu_share, 1.0))),
      {{"generator_cpu_share", it.cpu_share}}};
}

statement say(const facts::switching& it) {
  const double per_s = it.share * 1e6 / it.switch_us;
  std::string text = fmt::format(
      "{} processes take turns on the device. A switch costs {} µs, and about {} a second take {} "
      "of the time.",
      it.processes, rounded_text(it.switch_us), rounded_text(per_s, 2), percent_text(it.share));
  if (it.share_of_serving) {
    text += fmt::format(" Waiting for them is {} of the time of serving a query.",
                        percent_text(it.share_of_serving));
  } else if (it.awaited) {
    text += fmt::format(" But a worker waits for the device only {} of its time.",
                        percent_text(it.awaited));
  }
  return {text,
          {{"processes", it.processes},
           {"switch_us", it.switch_us},
           {"timeslice_us", it.timeslice_us},
           {"switches_per_s", per_s}}};
}

statement say(const facts::replicas_in_turns& it) {
  return {fmt::format("{} processes take turns, so each waits {} of its time for the others, "
                      "although no resource of the device is more than {} full.",
                      it.processes, percent_text(it.waiting), percent_text(it.fullest_resource)),
          {{"processes", it.processes},
           {"waiting", it.waiting},
           {"fullest_resource", it.fullest_resource}}};
}

statement say(const facts::others_turns& it) {
  return {fmt::format("A query can wait {} ms for the other tenants' turns; its p99 is {} ms.",
                      rounded_text(it.turns_ms), rounded_text(it.p99_ms)),
          {{"others_turns_ms", it.turns_ms}, {"p99_ms", it.p99_ms}}};
}

statement say(const facts::full_runlist& it) {
  statement said{fmt::format("The runlist is oversubscribed: {} processes (limit {}) hold {} "
                             "compute queues (limit {}), so even idle queues take turns.",
                             it.processes, it.process_limit, it.queues, it.queue_limit),
                 {{"compute_queues", it.queues},
                  {"compute_queue_limit", it.queue_limit},
                  {"processes", it.processes},
                  {"process_limit", it.process_limit}}};
  if (it.most_queues_each) {
    said.evidence.emplace_back("largest_hw_queues", *it.most_queues_each);
  }
  return said;
}

/// What a tenant does in the time that it loses, before its neighbours' names.
std::string_view delay_phrase(finding_kind kind) {
  using enum finding_kind;
  static const std::map<finding_kind, std::string_view> phrases{
      {time_sliced, "waiting for the time slices of"},
      {context_switching, "waiting for the device to switch to and from"},
      {copy_blocked, "waiting behind the copies of"},
      {link_saturated, "sharing the link with"},
      {memory_saturated, "sharing the memory's bandwidth with"},
      {no_overlap, "waiting in the same stream as"},
  };
  return phrases.contains(kind) ? phrases.at(kind) : "competing for units with the kernels of";
}

statement say(const facts::delayed& it) {
  const std::string part = percent_text(it.share_of_loss);
  const std::array losses{
      fmt::format("It does not keep up as it does alone, and {} of the time that it loses", part),
      fmt::format("Its p99 is {} ms, against {} ms alone, and {} of the time that it loses",
                  rounded_text(it.p99_ms), rounded_text(it.p99_alone_ms), part),
      fmt::format("A query takes {} ms longer than alone, and {} of that", rounded_text(it.lost_ms),
                  part)};
  return {fmt::format("{} goes to {} {}.", losses.at(static_cast<std::size_t>(it.shown)),
                      delay_phrase(it.through), and_list(it.neighbours)),
          {{"lost_share", it.lost_share}, {"share_of_loss", it.share_of_loss}}};
}

statement say(const facts::starved& it) {
  return {
      fmt::format("{}{}.",
                  it.left_a_query
                      ? "A query of the window had still not finished long after the window closed"
                      : fmt::format("It gets {} of its QPS alone", percent_text(1 - it.lost_share)),
                  it.outranked ? ": work of a higher priority always goes first" : ""),
      {{"qps", it.qps}}};
}

statement say(const facts::of_group& it) { return group_statement(it); }

statement say(const facts::unexplained& it) {
  statement said;
  if (it.p99_alone_ms) {
    said.text = fmt::format("It meets its target alone, with a p99 of {} ms. ",
                            rounded_text(it.p99_alone_ms));
  } else if (it.utilisation) {
    said.text = fmt::format(
        "Serving a query takes {} ms on average, so at this rate the workers are {} loaded. ",
        rounded_text(it.service_ms), it.utilisation < 1.0 ? percent_text(it.utilisation) : "fully");
  }
  const auto lacks = std::to_array<std::string>(
      {"No cause is large enough to be named as the limit.",
       "Over 1% of its requests got no good answer.", "No query completed in the window.",
       "Another process was running kernels, which cannot be told from this run's.",
       "The device's ceilings were not measured.",
       "On the host, only a program's CPU time is seen.", "Its kernels were not seen.",
       fmt::format("Its kernels run {} of the time, but no counters of the device say whether "
                   "arithmetic or memory limits them.",
                   percent_text(it.busy))});
  said.text += lacks.at(static_cast<std::size_t>(it.lacking));
  if (!it.smaller_causes.empty()) {
    const auto& [kind, share] = it.smaller_causes.front();
    said.text += fmt::format(" The nearest is {}, at {}.", name_of(kind), percent_text(share));
  }
  for (const auto& [kind, share] : it.smaller_causes) {
    said.evidence.emplace_back(fmt::format("{}_share", name_of(kind)), share);
  }
  return said;
}

}  // namespace

statement statement_of(const finding& found) {
  return std::visit([](const auto& it) { return say(it); }, found.facts);
}

std::string text_of(const untested_reason& untested) {
  return untested.failed_change
             ? fmt::format("the one with {} failed: {}", *untested.failed_change, untested.error)
             : untested.error;
}

}  // namespace cotenant::analysis
