#include "put.cuh"
#include <cfloat>
#define FACTS(T) \
  put(out, T##_MANT_DIG, T##_DIG, T##_DECIMAL_DIG, T##_MIN_EXP, T##_MAX_EXP, T##_MIN_10_EXP); \
  put(out, T##_MAX_10_EXP, T##_HAS_SUBNORM, T##_MIN, T##_TRUE_MIN, T##_MAX, T##_EPSILON)
KERNEL { FACTS(FLT); FACTS(DBL); put(out, FLT_RADIX, FLT_ROUNDS, FLT_EVAL_METHOD, sizeof(FLT_MAX)); }
