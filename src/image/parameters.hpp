#pragma once

#include <cukiln/signature.hpp>

#include <string>
#include <vector>

namespace cukiln::image {

/// Builds a kernel's signature from its mangled name and the parameters that its binary declares.
Signature make_signature(const std::string& symbol, std::vector<Parameter> parameters);

/// Refines the parameters with their demangled C++ types. Does nothing if the counts differ.
void apply_cpp_types(Signature& signature, const std::vector<std::string>& types);

/// Makes each parameter that is spelled `complex<T>`, or points to that, a vector of two `T`.
void describe_complex_numbers(Signature& signature);

}  // namespace cukiln::image
