// from: 12.6
#include "put.cuh"
#include <variant>
KERNEL { const std::variant<int, double> v = x; put(out, v.index(), *std::get_if<double>(&v), std::holds_alternative<int>(v), std::variant_size_v<decltype(v)>); }
