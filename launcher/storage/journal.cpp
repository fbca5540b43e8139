#include "launcher/storage/journal.hpp"

#include <algorithm>
#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>

#include <fmt/format.h>

#include "launcher/storage/paths.hpp"
#include "launcher/storage/records.hpp"
#include "launcher/storage/results_reader.hpp"
#include "launcher/system/files.hpp"
#include "model/support/json.hpp"
#include "model/support/text.hpp"

namespace cotenant::launcher {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view default_folder = "cotenant-results";

std::optional<std::string> latest_resumable(const results& planned) {
  auto files = entries_of(default_folder);
  std::erase_if(files, [](const fs::path& each) {
    return each.extension() != ".jsonl" || !fs::is_regular_file(each);
  });
  std::ranges::stable_sort(files, std::greater{},
                           [](const fs::path& each) { return fs::last_write_time(each); });
  for (const fs::path& each : files) {
    try {
      if (const results stored = read_results(each).contents;
          !stored.points.empty() && !obstacle_to_resuming(stored, planned)) {
        return each;
      }
    } catch (const input_error&) {  // NOLINT(bugprone-empty-catch): it is some other run's file
    }
  }
  return std::nullopt;
}

std::string new_default_path(const run_header& run) {
  std::error_code ignored;
  fs::create_directory(default_folder, ignored);  // a failure shows when the file is opened
  std::string stamp = run.started;
  std::erase_if(stamp, [](char c) { return c == ':' || c == 'Z'; });
  const std::string path =
      fmt::format("{}/{}-{}.jsonl", default_folder, stamp, run.id.substr(0, 6));
  return run.part ? path_for_part(path, *run.part) : path;
}

}  // namespace

journal::journal(const results& planned, const saving_options& saving) {
  if (!saving.no_save) {
    open_file(planned, saving);
  }
  add_plan(planned);
  contents_.runs.front().has_file = !saving.no_save;
  contents_.runs.front().source = path_;
}

void journal::open_file(const results& planned, const saving_options& saving) {
  auto chosen = saving.path;
  if (!chosen && saving.resume) {
    chosen = latest_resumable(planned);
  }
  path_ = chosen ? *chosen : new_default_path(planned.runs.front());
  const auto refuse = [&](const std::string& cause) {
    throw input_error(fmt::format("results: cannot {} {}: {}", saving.resume ? "resume" : "write",
                                  printable(path_), cause));
  };

  // Opening or reading a pipe or a terminal would wait for ever.
  if (std::error_code absent; (saving.resume || !saving.overwrite) && fs::is_other(path_, absent)) {
    refuse("it is not a regular file; name one, or use --no-save");
  }

  file_ = ipc::descriptor{open(
      path_.c_str(),
      O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | (saving.overwrite || saving.resume ? 0 : O_EXCL),
      0600)};
  const int error = errno;
  if (file_.get() < 0 && error == EEXIST && !is_own_file(path_)) {
    refuse("it exists, and is not cotenant's; name another file");
  }
  if (file_.get() < 0) {
    refuse(error == EEXIST ? std::string{"it exists; add "} +
                                 (saving.can_resume ? "--resume to continue it or " : "") +
                                 "--overwrite to replace it"
                           : std::generic_category().message(error) +
                                 "; name another file with --results, or use --no-save");
  }
  // The lock ends with its process, however that dies. Some cluster file systems have none.
  if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    refuse("another launcher is writing it");
  }

  stored_results stored = saving.resume ? read_results(path_) : stored_results{};
  if (const auto obstacle = obstacle_to_resuming(stored.contents, planned)) {
    refuse(*obstacle);
  }
  contents_ = std::move(stored.contents);
  whole_bytes_ = stored.whole_bytes;
  if (fs::is_regular_file(path_)) {
    ipc::checked(ftruncate(file_.get(), static_cast<off_t>(whole_bytes_)), "cannot write " + path_);
  }
  if (!stored.ends_line) {
    append("\n");
  }

  // The file's name has to survive a crash too.
  const ipc::descriptor folder{
      open(fs::absolute(path_).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  fsync(folder.get());
}

void journal::add_plan(const results& planned) {
  std::vector<json> records;
  if (contents_.runs.empty()) {
    records.push_back(header_record(planned.runs.front()));
  }
  for (std::size_t index = 0; index < planned.points.size(); ++index) {
    const point& wanted = planned.points[index];
    if (index >= contents_.points.size()) {
      records.push_back(point_record(index, wanted));
      continue;
    }
    // A stored point's repeats and refusal are brought up to date with the new plan.
    const point& stored = contents_.points[index];
    const auto target = wanted.scenario.common.target_ci_percent;
    const bool pilot_holds =
        stored.piloted && (!target || target == stored.scenario.common.target_ci_percent);
    if (wanted.repeats > stored.repeats || pilot_holds != stored.piloted) {
      records.push_back(
          repeats_record(index, std::max(stored.repeats, wanted.repeats), pilot_holds));
    }
    if (stored.refusal && !wanted.refusal) {
      records.push_back(admission_record(index));
    }
  }
  // A resumed run may change settings such as the timeout. Added points take the first point's
  // changes, and keep what is their own, such as a winner's budget.
  for (std::size_t index = 0; !planned.points.empty() && index < contents_.points.size(); ++index) {
    const std::size_t like = index < planned.points.size() ? index : 0;
    if (auto method =
            method_record(index, contents_.points[like].scenario, planned.points[like].scenario)) {
      records.push_back(std::move(*method));
    }
  }
  for (std::size_t index = contents_.comparisons.size(); index < planned.comparisons.size();
       ++index) {
    records.push_back(comparison_record(planned.comparisons[index]));
  }
  std::string lines;
  for (const json& record : records) {
    apply_record(contents_, record);
    lines += dump_json(record) + '\n';
  }
  append(lines);
}

void journal::add(const json& record) {
  apply_record(contents_, record);
  store(record);
}

void journal::store(const json& record) { append(dump_json(record) + '\n'); }

std::size_t journal::add_point(const point& planned) {
  add(point_record(contents_.points.size(), planned));
  return contents_.points.size() - 1;
}

void journal::append(const std::string& lines) {
  if (path_.empty()) {
    return;
  }
  try {
    write_all(file_.get(), lines, path_);
    if (fdatasync(file_.get()) != 0 && errno != EINVAL) {
      ipc::checked(-1, "cannot write " + path_);
    }
    whole_bytes_ += lines.size();
  } catch (const std::system_error&) {
    // If even this fails, readers skip the torn record.
    [[maybe_unused]] const int failed = ftruncate(file_.get(), static_cast<off_t>(whole_bytes_));
    throw;
  }
}

}  // namespace cotenant::launcher
