#pragma once
#include <string>
#include <vector>

struct Pot {
  std::string glaze;
  bool fired = false;
};

class Shelf {
 public:
  Pot& add(const std::string& glaze);
  int size() const;

  std::vector<Pot> pots;
};

int fire(Shelf& shelf, int degrees);
