//! Typed options of passes.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use super::PassDef;

/// A type that a pass's option can have.
pub trait OptionValue: Any + Send + Sync + Sized {
    /// Reads the value's text. An option written without `=` has the empty text.
    ///
    /// # Errors
    /// What was expected, such as "a whole number".
    fn parse(text: &str) -> Result<Self, String>;

    /// As [`Self::parse`], for a value that names other passes. `passes` are those that the tool offers.
    ///
    /// # Errors
    /// What was expected.
    fn parse_among(text: &str, _passes: &[&PassDef]) -> Result<Self, String> {
        Self::parse(text)
    }
}

impl OptionValue for bool {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "" | "true" | "True" | "TRUE" | "1" => Ok(true),
            "false" | "False" | "FALSE" | "0" => Ok(false),
            _ => Err("true or false".into()),
        }
    }
}

impl OptionValue for String {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }
}

impl<T: OptionValue> OptionValue for Vec<T> {
    fn parse(text: &str) -> Result<Self, String> {
        Self::parse_among(text, &[])
    }

    fn parse_among(text: &str, passes: &[&PassDef]) -> Result<Self, String> {
        let items = super::syntax::split_outside_brackets(text, |letter| letter == ',');
        items.map(|item| T::parse_among(super::syntax::unwrap_value(item), passes)).collect()
    }
}

macro_rules! integers {
    ($($int:ty),*) => {$(
        impl OptionValue for $int {
            fn parse(text: &str) -> Result<Self, String> {
                text.parse().map_err(|_| format!("a whole number from {} to {}", <$int>::MIN, <$int>::MAX))
            }
        }
    )*};
}

integers!(i32, i64, u32, u64, usize);

/// An option of a pass. Declare it as a `static`, list it in [`PassDef::options`](super::PassDef::options), and read it
/// with [`PassState::option`](super::PassState::option).
pub struct PassOption<T> {
    name: &'static str,
    default: &'static str,
    help: &'static str,
    value: PhantomData<fn() -> T>,
}

impl<T: OptionValue> PassOption<T> {
    /// An option with the text of its default value.
    pub const fn new(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self { name, default, help, value: PhantomData }
    }
}

/// A [`PassOption`] of any type.
pub trait AnyOption: Sync {
    /// Its name in a pipeline.
    fn name(&self) -> &'static str;
    /// The text of its default value.
    fn default_text(&self) -> &'static str;
    /// What it does.
    fn help(&self) -> &'static str;
    #[doc(hidden)]
    fn parse(&self, text: &str, passes: &[&PassDef]) -> Result<Arc<dyn Any + Send + Sync>, String>;
}

impl<T: OptionValue> AnyOption for PassOption<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn default_text(&self) -> &'static str {
        self.default
    }

    fn help(&self) -> &'static str {
        self.help
    }

    fn parse(&self, text: &str, passes: &[&PassDef]) -> Result<Arc<dyn Any + Send + Sync>, String> {
        Ok(Arc::new(T::parse_among(text, passes)?))
    }
}
