#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "launcher/system/child_process.hpp"
#include "launcher/system/files.hpp"
#include "launcher/system/process_table.hpp"
#include "model/support/json.hpp"

namespace cotenant::testing {

/// Flags for a trial on the host that is over in a moment.
constexpr const char* quick =
    " --backend host --size 4Ki --duration 30ms --warmup 0 --no-probe --quiet ";

/// Flags for one trial of a user's program on the host.
constexpr const char* for_programs =
    " --backend host --warmup 0 --repeats 1 --wait block --no-probe --quiet --results r.jsonl ";

#ifdef COTENANT_SANITIZED
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

/// Polls for up to a minute.
bool eventually(const std::function<bool()>& condition);

std::filesystem::path source_file(const std::string& path);

struct outcome {
  int status = -1;  ///< Or 128 plus the signal that killed it.
  std::string output;
  std::string errors;

  [[nodiscard]] json printed() const { return parse_json(output); }
};

/// A real process, with what it prints.
class running_program {
 public:
  explicit running_program(const launcher::command& program)
      : process_(program, {.output = output_.get(), .errors = errors_.get()}) {}

  [[nodiscard]] int pid() const { return process_.pid(); }
  [[nodiscard]] std::string errors() const { return errors_.read(); }

  /// Its children that were started in this role.
  [[nodiscard]] std::vector<int> workers(const std::string& role) const;

  /// The same, once there are `count` of them.
  [[nodiscard]] std::vector<int> await_workers(std::size_t count,
                                               const std::string& role = "measure") const;

  [[nodiscard]] outcome finish() const;

 private:
  launcher::scratch_file output_;
  launcher::scratch_file errors_;
  launcher::child_process process_;
};

/// A scratch folder in which the launcher runs.
class workspace {
 public:
  workspace();
  workspace(const workspace&) = delete;
  workspace& operator=(const workspace&) = delete;
  ~workspace();

  [[nodiscard]] std::filesystem::path path(const std::string& name = "") const {
    return folder_ / name;
  }
  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;

  /// Those that have this folder as theirs: the launcher's, however they have lost their parent.
  [[nodiscard]] std::vector<std::string> processes() const;

  /// From now on runs copies of the launcher and the host's worker, which another user can reach.
  void copy_programs();

  /// For a test program in libexec: from now on runs the launcher that it was built or installed
  /// with.
  void use_launcher_of_this_tree();

  /// From now on runs the launcher that also knows tests/workloads/toy.
  void use_toy_launcher() { launcher_ = COTENANT_BUILD_DIR "/tests/toy/launcher"; }

  /// From now on runs a copy of the launcher, whose worker for that back end is the faulty one.
  void use_faulty_worker(const std::string& backend);

  [[nodiscard]] std::unique_ptr<running_program> start(const std::string& arguments) const;
  [[nodiscard]] outcome run(const std::string& arguments) const {
    return start(arguments)->finish();
  }

  /// Runs it, requires success, and parses what it prints.
  [[nodiscard]] json run_json(const std::string& arguments) const;

  /// A bash script, in which "$launcher" is the launcher.
  [[nodiscard]] outcome shell(const std::string& script) const;

  environment variables = launcher::inherited_environment();

 private:
  [[nodiscard]] launcher::command inside(std::vector<std::string> words) const;

  std::filesystem::path folder_;
  std::filesystem::path launcher_;
};

}  // namespace cotenant::testing
