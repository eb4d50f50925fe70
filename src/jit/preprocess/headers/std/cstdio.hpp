namespace std {

using ::printf;
using ::size_t;

}  // namespace std
