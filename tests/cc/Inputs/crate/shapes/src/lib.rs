use std::cell::Cell;

thread_local!(pub static MADE: Cell<u32> = Cell::new(0));

pub trait Shape {
    fn area(&self) -> u128;
}

struct Square(u64);

impl Shape for Square {
    fn area(&self) -> u128 {
        u128::from(self.0).pow(2)
    }
}

#[inline(never)]
pub fn square(side: u64) -> Box<dyn Shape> {
    assert!(side != 0, "a square needs a side");
    MADE.with(|made| made.set(made.get() + 1));
    Box::new(Square(side))
}
