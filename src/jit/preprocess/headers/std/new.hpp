// NVRTC has the operators built in.

namespace std {

using ::size_t;

}  // namespace std
