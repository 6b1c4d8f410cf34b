  .syntax unified
  .globl _start
  .arm
_start:
  bl unrolled
  blx halfwords
  blx unbounded
  blx branches
  blx helped
  udf #0

unrolled:
  add pc, pc, r0, lsl #2
  nop
  .rept 3
  str r1, [r2], #4
  .endr
  bx lr

  .thumb
  .thumb_func
halfwords:
  cmp r0, #3
  bhs 3f
  tbh [pc, r0, lsl #1]
0:.short (1f - 0b) / 2, (2f - 0b) / 2, (3f - 0b) / 2
1:adds r0, #1
2:adds r0, #2
3:bx lr

@ Its default cannot be reached, so only its first target says where it ends.
  .thumb_func
unbounded:
  tbb [pc, r0]
0:.byte (1f - 0b) / 2, (2f - 0b) / 2, (3f - 0b) / 2, 0
1:adds r0, #1
2:adds r0, #2
3:bx lr

  .thumb_func
branches:
  cmp r0, #2
  bhi 3f
  adr r1, 0f
  add r1, r1, r0, lsl #2
  mov pc, r1
  .balign 4
0:b.w 1f
  b.w 2f
  b.w 3f
1:adds r0, #1
2:adds r0, #2
3:bx lr

@ As GCC writes it for Thumb-1 at -Os, with a helper that works like libgcc's.
  .thumb_func
helped:
  push {lr}
  cmp r0, #2
  bhi 3f
  bl byte_case
0:.byte (1f - 0b) / 2, (2f - 0b) / 2, (3f - 0b) / 2, 0
1:movs r0, #31
2:movs r0, #32
3:pop {pc}

  .thumb_func
byte_case:
  push {r1}
  mov r1, lr
  lsrs r1, r1, #1
  lsls r1, r1, #1
  ldrb r1, [r1, r0]
  lsls r1, r1, #1
  add lr, r1
  pop {r1}
  bx lr
