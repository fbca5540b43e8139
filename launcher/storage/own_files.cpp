#include "launcher/storage/own_files.hpp"

#include <algorithm>
#include <fstream>
#include <string_view>

#include "model/support/names.hpp"

namespace cotenant::launcher {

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
