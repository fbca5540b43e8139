#include "launcher/supervision/mps/mps_supervisor.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): the launcher reports a supervisor that aborts
int main() { return cotenant::launcher::mps_supervisor_main(); }
