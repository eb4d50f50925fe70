// Device code has no streams and no strings. Libraries such as Thrust and Eigen use them in inline
// functions for the host, which compile with these declarations, and are never called.

namespace std {

typedef long streamsize;

template <class>
class allocator;

template <class _Char, class _Traits = void, class _Allocator = void>
class basic_string {
 public:
  __device__ basic_string(const _Char* = nullptr);
  __device__ basic_string& operator+=(const basic_string&);
  __device__ basic_string& operator+=(_Char);
  __device__ _Char& operator[](size_t) const;
  __device__ size_t length() const;
  __device__ size_t size() const;
  __device__ const _Char* c_str() const;
};

template <class _Char, class _Traits = void>
class basic_istream;

template <class _Char, class _Traits = void>
class basic_ostream {
 public:
  __device__ basic_ostream& operator<<(const basic_string<_Char>&);
  __device__ basic_ostream& operator<<(double);
  __device__ streamsize precision(streamsize = 0);
  __device__ streamsize width(streamsize = 0);
  __device__ _Char fill(_Char = 0);
  __device__ void copyfmt(const basic_ostream&);
};

template <class _Char, class _Traits = void>
class basic_stringstream : public basic_ostream<_Char, _Traits> {
 public:
  __device__ basic_string<_Char> str() const;
};

typedef basic_string<char> string;
typedef basic_istream<char> istream;
typedef basic_ostream<char> ostream;
typedef basic_stringstream<char> stringstream;

}  // namespace std
