#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "analysis/lists.hpp"
#include "analysis/report/watching/watching.hpp"
#include "analysis/statistics/number_text.hpp"
#include "analysis/watching/history.hpp"
#include "ipc/observer_messages.hpp"
#include "model/support/text.hpp"

namespace cotenant::analysis {
namespace {

std::string memory_cell(std::optional<std::int64_t> bytes) {
  return bytes ? bytes_text(static_cast<double>(*bytes)) : "-";
}

std::string whole_cell(std::optional<int> number) { return number ? std::to_string(*number) : "-"; }

std::string mps_cell(const watched_process& process) {
  if (process.is_mps_server) {
    return "server";
  }
  if (!process.mps_client) {
    return "-";
  }
  return *process.mps_client ? "client" : "no";
}

std::string throttling_cell(const watched_device& device) {
  if (!device.throttle_reasons) {
    return "-";
  }
  return device.throttle_reasons->empty() ? "no" : joined(*device.throttle_reasons, ", ");
}

table watched_device_table(const snapshot& now) {
  table made{.caption = "Devices at " + utc_text(now.time_s) + " UTC",
             .columns = {{"device", false},
                         {"name", false},
                         {"busy"},
                         {"SMs", true, "active"},
                         {"memory", true, "active"},
                         {"memory used"},
                         {"of"},
                         {"watts"},
                         {"throttled", false}}};
  for (const watched_device& each : now.devices) {
    made.rows.push_back({each.device, each.name, percent_text(each.busy),
                         percent_text(each.sm_active), percent_text(each.dram_active),
                         memory_cell(each.used_memory_bytes), memory_cell(each.memory_bytes),
                         rounded_text(each.watts), throttling_cell(each)});
  }
  return made;
}

table watched_process_table(const snapshot& now) {
  table made{
      .caption = "Processes",
      .columns = {
          {"device", false}, {"pid"}, {"name", false}, {"memory"}, {"MPS", false}, {"units"}}};
  if (now.sampled_s) {
    append(made.columns,
           std::vector<column>{{"GPU share"}, {"launches/s"}, {"waiting"}, {"most for", false}});
    made.notes.push_back(
        fmt::format("The last four columns are from a sample at {} UTC. Waiting is the share of "
                    "its time that a "
                    "process would save with the GPU to itself.",
                    utc_text(*now.sampled_s).substr(11)));
  }
  for (const watched_device& device : now.devices) {
    for (const watched_process& each : device.known_processes()) {
      const auto cause = main_cause_of(each);
      made.rows.push_back({device.device, whole_cell(each.pid), each.name,
                           memory_cell(each.memory_bytes), mps_cell(each), whole_cell(each.units),
                           percent_text(each.gpu_share), rounded_text(each.launches_per_s, 2),
                           percent_text(each.waiting_share), cause ? cause->neighbour : ""});
      made.rows.back().resize(made.columns.size());
    }
  }
  return made;
}

std::vector<std::string> waiting_sentences(const snapshot& now) {
  std::vector<std::pair<double, std::string>> found;
  for (const watched_device& device : now.devices) {
    for (const watched_process& each : device.known_processes()) {
      if (const auto cause = main_cause_of(each)) {
        found.emplace_back(each.waiting_share.value_or(0),
                           fmt::format("{}{} waits {} of the time, {} for {}.", each.name,
                                       now.devices.size() > 1 ? " on " + device.device : "",
                                       percent_text(each.waiting_share),
                                       cause->share > 0.5 ? "mostly" : "more than for any other",
                                       cause_text(*cause)));
      }
    }
  }
  std::ranges::sort(found, std::greater{});
  return mapped(found, [](const auto& each) { return each.second; });
}

std::string reason_for_gap(sampling_gap gap) {
  switch (gap) {
    case sampling_gap::not_cuda:
      return "kernels are seen only on CUDA";
    case sampling_gap::unrecorded_process:
      return "the kernels of a process that was not recorded would be mistaken for the others'";
    case sampling_gap::mixed_sharing:
      return "only some of its processes are known to be MPS clients";
    case sampling_gap::unseen_work:
      return "the sample does not explain all that happened there. Very long kernels, a process in "
             "another container or a lack of CPUs can cause that";
  }
  return "";
}

void add_notes(const watched_device& device, const watch_circumstances& circumstances,
               std::vector<std::string>& notes) {
  if (!device.processes) {
    notes.push_back(fmt::format("The driver does not list the processes of {}.", device.device));
  }
  if (!device.gap) {
    return;
  }
  std::vector<std::string> bare;
  std::string note = fmt::format("Shares and waiting on {} are unknown, since ", device.device);
  for (const watched_process& each : device.known_processes()) {
    if (each.problem) {
      notes.push_back(fmt::format("{} could not be recorded: {}.", each.name, *each.problem));
    } else if (!each.has_observer && !each.is_mps_server) {
      bare.push_back(each.name);
    }
  }
  if (device.gap == sampling_gap::unrecorded_process && !bare.empty()) {
    note += fmt::format(
        "no observer of yours answers in {}. Start a program with {} to give it one",
        and_list(bare),
        shell_line({fmt::format("{}={}", ipc::injection_variable, circumstances.observer)}));
  } else {
    note += reason_for_gap(*device.gap);
  }
  notes.push_back(note + '.');
}

}  // namespace

document snapshot_document(const snapshot& now, const watch_circumstances& circumstances) {
  std::vector<std::string> findings =
      mapped(now.drift.value_or(std::vector<drift>{}),
             [](const drift& each) { return drift_text(each) + '.'; });
  if (circumstances.has_plan && findings.empty()) {
    findings.emplace_back(now.drift ? "No drift from the plan was seen."
                                    : "The machine cannot be compared with the plan.");
  }
  if (!now.uncompared.empty()) {
    findings.push_back(
        circumstances.samples
            ? fmt::format("Load or waiting could not be compared for {}.", and_list(now.uncompared))
            : "The replicas' load and waiting were not compared. That needs --sample.");
  }
  append(findings, waiting_sentences(now));

  std::vector<std::string> notes;
  for (const watched_device& each : now.devices) {
    add_notes(each, circumstances, notes);
  }
  const auto observed_on = [](const watched_device& device) {
    return std::ranges::count(device.known_processes(), true, &watched_process::has_observer);
  };
  if (!circumstances.samples && sum_of(now.devices, observed_on) > 0) {
    notes.emplace_back(
        "Add --sample to see who waits for whom. Recording slows programs, and those that launch "
        "CUDA graphs stay slower until they restart.");
  }

  document made{.title = "GPUs and their processes"};
  if (!findings.empty()) {
    made.blocks.emplace_back(bullet_list{findings});
  }
  made.blocks.emplace_back(watched_process_table(now));
  made.blocks.emplace_back(watched_device_table(now));
  if (!notes.empty()) {
    made.blocks.emplace_back(heading{"Notes"});
    made.blocks.emplace_back(bullet_list{notes});
  }
  return made;
}

}  // namespace cotenant::analysis
