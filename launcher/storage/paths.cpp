#include "launcher/storage/paths.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string_view>

#include <fmt/format.h>

#include "model/support/names.hpp"

namespace cotenant::launcher {

std::string path_for_part(const std::string& path, const study_part& part) {
  std::filesystem::path named{path};
  if (std::error_code absent;
      path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || is_other(named, absent)) {
    return path;
  }
  if (!named.has_filename()) {
    named = named.parent_path();
  }
  return named.replace_filename(fmt::format("{}.part-{}-of-{}{}", named.stem().string(),
                                            part.number, part.count, named.extension().string()));
}

bool is_own_file(const std::string& path) {
  constexpr auto openings =
      names(R"({"type":"header","schema":)", R"({"displayTimeUnit":"ns","traceEvents":[)",
            "{\n  \"schema\": ", "point,case,tenant,", "series,x,x_label,",
            "% Compile this file alone, or \\input it",
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta "
            "http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
            "'unsafe-inline'; img-src data:\">");
  std::string start(256, '\0');
  std::ifstream{path, std::ios::binary}.read(start.data(), std::ssize(start));
  return std::ranges::any_of(openings,
                             [&](std::string_view each) { return start.starts_with(each); });
}

}  // namespace cotenant::launcher
