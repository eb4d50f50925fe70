namespace std {

// For users to specialise. nvcc lets device code call none of the library's own.
template <class>
struct hash;

}  // namespace std
