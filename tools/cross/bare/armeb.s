@ The entry point, for Linux. It takes a system call's number in r7.

	.arch	armv4t
	.text
	.globl	_start, _exit, _read, _write, setjmp, longjmp
	.irp	name, _start, _exit, _read, _write, setjmp, longjmp
	.type	\name, %function
	.endr
_start:	ldr	r0, [sp]
	add	r1, sp, #4
	bl	__start_program

_exit:	mov	r7, #248
	svc	#0
_read:	mov	r12, #3
	b	system_call
_write:	mov	r12, #4
system_call:
	push	{r7, lr}
	mov	r7, r12
	svc	#0
	pop	{r7, pc}

setjmp:	mov	r12, sp
	stm	r0, {r4-r12, lr}
	mov	r0, #0
	bx	lr
longjmp:
	ldm	r0, {r4-r12, lr}
	mov	sp, r12
	movs	r0, r1
	moveq	r0, #1
	bx	lr
