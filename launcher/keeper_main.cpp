#include "launcher/mps/keeper.hpp"

int main() { return cotenant::keeper_main(); }
