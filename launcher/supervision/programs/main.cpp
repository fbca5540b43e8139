#include "launcher/supervision/programs/program_supervisor.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): the launcher reports a supervisor that aborts
int main(int argc, char** argv) {
  return cotenant::launcher::program_supervisor_main(
      {argv + 1, static_cast<std::size_t>(argc - 1)});
}
