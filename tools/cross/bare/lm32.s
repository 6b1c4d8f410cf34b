# The entry point, for GDB's simulator, which passes no arguments. It takes a system call's number in r8.

	.text
	.globl	_start, _exit, _read, _write, setjmp, longjmp
_start:	xor	r0, r0, r0
	mvhi	sp, hi(_fstack)
	ori	sp, sp, lo(_fstack)
	mvi	r1, 1
	mvhi	r2, hi(arguments)
	ori	r2, r2, lo(arguments)
	calli	__start_program

_exit:	mvi	r8, 1
	scall
_read:	mvi	r8, 4
	scall
	ret
_write:	mvi	r8, 5
	scall
	ret

setjmp:
	.irp	n, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
	sw	(r1+4*(\n-11)), r\n
	.endr
	mvi	r1, 0
	ret
longjmp:
	.irp	n, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
	lw	r\n, (r1+4*(\n-11))
	.endr
	cmpei	r1, r2, 0
	or	r1, r1, r2
	ret

	.data
	.p2align 2
arguments:
	.long	name, 0
name:	.asciz	"program"
