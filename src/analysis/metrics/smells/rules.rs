//! The rules, in the order of tsDetect's columns.
//! No rule depends on what another found.

mod assertion_roulette;
mod conditional_test_logic;
mod constructor_initialization;
mod default_test;
mod dependent_test;
mod duplicate_assert;
mod eager_test;
mod empty_test;
mod exception_catching_throwing;
mod general_fixture;
mod ignored_test;
mod lazy_test;
mod magic_number_test;
mod mystery_guest;
mod print_statement;
mod redundant_assertion;
mod resource_optimism;
mod sensitive_equality;
mod sleepy_test;
mod unknown_test;
mod verbose_test;

use super::{Finding, view::View};

type Check = fn(&View) -> Vec<Finding>;

pub const ALL: [(&str, Check); 21] = [
    ("assertion_roulette", assertion_roulette::check),
    ("conditional_test_logic", conditional_test_logic::check),
    (
        "constructor_initialization",
        constructor_initialization::check,
    ),
    ("default_test", default_test::check),
    ("empty_test", empty_test::check),
    (
        "exception_catching_throwing",
        exception_catching_throwing::check,
    ),
    ("general_fixture", general_fixture::check),
    ("mystery_guest", mystery_guest::check),
    ("print_statement", print_statement::check),
    ("redundant_assertion", redundant_assertion::check),
    ("sensitive_equality", sensitive_equality::check),
    ("verbose_test", verbose_test::check),
    ("sleepy_test", sleepy_test::check),
    ("eager_test", eager_test::check),
    ("lazy_test", lazy_test::check),
    ("duplicate_assert", duplicate_assert::check),
    ("unknown_test", unknown_test::check),
    ("ignored_test", ignored_test::check),
    ("resource_optimism", resource_optimism::check),
    ("magic_number_test", magic_number_test::check),
    ("dependent_test", dependent_test::check),
];

/// Without the source of the class under test, these have no value.
pub const NEED_THE_CLASS: [&str; 2] = ["eager_test", "lazy_test"];
