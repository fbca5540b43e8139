#include "bench/support.hpp"

#include <iostream>

#include <fmt/format.h>

#include "analysis/report/printers/printers.hpp"
#include "ipc/system/clock.hpp"
#include "launcher/system/child_process.hpp"
#include "launcher/system/files.hpp"
#include "model/support/text.hpp"

namespace cotenant::bench {
namespace {

launcher::command command_of(const std::filesystem::path& program, const std::string& arguments) {
  launcher::command whole{.arguments = split(arguments, ' '),
                          .variables = launcher::inherited_environment()};
  whole.arguments.insert(whole.arguments.begin(), program);
  return whole;
}

double peak_mb_of(const std::string& pid) {
  const std::string status = launcher::read_small_file("/proc/" + pid + "/status").value_or("");
  const auto line = status.find("VmHWM:");
  return line == std::string::npos ? 0 : std::stod(status.substr(line + 6)) * 1024 / 1e6;
}

}  // namespace

std::filesystem::path built(const std::string& path) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / path;
}

std::string output_of(const std::filesystem::path& program, const std::string& arguments) {
  launcher::program_result result =
      launcher::run_program(command_of(program, arguments), "", std::chrono::hours{1});
  if (!result.succeeded) {
    throw std::runtime_error(result.errors);
  }
  return std::move(result.output);
}

resources_used resources_of(const std::filesystem::path& program, const std::string& arguments) {
  const launcher::scratch_file errors;
  const ipc::instant start = ipc::now();
  const launcher::child_process child{command_of(program, arguments), {.errors = errors.get()}};
  resources_used used;
  // The kernel's own account of a child's peak includes its children's, so it is sampled instead.
  while (!child.await_end(std::chrono::milliseconds{4})) {
    used.peak_mb = std::max(used.peak_mb, peak_mb_of(std::to_string(child.pid())));
    const auto children =
        split(launcher::read_small_file(fmt::format("/proc/{0}/task/{0}/children", child.pid()))
                  .value_or(""),
              ' ');
    used.children_peak_mb = std::max(used.children_peak_mb, peak_mb_of(children.front()));
  }
  used.seconds = to_seconds(ipc::now() - start);
  if (!child.check().value_or(launcher::child_process::state{}).succeeded) {
    throw std::runtime_error(errors.read());
  }
  return used;
}

int print_benchmark(const std::function<analysis::table()>& measure) {
  try {
    std::cout << analysis::to_text({.blocks = {measure()}});
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

}  // namespace cotenant::bench
