// Device code has no streams and no strings. Libraries such as Thrust and Eigen name them in
// functions for the host, which need only these declarations until they are called.

namespace std {

template <class _Char, class _Traits = void>
class basic_ostream;
template <class _Char, class _Traits = void>
class basic_istream;
template <class _Char, class _Traits = void, class _Allocator = void>
class basic_string;

typedef basic_ostream<char> ostream;
typedef basic_istream<char> istream;
typedef basic_string<char> string;

}  // namespace std
