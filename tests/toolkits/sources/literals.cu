#include "put.cuh"
KERNEL { put(out, sizeof(L"ab"), sizeof(u"ab"), sizeof("é"), "\xff"[0], sizeof(2147483648), sizeof(R"x(a\b)x"), sizeof(1.0f * n)); }
