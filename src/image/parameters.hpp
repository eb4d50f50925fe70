#pragma once

#include <cukiln/signature.hpp>

#include <string>
#include <vector>

namespace cukiln::image {

/// A kernel's signature from what its binary says of the parameters, and from its mangled name.
Signature make_signature(const std::string& symbol, std::vector<Parameter> parameters);

/// Adds what the demangled C++ types of the parameters tell. Nothing changes if the counts differ.
void apply_cpp_types(Signature& signature, const std::vector<std::string>& types);

/// Makes each parameter that is spelled `complex<T>`, or points to that, a vector of two `T`.
void describe_complex_numbers(Signature& signature);

}  // namespace cukiln::image
