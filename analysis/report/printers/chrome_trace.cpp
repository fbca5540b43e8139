#include <map>
#include <ostream>
#include <utility>

#include <fmt/format.h>

#include "analysis/report/printers/printers.hpp"
#include "model/support/json.hpp"

namespace cotenant::analysis {

namespace {

json operation_event(const activity& operation, const timeline& recorded, int process, int thread) {
  json event = {{"ph", "X"},
                {"name", as_json(operation.engine)},
                {"cat", recorded.exact ? "device" : "device,including-waits"},
                {"pid", process},
                {"tid", thread},
                {"ts", static_cast<double>(operation.start_ns) / 1e3},
                {"dur", static_cast<double>(operation.end_ns - operation.start_ns) / 1e3}};
  if (operation.variant == activity_variant::within_device) {
    event["name"] = operation.size > 0 ? "copy within the device" : "memset";
  } else if (operation.name >= 0 && std::cmp_less(operation.name, recorded.names.size())) {
    event["name"] = recorded.names[static_cast<std::size_t>(operation.name)];
  }
  if (operation.queue >= 0) {
    event["args"] = {{"hardware queue", operation.queue},
                     {operation.is_kernel() ? "thread blocks" : "bytes", operation.size},
                     {"issued at µs", static_cast<double>(operation.issued_ns) / 1e3}};
  }
  return event;
}

}  // namespace

void write_chrome_trace(std::ostream& out, const analysis::report& report) {
  std::string_view separator = "\n";
  const auto emit = [&](const json& event) {
    out << std::exchange(separator, ",\n") << dump_json(event);
  };
  const auto name = [&](const char* what, int process, int thread, const std::string& text) {
    emit({{"ph", "M"},
          {"name", what},
          {"pid", process},
          {"tid", thread},
          {"args", {{"name", text}}}});
  };
  out << R"({"displayTimeUnit":"ns","traceEvents":[)";
  // Viewers keep the numbers 0 for the kernel's idle task, and want threads' to be unique.
  int first_process = 1;
  std::map<std::pair<int, int>, int> threads;
  for (const std::size_t index : report.design.points) {
    const point& each = *report.points[index].source;
    if (!each.timeline) {
      continue;
    }
    const std::string label = report.design.label(index);
    for (int worker = 0; const tenant& owner : each.scenario.tenants) {
      const std::string whose = each.scenario.tenants.size() > 1 ? " (" + owner.name + ")" : "";
      for (int rank = 0; rank < owner.settings.procs; ++rank, ++worker) {
        name("process_name", first_process + worker, 0,
             fmt::format("{}{}worker {}{}{}", label, label.empty() ? "" : ": ", worker, whose,
                         each.scenario.common.is_predicted() ? ", predicted" : ""));
      }
    }
    for (const activity& one : each.timeline->activities) {
      const int process = first_process + one.worker;
      const auto [thread, is_new] =
          threads.try_emplace({process, one.stream}, 100'000 + static_cast<int>(threads.size()));
      if (is_new) {
        name("thread_name", process, thread->second, fmt::format("stream {}", one.stream));
      }
      emit(operation_event(one, *each.timeline, process, thread->second));
    }
    first_process += each.scenario.worker_count();
  }
  out << "\n]}\n";
}

}  // namespace cotenant::analysis
