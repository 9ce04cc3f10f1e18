#include "shelf.h"

Pot& Shelf::add(const std::string& glaze) {
  return pots.emplace_back(Pot{glaze});
}

int Shelf::size() const {
  return static_cast<int>(pots.size());
}

int fire(Shelf& shelf, int degrees) {
  for (Pot& pot : shelf.pots) pot.fired = degrees >= 1000;
  return degrees >= 1000 ? shelf.size() : 0;
}
