#include "launcher/supervision/mps/mps_supervisor.hpp"

int main() { return cotenant::launcher::mps_supervisor_main(); }
