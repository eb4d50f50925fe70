#include "put.cuh"
KERNEL { const unsigned __int128 big = static_cast<unsigned __int128>(n) << 100; put(out, (unsigned long)(big / 3 >> 64), sizeof big); }
