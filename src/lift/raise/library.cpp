#include "lift/raise/library.h"

#include <algorithm>
#include <unordered_map>

namespace lathe::lift::raise {
namespace {

namespace types = ir::types;

// A shape is the results, a colon and the parameters: i32, ptr, long long, float and double by their first letters. The
// last may be `P` or `S` for the format of printf or scanf, or `.` for any other `...`. A `~` first keeps floats in
// core registers.
struct Group {
  std::string_view shape;
  std::string_view names;
};

constexpr Group groups[] = {
    {":", "abort tzset __stack_chk_fail __cxa_end_catch __cxa_rethrow __cxa_end_cleanup _ZSt9terminatev"},
    {":i", "exit _exit _Exit srand srandom"},
    {":p",
     "free perror clearerr rewind __cxa_finalize __cxa_guard_release __cxa_guard_abort __cxa_free_exception "
     "_Unwind_Resume _ZdlPv _ZdaPv"},
    {":pi",
     "longjmp _longjmp siglongjmp __longjmp_chk bzero _ZdlPvj _ZdaPvj __aeabi_memclr __aeabi_memclr4 "
     "__aeabi_memclr8"},
    {":pp", "setbuf"},
    {":pii", "__aeabi_memset __aeabi_memset4 __aeabi_memset8"},
    {":ppi", "__aeabi_memcpy __aeabi_memcpy4 __aeabi_memcpy8 __aeabi_memmove __aeabi_memmove4 __aeabi_memmove8"},
    {":ppp", "__cxa_throw"},
    {":piip", "qsort"},
    {":ppip", "__assert_fail"},
    {"i:",
     "rand random getchar clock fork vfork getpid getppid getuid geteuid getgid getegid sched_yield pthread_self "
     "fegetround"},
    {"i:i",
     "abs labs putchar toupper tolower isalnum isalpha iscntrl isdigit isgraph islower isprint ispunct isspace "
     "isupper isxdigit close dup isatty raise sleep usleep alarm sysconf ffs fesetround feraiseexcept "
     "feclearexcept fetestexcept __popcountsi2 __paritysi2 __clzsi2 __ctzsi2 __clrsbsi2"},
    {"i:p",
     "puts strlen wcslen atoi atol fclose fflush fgetc getc feof ferror fileno ftell remove unlink rmdir chdir "
     "system time mktime atexit setjmp _setjmp pipe closedir __cxa_guard_acquire pthread_mutex_lock "
     "pthread_mutex_unlock pthread_mutex_trylock pthread_mutex_destroy pthread_cond_signal "
     "pthread_cond_broadcast fegetenv fesetenv feholdexcept feupdateenv"},
    {"i:ii", "dup2 kill __aeabi_idiv __aeabi_uidiv"},
    {"i:ip", "fputc putc ungetc clock_gettime __clock_gettime64 fstat fstat64"},
    {"i:pi", "strnlen access mkdir chmod munmap __sigsetjmp"},
    {"i:pp",
     "strcmp strcasecmp strcoll strspn strcspn fputs rename gettimeofday stat stat64 lstat lstat64 vprintf "
     "nanosleep pthread_mutex_init pthread_cond_wait"},
    {"i:iii", "lseek"},
    {"i:ipi", "read write waitpid"},
    {"i:ipp", "sigaction sigprocmask"},
    {"i:pii", "fseek posix_memalign mprotect"},
    {"i:ppi", "memcmp bcmp strncmp strncasecmp strtol strtoul readlink setenv"},
    {"i:ppp", "vfprintf vsprintf vsscanf __cxa_atexit __aeabi_atexit"},
    {"i:piip", "fread fwrite"},
    {"i:pipp", "vsnprintf strftime"},
    {"i:ppii", "setvbuf"},
    {"i:pppp", "pthread_create"},
    {"i:pipppp", "__libc_start_main"},
    {"i:P", "printf"},
    {"i:iP", "dprintf __printf_chk"},
    {"i:pP", "fprintf sprintf asprintf"},
    {"i:piP", "snprintf __fprintf_chk"},
    {"i:piiP", "__sprintf_chk"},
    {"i:piiiP", "__snprintf_chk"},
    {"i:S", "scanf __isoc99_scanf"},
    {"i:pS", "sscanf fscanf __isoc99_sscanf __isoc99_fscanf"},
    {"i:i.", "syscall"},
    {"i:ii.", "fcntl fcntl64 ioctl"},
    {"i:pi.", "open open64"},
    {"p:", "__errno_location __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc localeconv tmpfile __aeabi_read_tp"},
    {"p:i", "malloc strerror sbrk _Znwj _Znaj __cxa_allocate_exception"},
    {"p:p", "strdup getenv gmtime localtime opendir readdir readdir64 __tls_get_addr __cxa_begin_catch"},
    {"p:ii", "calloc aligned_alloc memalign"},
    {"p:ip", "signal setlocale fdopen"},
    {"p:pi", "realloc strchr strrchr strndup getcwd"},
    {"p:pp", "strcpy stpcpy strcat strstr strpbrk strtok fopen fopen64 gmtime_r localtime_r"},
    {"p:pii", "memset memchr"},
    {"p:pip", "fgets"},
    {"p:ppi", "memcpy memmove mempcpy strncpy strncat __strcpy_chk __strcat_chk"},
    {"p:ppp", "freopen strtok_r strptime"},
    {"p:piii", "__memset_chk"},
    {"p:ppii", "__memcpy_chk __memmove_chk"},
    {"p:ppiip", "bsearch"},
    {"p:piiiii", "mmap"},
    {"l:p", "atoll"},
    {"l:l", "llabs"},
    {"l:li", "__aeabi_llsl __aeabi_llsr __aeabi_lasr"},
    {"l:ll", "__aeabi_lmul"},
    {"l:ili", "lseek64"},
    {"l:ppi", "strtoll strtoull"},
    {"i:l", "__popcountdi2 __paritydi2 __clzdi2 __ctzdi2 __ffsdi2 __clrsbdi2"},
    {"ii:ii", "__aeabi_idivmod __aeabi_uidivmod"},
    {"ll:ll", "__aeabi_ldivmod __aeabi_uldivmod"},
    {"d:d",
     "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10 log1p sqrt cbrt "
     "fabs floor ceil trunc round rint nearbyint erf erfc lgamma tgamma"},
    {"f:f",
     "sinf cosf tanf asinf acosf atanf sinhf coshf tanhf expf exp2f logf log2f log10f sqrtf cbrtf fabsf floorf "
     "ceilf truncf roundf rintf nearbyintf"},
    {"d:dd", "pow atan2 fmod hypot fmin fmax copysign remainder nextafter"},
    {"f:ff", "powf atan2f fmodf hypotf fminf fmaxf copysignf nextafterf"},
    {"d:ddd", "fma"},
    {"f:fff", "fmaf"},
    {"d:di", "ldexp scalbn __powidf2"},
    {"f:fi", "ldexpf scalbnf __powisf2"},
    {"d:dp", "frexp modf"},
    {"f:fp", "frexpf modff"},
    {":dpp", "sincos"},
    {":fpp", "sincosf"},
    {"i:d", "lrint lround"},
    {"i:f", "lrintf lroundf"},
    {"l:d", "llrint llround"},
    {"d:p", "atof"},
    {"d:pp", "strtod"},
    {"f:pp", "strtof"},
    {"d:ii", "difftime"},
    {"dd:dddd", "__muldc3 __divdc3"},
    {"~d:dd", "__aeabi_dadd __aeabi_dsub __aeabi_drsub __aeabi_dmul __aeabi_ddiv"},
    {"~f:ff", "__aeabi_fadd __aeabi_fsub __aeabi_frsub __aeabi_fmul __aeabi_fdiv"},
    {"~i:dd", "__aeabi_dcmpeq __aeabi_dcmplt __aeabi_dcmple __aeabi_dcmpge __aeabi_dcmpgt __aeabi_dcmpun"},
    {"~i:ff", "__aeabi_fcmpeq __aeabi_fcmplt __aeabi_fcmple __aeabi_fcmpge __aeabi_fcmpgt __aeabi_fcmpun"},
    {"~i:d", "__aeabi_d2iz __aeabi_d2uiz"},
    {"~i:f", "__aeabi_f2iz __aeabi_f2uiz"},
    {"~l:d", "__aeabi_d2lz __aeabi_d2ulz"},
    {"~l:f", "__aeabi_f2lz __aeabi_f2ulz"},
    {"~d:i", "__aeabi_i2d __aeabi_ui2d"},
    {"~f:i", "__aeabi_i2f __aeabi_ui2f"},
    {"~d:l", "__aeabi_l2d __aeabi_ul2d"},
    {"~f:l", "__aeabi_l2f __aeabi_ul2f"},
    {"~d:f", "__aeabi_f2d"},
    {"~f:d", "__aeabi_d2f"},
};

std::unordered_map<std::string_view, std::string_view> index_shapes() {
  std::unordered_map<std::string_view, std::string_view> shapes;
  for (const Group& group : groups) {
    for (std::string_view rest = group.names; !rest.empty();) {
      const size_t length = std::min(rest.find(' '), rest.size());
      shapes.emplace(rest.substr(0, length), group.shape);
      rest.remove_prefix(std::min(length + 1, rest.size()));
    }
  }
  return shapes;
}

ir::Type type_of(char letter) {
  switch (letter) {
    case 'i': return types::i32;
    case 'l': return types::i64;
    case 'f': return types::f32;
    case 'd': return types::f64;
    default: return pointer_type;
  }
}

// Results take their registers as arguments would.
Prototype with_params(std::string_view letters, bool has_hard_float) {
  Prototype prototype;
  for (const char letter : letters)
    if (letter != '.') prototype.add(type_of(letter), has_hard_float);
  return prototype;
}

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

}  // namespace

std::optional<Prototype> LibraryFunction::with_format(std::string_view text) const {
  Prototype call = prototype;
  for (size_t start; (start = text.find('%')) != std::string_view::npos;) {
    const size_t end = text.find_first_not_of("-+ #'.*0123456789hlLqjzt", start + 1);
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view options = text.substr(start + 1, end - start - 1);
    const char conversion = text[end];
    text.remove_prefix(end + 1);
    if (conversion == '%') continue;
    if (!is_one_of(conversion, "diouxXcspnaAeEfFgG")) return std::nullopt;
    const size_t stars = std::ranges::count(options, '*');
    if (format == Format::scan) {
      if (stars == 0) call.add(pointer_type);
      continue;
    }
    for (size_t star = 0; star < stars; ++star) call.add(types::i32);
    const bool is_long = std::ranges::count(options, 'l') > 1 || options.find_first_of("Lqj") != std::string_view::npos;
    call.add(is_one_of(conversion, "aAeEfFgG") ? types::f64
             : is_one_of(conversion, "spn")    ? pointer_type
             : is_long                         ? types::i64
                                               : types::i32);
  }
  return call;
}

std::optional<LibraryFunction> find_library_function(std::string_view name, bool has_hard_float) {
  static const std::unordered_map<std::string_view, std::string_view> shapes = index_shapes();
  const auto found = shapes.find(name);
  if (found == shapes.end()) return std::nullopt;
  std::string_view shape = found->second;
  if (shape.starts_with('~')) {
    has_hard_float = false;
    shape.remove_prefix(1);
  }
  const size_t colon = shape.find(':');
  LibraryFunction function{with_params(shape.substr(colon + 1), has_hard_float)};
  function.prototype.results = with_params(shape.substr(0, colon), has_hard_float).params;
  if (is_one_of(shape.back(), "PS.")) function.prototype.fixed_count = function.prototype.params.size();
  if (shape.back() == 'P') function.format = LibraryFunction::Format::print;
  if (shape.back() == 'S') function.format = LibraryFunction::Format::scan;
  if (name == "__aeabi_read_tp") function.changes = RegSet{arm::r0, arm::r12, arm::lr} | all_flags;
  if (name == "memcpy" || name == "memmove" || name == "memset" || name.starts_with("__aeabi_mem"))
    function.copied_size = name.starts_with("__aeabi_memset") || name.starts_with("__aeabi_memclr") ? arm::r1 : arm::r2;
  return function;
}

}  // namespace lathe::lift::raise
