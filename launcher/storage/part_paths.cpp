#include "launcher/storage/part_paths.hpp"

#include <filesystem>

#include <fmt/format.h>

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

}  // namespace cotenant::launcher
