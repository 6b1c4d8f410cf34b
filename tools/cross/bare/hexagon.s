// The entry point, for Linux. It takes a system call's number in r6.

	.text
	.globl	_start, _exit, _read, _write, setjmp, longjmp
_start:	r16 = r29
	r29 = and(r29, #-8)
	call	__make_thread_pointer
	ugp = r0
	r0 = memw(r16+#0)
	r1 = add(r16, #4)
	call	__start_program

_exit:	r6 = #94
	trap0(#1)
_read:	r6 = #63
	trap0(#1)
	jumpr	r31
_write:	r6 = #64
	trap0(#1)
	jumpr	r31

setjmp:
	.irp	n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 29, 30, 31
	memw(r0+#4*(\n-16)) = r\n
	.endr
	r0 = #0
	jumpr	r31
longjmp:
	.irp	n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 29, 30, 31
	r\n = memw(r0+#4*(\n-16))
	.endr
	p0 = cmp.eq(r1, #0)
	r0 = mux(p0, #1, r1)
	jumpr	r31
