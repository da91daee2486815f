//! The vocabulary of names and settings.

use fastrand::Rng;

const WORDS: [&str; 32] = [
    "accounts", "audit", "billing", "cache", "cart", "catalog", "checkout", "delivery", "export", "feed", "fraud",
    "gateway", "identity", "images", "indexer", "invoices", "ledger", "mailer", "metrics", "notify", "orders",
    "payments", "pricing", "profile", "queue", "ranking", "reports", "reviews", "search", "session", "stock", "tax",
];

pub(super) fn word(random: &mut Rng) -> &'static str {
    WORDS[random.usize(..WORDS.len())]
}
