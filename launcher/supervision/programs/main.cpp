#include "launcher/supervision/programs/program_supervisor.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): the launcher reports a supervisor that aborts
int main() { return cotenant::launcher::program_supervisor_main(); }
