#include <map>
#include <ostream>
#include <utility>

#include <fmt/format.h>

#include "analysis/report/printers/printers.hpp"
#include "model/support/json.hpp"

namespace cotenant::analysis {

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
    if (!each.trace) {
      continue;
    }
    const std::string label = report.design.label(index);
    for (int worker = 0; worker < each.scenario.worker_count(); ++worker) {
      name("process_name", first_process + worker, 0,
           fmt::format("{}{}worker {}", label, label.empty() ? "" : ": ", worker));
    }
    for (const activity& one : each.trace->activities) {
      const int process = first_process + one.worker;
      const auto [thread, is_new] =
          threads.try_emplace({process, one.stream}, 100'000 + static_cast<int>(threads.size()));
      if (is_new) {
        name("thread_name", process, thread->second, fmt::format("stream {}", one.stream));
      }
      emit({{"ph", "X"},
            {"name", as_json(one.engine)},
            {"cat", each.trace->exact ? "device" : "device,including-waits"},
            {"pid", process},
            {"tid", thread->second},
            {"ts", static_cast<double>(one.start_ns) / 1e3},
            {"dur", static_cast<double>(one.end_ns - one.start_ns) / 1e3}});
    }
    first_process += each.scenario.worker_count();
  }
  out << "\n]}\n";
}

}  // namespace cotenant::analysis
