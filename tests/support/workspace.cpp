#include "tests/support/workspace.hpp"

#include <fstream>

#include <sys/wait.h>

#include "launcher/system/polling.hpp"
#include "model/support/text.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/catch.hpp"

namespace cotenant::testing {
namespace {

namespace fs = std::filesystem;

}  // namespace

bool eventually(const std::function<bool()>& condition) {
  return launcher::holds_within(std::chrono::minutes{1}, std::chrono::milliseconds{5}, condition);
}

fs::path source_file(const std::string& path) { return fs::path{COTENANT_SOURCE_DIR} / path; }

std::vector<int> running_program::workers(const std::string& role) const {
  auto found = launcher::children_of(pid());
  std::erase_if(found, [&](int child) {
    return !launcher::read_small_file("/proc/" + std::to_string(child) + "/cmdline")
                .value_or("")
                .ends_with('\0' + role + '\0');
  });
  return found;
}

std::vector<int> running_program::await_workers(std::size_t count, const std::string& role) const {
  std::vector<int> found;
  const bool started = eventually([&] {
    found = workers(role);
    return found.size() == count || process_.ended();
  });
  INFO(errors());
  REQUIRE((started && found.size() == count));
  return found;
}

outcome running_program::finish() const {
  REQUIRE(process_.await_end(std::chrono::minutes{5}));
  siginfo_t info{};
  waitid(P_PID, static_cast<id_t>(pid()), &info, WEXITED | WNOWAIT);
  return {.status = info.si_status + (info.si_code == CLD_EXITED ? 0 : 128),
          .output = output_.read(),
          .errors = errors_.read()};
}

workspace::workspace() : launcher_(fs::path{COTENANT_BUILD_DIR} / "launcher") {
  std::string name = "/tmp/cotenant test XXXXXX";  // with spaces, as users' folders have
  REQUIRE(mkdtemp(name.data()) != nullptr);
  folder_ = name;
}

workspace::~workspace() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void workspace::write(const std::string& name, const std::string& text) const {
  fs::create_directories(path(name).parent_path());
  std::ofstream{path(name), std::ios::binary} << text;
}

std::string workspace::read(const std::string& name) const {
  return launcher::read_small_file(path(name)).value_or("");
}

std::vector<std::string> workspace::processes() const {
  std::vector<std::string> found;
  for (const fs::path& process : launcher::entries_of("/proc")) {
    if (std::error_code gone; fs::equivalent(process / "cwd", folder_, gone)) {
      found.push_back(process);
    }
  }
  return found;
}

void workspace::copy_programs() {
  fs::create_directories(path("bin/libexec"));
  for (const fs::path program : {"launcher", "libexec/cotenant-worker-host"}) {
    fs::copy_file(COTENANT_BUILD_DIR / program, path("bin") / program);
  }
  launcher_ = path("bin/launcher");
}

void workspace::use_launcher_of_this_tree() {
  const fs::path above = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  launcher_ =
      exists(above / "launcher") ? above / "launcher" : above.parent_path() / "bin/launcher";
}

void workspace::use_faulty_worker(const std::string& backend) {
  const fs::path build{COTENANT_BUILD_DIR};
  fs::create_directories(path("bin/libexec"));
  fs::copy_file(launcher_, path("bin/launcher"));
  launcher_ = path("bin/launcher");
  fs::create_symlink(build / "tests/cotenant-faulty-worker",
                     path("bin/libexec/cotenant-worker-" + backend));
  for (const fs::path& helper : launcher::entries_of(build / "libexec")) {
    if (std::error_code taken; !helper.string().ends_with("hip")) {
      fs::create_symlink(helper, path("bin/libexec") / helper.filename(), taken);
    }
  }
}

launcher::command workspace::inside(std::vector<std::string> words) const {
  words.insert(words.begin(), {"/usr/bin/env", "-C", folder_});
  launcher::command program{.arguments = std::move(words), .variables = variables};
  program.variables["launcher"] = launcher_;
  return program;
}

std::unique_ptr<running_program> workspace::start(const std::string& arguments) const {
  auto words = words_of(arguments);
  words.insert(words.begin(), launcher_);
  return std::make_unique<running_program>(inside(words));
}

json workspace::run_json(const std::string& arguments) const {
  const auto program = arguments.find(" -- ");
  const outcome result =
      run(std::string{arguments}.insert(std::min(program, arguments.size()), " --format json"));
  INFO(arguments << '\n' << result.errors);
  REQUIRE(result.status == 0);
  return result.printed();
}

outcome workspace::shell(const std::string& script) const {
  return running_program{inside({"/bin/bash", "-c", script})}.finish();
}

}  // namespace cotenant::testing
