#include <csignal>
#include <string>
#include <system_error>
#include <vector>

#include <fcntl.h>

#include "launcher/commands/commands.hpp"
#include "launcher/commands/output/output_file.hpp"
#include "launcher/endings.hpp"
#include "launcher/planning/study_file.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/error.hpp"

namespace cotenant::launcher {
namespace {

int study_command(const launcher::options& options) {
  if (options.list_studies) {
    return list_studies_command(options);
  }
  if (options.files.size() != 1) {
    throw input_error(
        "study: give one ready study's name or one file; `launcher study --list` shows the ready "
        "ones");
  }
  if (!options.show_study) {
    return measure_command(options);
  }
  if (options.output.file) {
    check_writable("out", *options.output.file, options.output.overwrite);
  }
  write_output(options.output.file,
               [text = study_text(options.files.front())](std::ostream& out) { out << text; });
  return exit_done;
}

int dispatch(const launcher::options& options) {
  switch (options.command) {
    case command_kind::run:
      return measure_command(options);
    case command_kind::compare:
      return options.files.empty() ? measure_command(options) : compare_files_command(options);
    case command_kind::study:
      return study_command(options);
    case command_kind::tune:
      return tune_command(options);
    case command_kind::report:
      return report_command(options);
    case command_kind::probe:
      return probe_command(options);
    case command_kind::devices:
      return devices_command(options);
    case command_kind::settings:
      return settings_command(options);
  }
  return exit_bad_input;
}

void prepare_process() {
  // A closed pipe or a file size limit must come back as an error, so that workers are stopped in
  // order; and an inherited SIG_IGN for SIGCHLD would hide how they ended.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  // With a standard stream closed, the results file would take its number and get the progress.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", O_RDWR);  // NOLINT(android-cloexec-open)
    }
  }
}

int report_error(const std::exception& error, int status) {
  print_message(std::string{"launcher: "} + error.what());
  return status;
}

}  // namespace
}  // namespace cotenant::launcher

int main(int argc, char** argv) {
  using namespace cotenant;
  using namespace cotenant::launcher;
  prepare_process();
  try {
    const auto given = parse_command_line({argv + 1, argv + argc});
    return given ? dispatch(*given) : exit_done;
  } catch (const input_error& error) {
    return report_error(error, exit_bad_input);
  } catch (const interrupted& stop) {
    return exit_signal_base + stop.signal();
  } catch (const std::system_error& error) {
    return error.code() == std::errc::broken_pipe ? exit_signal_base + SIGPIPE
                                                  : report_error(error, exit_failed);
  } catch (const std::exception& error) {
    return report_error(error, exit_failed);
  }
}
