//! What [`ops!`](crate::ops) passes a hook's arguments and result through, so that the compiler's error for a hook of
//! the wrong type says what to write.

use crate::{Body, Context, Folded, Folder};

#[diagnostic::on_unimplemented(
    message = "a hook of `{View}` cannot take `{Self}` as its first parameter",
    label = "make this function's first parameter `{View}` or `Op`"
)]
pub trait TakesOp<View> {
    fn pass(op: View) -> Self;
}

#[diagnostic::do_not_recommend]
impl<View, T: From<View>> TakesOp<View> for T {
    #[inline(always)]
    fn pass(op: View) -> Self {
        op.into()
    }
}

#[diagnostic::on_unimplemented(
    message = "a fold cannot take `{Self}` as its second parameter",
    label = "write it as `fn(op, &mut Folder<'_>) -> Option<Folded>`",
    note = "a fold builds no ops; a rewrite that needs a `Builder` is a pattern, and goes in `canonicalize = [...]`"
)]
pub trait TakesFolder<'a, 'f> {
    fn pass(folder: &'a mut Folder<'f>) -> Self;
}

macro_rules! folder_coerces_to {
    ($($param:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, 'f> TakesFolder<'a, 'f> for $param {
            #[inline(always)]
            fn pass(folder: &'a mut Folder<'f>) -> Self {
                folder
            }
        }
    )*};
}

folder_coerces_to!(&'a mut Folder<'f>, &'a Folder<'f>, &'a mut Body, &'a Body, &'a Context);

#[diagnostic::on_unimplemented(
    message = "a fold cannot return `{Self}`",
    label = "make this function return `Option<Folded>`",
    note = "`Some(x.into())` folds to the `Value` or `Attr` `x`, and `None` leaves the op as it is"
)]
pub trait FoldOutcome {
    fn pass(self) -> Option<Folded>;
}

#[diagnostic::do_not_recommend]
impl FoldOutcome for Option<Folded> {
    #[inline(always)]
    fn pass(self) -> Self {
        self
    }
}
