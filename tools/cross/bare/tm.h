// What libgcc2.c asks of GCC's configuration, for a machine with 32-bit words, float and double.

#include <stddef.h>

#define MIN_UNITS_PER_WORD 4
#define __LIBGCC_HAS_SF_MODE__
#define __LIBGCC_SF_MANT_DIG__ __FLT_MANT_DIG__
#define __LIBGCC_SF_MAX__ __FLT_MAX__
#define __LIBGCC_SF_MIN__ __FLT_MIN__
#define __LIBGCC_SF_EPSILON__ __FLT_EPSILON__
#define __LIBGCC_SF_FUNC_EXT__ f
#define __LIBGCC_SF_EXCESS_PRECISION__ 0
#define __LIBGCC_HAS_DF_MODE__
#define __LIBGCC_DF_MANT_DIG__ __DBL_MANT_DIG__
#define __LIBGCC_DF_MAX__ __DBL_MAX__
#define __LIBGCC_DF_MIN__ __DBL_MIN__
#define __LIBGCC_DF_EPSILON__ __DBL_EPSILON__
#define __LIBGCC_DF_FUNC_EXT__
#define __LIBGCC_DF_EXCESS_PRECISION__ 0

// Modes that clang lacks.
#define __libgcc_cmp_return__ SI
#define __libgcc_shift_count__ SI
