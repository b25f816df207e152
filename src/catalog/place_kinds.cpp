#include "catalog/place_kinds.hpp"

namespace cuload::impl {

#include "data/places.inc"

std::span<const PlaceKind> all_place_kinds() { return place_kinds; }

}  // namespace cuload::impl
