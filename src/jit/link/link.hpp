#pragma once

#include <cukiln/options.hpp>
#include <cukiln/target.hpp>

#include <vector>

#include "jit/cache/cache.hpp"
#include "jit/link/resolve.hpp"

namespace cukiln::jit {

struct LinkJob {
  const std::vector<Member>& members;
  Target target;
  Assembly assembly;
  bool lto = false;
  LinkTool tool = LinkTool::automatic;
  std::string_view device_runtime;  ///< The user's libcudadevrt.a, if it was an input.
};

/// Whether a build with these options will use nvJitLink, and so can use LTO IR.
bool may_use_lto(LinkTool tool);

/// Links to a finished cubin, through the cache. Null if the toolkit is older than the target and
/// there is no such GPU here: the driver then links when the image is loaded.
image::SharedUnit link(const LinkJob& job, CacheUse& cache);

/// The job's only member with its PTX assembled to a relocatable cubin.
image::SharedUnit assemble(const LinkJob& job, CacheUse& cache);

/// The members' LTO IR, optimised together into one unit of PTX.
image::SharedUnit link_to_ptx(const LinkJob& job, CacheUse& cache);

}  // namespace cukiln::jit
