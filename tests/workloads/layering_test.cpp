// The rules of docs/architecture.md that a compiler does not check.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/catch.hpp"
#include "tests/support/workspace.hpp"

namespace cotenant::testing {

namespace {

constexpr auto layers =
    names("model", "ipc", "device", "workloads", "worker", "client", "analysis", "launcher");

/// The files under a top folder that contain a text.
std::vector<std::string> files_with(std::string_view folder, const std::string& text) {
  std::vector<std::string> found;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator{source_file(std::string{folder})}) {
    if (launcher::read_small_file(entry.path()).value_or("").find(text) != std::string::npos) {
      found.push_back(entry.path());
    }
  }
  return found;
}

TEST_CASE("a folder includes only those above it") {
  CHECK_FALSE(files_with("launcher", "#include \"model/").empty());
  for (std::size_t user = 0; user < layers.size(); ++user) {
    for (const std::string_view below : std::span{layers}.subspan(user + 1)) {
      const auto offenders = files_with(layers.at(user), "#include \"" + std::string{below} + '/');
      CAPTURE(offenders);
      CHECK(offenders.empty());
    }
  }
}

TEST_CASE("only workloads/ knows one workload from another") {
  const std::string text = GENERATE("matmul", "program_settings", "sliced_settings");
  for (const std::string_view folder : layers) {
    CHECK(files_with(folder, text).empty() == (folder != "workloads"));
  }
}

}  // namespace

}  // namespace cotenant::testing
