//! Candidates from outside the detectors: direction, reports, GitHub and the explorer.

mod direction;
mod explorer;
mod github;
mod signals;

use serde_json::Value;

use crate::support::world::{Said, World};

const CART: &str =
    "def total(prices):\n    if not prices:\n        return None\n    return sum(prices)\n";

/// A small Python project whose check is found, with these files too.
fn shop(files: &[(&str, &str)]) -> World {
    let base = [
        ("pyproject.toml", "[project]\nname = 'shop'\ndescription = 'A till for market traders'\n"),
        ("src/cart.py", CART),
        ("src/receipt.py", "def render(lines):\n    return str(lines)\n"),
        (
            "tests/test_cart.py",
            "import unittest\nfrom src.cart import total\n\nclass CartTest(unittest.TestCase):\n    def test_sum(self):\n        self.assertEqual(total([1, 2]), 3)\n",
        ),
    ];
    World::with_files(&[&base[..], files].concat())
}

/// The candidates of one source, best first.
fn from(plan: &Said, detector: &str) -> Vec<Value> {
    let mut all = plan.at("/candidates").as_array().unwrap().clone();
    all.retain(|candidate| candidate["detector"] == detector);
    all
}
