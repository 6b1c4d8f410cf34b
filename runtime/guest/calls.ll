; Passes between the runtime's C and translated functions, which give three results in registers.
;
; A translated function takes r0 to r3, sp and lr, and gives the address to which it went, r0 and sp.

%outcome = type { i32, i32, i32 }

@lathe_guest_state = external dso_local global [96 x i32]

declare dso_local ptr @lathe_guest_find()

; Stands in for a function that the jump cache does not have. Its address is in the pc's home.
define dso_local %outcome @lathe_guest_miss(i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %sp, i32 %lr) nounwind {
  store i32 %r1, ptr getelementptr (i32, ptr @lathe_guest_state, i32 1)
  store i32 %r2, ptr getelementptr (i32, ptr @lathe_guest_state, i32 2)
  store i32 %r3, ptr getelementptr (i32, ptr @lathe_guest_state, i32 3)
  store i32 %lr, ptr getelementptr (i32, ptr @lathe_guest_state, i32 14)
  %pc = load i32, ptr getelementptr (i32, ptr @lathe_guest_state, i32 15)
  %outcome = musttail call %outcome @lathe_guest_stray(i32 %pc, i32 %r0, i32 %sp, i32 undef, i32 undef, i32 undef)
  ret %outcome %outcome
}

; Goes on from an outcome: into the function at that address, or else back to the caller, which may know it.
define dso_local %outcome @lathe_guest_stray(i32 %went_to, i32 %r0_before, i32 %sp_before, i32, i32, i32) nounwind {
  store i32 %r0_before, ptr @lathe_guest_state
  store i32 %sp_before, ptr getelementptr (i32, ptr @lathe_guest_state, i32 13)
  store i32 %went_to, ptr getelementptr (i32, ptr @lathe_guest_state, i32 15)
  %function = call ptr @lathe_guest_find()
  %r0 = load i32, ptr @lathe_guest_state
  %sp = load i32, ptr getelementptr (i32, ptr @lathe_guest_state, i32 13)
  %is_missing = icmp eq ptr %function, null
  br i1 %is_missing, label %unwind, label %enter

enter:
  %r1 = load i32, ptr getelementptr (i32, ptr @lathe_guest_state, i32 1)
  %r2 = load i32, ptr getelementptr (i32, ptr @lathe_guest_state, i32 2)
  %r3 = load i32, ptr getelementptr (i32, ptr @lathe_guest_state, i32 3)
  %lr = load i32, ptr getelementptr (i32, ptr @lathe_guest_state, i32 14)
  %outcome = musttail call %outcome %function(i32 %r0, i32 %r1, i32 %r2, i32 %r3, i32 %sp, i32 %lr)
  ret %outcome %outcome

unwind:
  %pc = load i32, ptr getelementptr (i32, ptr @lathe_guest_state, i32 15)
  %one = insertvalue %outcome undef, i32 %pc, 0
  %two = insertvalue %outcome %one, i32 %r0, 1
  %all = insertvalue %outcome %two, i32 %sp, 2
  ret %outcome %all
}

define dso_local void @lathe_guest_run() nounwind {
  %pc = load i32, ptr getelementptr (i32, ptr @lathe_guest_state, i32 15)
  %r0 = load i32, ptr @lathe_guest_state
  %sp = load i32, ptr getelementptr (i32, ptr @lathe_guest_state, i32 13)
  %outcome = call %outcome @lathe_guest_stray(i32 %pc, i32 %r0, i32 %sp, i32 undef, i32 undef, i32 undef)
  %went_to = extractvalue %outcome %outcome, 0
  %r0_after = extractvalue %outcome %outcome, 1
  %sp_after = extractvalue %outcome %outcome, 2
  store i32 %r0_after, ptr @lathe_guest_state
  store i32 %sp_after, ptr getelementptr (i32, ptr @lathe_guest_state, i32 13)
  store i32 %went_to, ptr getelementptr (i32, ptr @lathe_guest_state, i32 15)
  ret void
}
