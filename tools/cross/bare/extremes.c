// C23's fmaximum and fminimum, which llc's code calls and newlib lacks.

#define EXTREME(Float, name, is_beyond, wants_negative)                       \
  Float name(Float a, Float b) {                                              \
    if (a != a || b != b) return a + b;                                       \
    if (a == b) return (__builtin_signbit(a) != 0) == wants_negative ? a : b; \
    return a is_beyond b ? a : b;                                             \
  }

EXTREME(float, fmaximumf, >, 0)
EXTREME(float, fminimumf, <, 1)
EXTREME(double, fmaximum, >, 0)
EXTREME(double, fminimum, <, 1)
