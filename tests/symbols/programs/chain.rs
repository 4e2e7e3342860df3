use std::ptr::{read_volatile, write_volatile};

struct Mill<T>(T);

#[inline(always)]
fn stir(value: u64) -> u64 {
    value.wrapping_mul(31) % 1000003
}

impl Mill<u64> {
    #[inline(never)]
    fn grind(&mut self) {
        for i in 0..20_000_000 {
            unsafe { write_volatile(&mut self.0, stir(read_volatile(&self.0) + i)) }
        }
    }
}

fn main() {
    let mut mill = Mill(1);
    mill.grind();
    println!("{}", mill.0);
}
