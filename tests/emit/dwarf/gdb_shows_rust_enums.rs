// RUN: %python %tools/debug_session.py %s | FileCheck %s
// RUN: %python %tools/debug_session.py %s --text | FileCheck %s
// RUN: %python %tools/debug_session.py %s -Cforce-frame-pointers=no --assembly | FileCheck %s

#![no_std]
#![no_main]
#![allow(dead_code)]

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

mod shapes {
    pub enum Shape {
        Empty,
        Circle(u32),
        Box { width: i64, height: i64 },
    }

    impl Shape {
        pub fn width(self, fallback: Option<&u8>, label: &str) -> i64 {
            let pair = (1.5f32, [7u8; 2]);
            match self { // at width
                Shape::Box { width, .. } => width,
                _ => { let _ = (fallback, label, pair); 0 }
            }
        }
    }
}

#[no_mangle]
pub extern "C" fn main() -> i32 {
    let round = shapes::Shape::Circle(3);
    let nothing: Option<&u8> = None;
    let _ = (&round, &nothing);
    shapes::Shape::Box { width: 6, height: -2 }.width(Some(&9), "crate") as i32
}

// GDB: break @width
// GDB: run
// CHECK: Breakpoint 1, gdb_shows_rust_enums::shapes::Shape::width (self=..., fallback=..., label=
// GDB: print self
// GDB: print label
// GDB: print fallback
// GDB: print pair
// CHECK: $1 = gdb_shows_rust_enums::shapes::Shape::Box{width: 6, height: -2}
// CHECK: $2 = "crate"
// CHECK: $3 = core::option::Option<&u8>::Some(0x
// CHECK: $4 = (1.5, [7, 7])
// GDB: up
// GDB: print round
// GDB: print nothing
// CHECK: $5 = gdb_shows_rust_enums::shapes::Shape::Circle(3)
// CHECK: $6 = core::option::Option<&u8>::None
