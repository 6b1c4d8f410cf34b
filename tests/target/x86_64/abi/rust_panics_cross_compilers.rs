// A panic starts in Lathe's code, passes through the standard library's frames and one from GCC, and is caught.
//
// RUN: %cxx -O2 -fPIC -c %S/Inputs/call_back.cpp -o %t.gcc.o
// DEFINE: %{level} =
// DEFINE: %{check} = rustc -Copt-level=%{level} --crate-type=staticlib --crate-name=panics \
// DEFINE:     --emit=llvm-bc=%t.bc,link=%t.a %s && \
// DEFINE:   lathe -O%{level} -relocation-model=pic -filetype=obj -verify-machineinstrs %t.bc -o %t.o && \
// DEFINE:   %cxx %t.o %t.gcc.o %t.a -o %t && %t | FileCheck %s
// REDEFINE: %{level} = 0
// RUN: %{check}
// REDEFINE: %{level} = 2
// RUN: %{check}

// CHECK: dropped inner
// CHECK-NEXT: destroyed in C++
// CHECK-NEXT: dropped outer
// CHECK-NEXT: caught 17

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("dropped {}", self.0);
    }
}

extern "C-unwind" {
    fn call_back(function: extern "C-unwind" fn());
}

extern "C-unwind" fn panics() {
    let _noisy = Noisy("inner");
    std::panic::panic_any(17_i32);
}

#[no_mangle]
pub extern "C" fn main() -> i32 {
    let outcome = std::panic::catch_unwind(|| {
        let _noisy = Noisy("outer");
        unsafe { call_back(panics) }
    });
    println!("caught {}", outcome.unwrap_err().downcast::<i32>().unwrap());
    0
}
