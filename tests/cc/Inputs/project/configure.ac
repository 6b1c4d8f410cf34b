AC_INIT([greeting], [1])
AC_PROG_CC
AC_CHECK_FUNCS([printf no_such_function])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
