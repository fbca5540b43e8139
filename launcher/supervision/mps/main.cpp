#include "launcher/supervision/mps/mps_supervisor.hpp"

int main() { return cotenant::keeper_main(); }
