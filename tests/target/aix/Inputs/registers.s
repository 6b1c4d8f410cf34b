# Saves and restores a Context of unwinder.c: 32 general registers, 32 floating-point ones, and an address in code.
	.macro	move_all general, float
	.irp	n,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	\general \n, 8*\n(3)
	\float	\n, 256+8*\n(3)
	.endr
	\general 1, 8(3)
	.endm

	.csect	.text[PR],2
	.globl	.capture
.capture:
	move_all std, stfd
	mflr	0
	std	0, 512(3)
	blr

	.globl	.resume
.resume:
	move_all ld, lfd
	ld	0, 512(3)
	mtctr	0
	ld	4, 32(3)
	ld	3, 24(3)
	bctr
