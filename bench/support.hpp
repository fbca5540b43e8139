#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "analysis/report/document.hpp"

namespace cotenant::bench {

/// A program of the build tree that this benchmark is in, by its path there.
std::filesystem::path built(const std::string& path);

/// What a program prints. Throws if it fails.
std::string output_of(const std::filesystem::path& program, const std::string& arguments);

struct resources_used {
  double seconds = 0;
  double peak_mb = 0;           ///< The program's own resident memory.
  double children_peak_mb = 0;  ///< That of the largest of its children.
};

resources_used resources_of(const std::filesystem::path& program, const std::string& arguments);

/// A benchmark's main function: prints the table, or the error.
int print_benchmark(const std::function<analysis::table()>& measure);

}  // namespace cotenant::bench
