use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

static SEEN: AtomicU64 = AtomicU64::new(0);

enum Token<'a> {
    Word(&'a str),
    Number(u128),
    Ratio(f32),
}

fn main() {
    let text = std::env::args().collect::<Vec<_>>().join(" ");
    let mut counts = BTreeMap::new();
    for word in text.split(' ') {
        let token = word.parse().map(Token::Number).or(word.parse().map(Token::Ratio));
        match token.unwrap_or(Token::Word(word)) {
            Token::Word(word) => *counts.entry(word).or_insert(0u8) += 1,
            Token::Number(number) => drop(SEEN.fetch_add((number >> 70) as u64, Ordering::AcqRel)),
            Token::Ratio(ratio) => assert!(std::panic::catch_unwind(|| ratio.clamp(0.1, ratio)).is_ok()),
        }
    }
    println!("{counts:?}");
}
