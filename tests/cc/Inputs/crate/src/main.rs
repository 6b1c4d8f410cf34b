use std::hint::black_box;

fn main() {
    let total: u128 = [3, 1 << 40].map(shapes::square).iter().map(|shape| shape.area()).sum();
    let panicked = std::panic::catch_unwind(|| shapes::square(black_box(0)).area()).is_err();
    println!("area {total}, made {}, panicked {panicked}", shapes::MADE.with(|made| made.get()));
}
