#include <csignal>
#include <system_error>

#include <fcntl.h>

#include "launcher/commands/cli/command_line.hpp"
#include "launcher/endings.hpp"
#include "launcher/planning/secrets/secret_keeper.hpp"
#include "launcher/system/messages.hpp"
#include "model/support/error.hpp"

namespace cotenant::launcher {
namespace {

void prepare_process() {
  // A closed pipe or a file size limit must come back as an error, so that workers are stopped in
  // order; and an inherited SIG_IGN for SIGCHLD would hide how they ended.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  // Closed standard streams are reopened. Otherwise the results file could get such a descriptor,
  // and messages would be written into it.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", O_RDWR);  // NOLINT(android-cloexec-open)
    }
  }
}

int report_error(const std::exception& error, int status) {
  complain("{}", secret_keeper{}.concealed(error.what()));
  return status;
}

}  // namespace
}  // namespace cotenant::launcher

int main(int argc, char** argv) {
  using namespace cotenant;
  using namespace cotenant::launcher;
  prepare_process();
  try {
    const auto parsed = parse_command_line({argv + 1, argv + argc});
    return parsed ? parsed->command.run(parsed->invocation) : exit_done;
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
