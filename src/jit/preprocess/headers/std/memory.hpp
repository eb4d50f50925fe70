namespace std {

// A class of std's own, since <string> declares it too.
template <class _T>
class allocator : public ::cuda::std::allocator<_T> {};

}  // namespace std
