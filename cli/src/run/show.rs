//! Prints a tensor as NumPy does: rows in brackets, and only the edges of a large one.

use tessir::interned::Signedness;
use tessir::jit::AnyTensor;
use tessir::math::{Float, FloatKind};
use tessir::{Context, Type};

/// A tensor with more elements than this is shortened to [`EDGE`] entries at each end of each dimension.
const MOST_ELEMENTS: usize = 1000;
const EDGE: usize = 3;
const LINE_WIDTH: usize = 75;

enum Token {
    Open,
    Close,
    Element(String),
    /// What is left out, of the dimension that has this many after it.
    Gap(usize),
}

/// The text of `tensor`, with no line break at its end.
pub(super) fn show(cx: &Context, tensor: &AnyTensor) -> String {
    let size = AnyTensor::element_size(cx, tensor.element()).unwrap_or(1);
    let count = tensor.bytes().len() / size;
    if count == 0 {
        return "[]".into();
    }
    let element = |position: usize| number(cx, tensor.element(), &tensor.bytes()[position * size..][..size]);
    let mut tokens = Vec::new();
    add_tokens(tensor.shape(), 0, count > MOST_ELEMENTS, &element, &mut tokens);
    let lengths =
        tokens.iter().filter_map(|token| if let Token::Element(text) = token { Some(text.len()) } else { None });
    let width = lengths.max().unwrap_or(0);

    let rank = tensor.shape().len();
    let mut out = String::new();
    let mut depth = 0;
    for token in tokens {
        let text = match &token {
            Token::Open => "[".into(),
            Token::Close => {
                depth -= 1;
                out.push(']');
                continue;
            }
            Token::Element(text) => format!("{text:>width$}"),
            Token::Gap(_) => "...".into(),
        };
        if !out.is_empty() && !out.ends_with('[') {
            let column = out.len() - out.rfind('\n').map_or(0, |at| at + 1);
            let is_in_row = matches!(token, Token::Element(_) | Token::Gap(0));
            if is_in_row && column + 1 + text.len() + rank <= LINE_WIDTH {
                out.push(' ');
            } else {
                out += &"\n".repeat((rank - depth).max(1));
                out += &" ".repeat(depth);
            }
        }
        depth += usize::from(matches!(token, Token::Open));
        out += &text;
    }
    out
}

/// Adds the tokens of the part with the shape `shape` that is number `part` of all such parts.
fn add_tokens(
    shape: &[usize],
    part: usize,
    shortens: bool,
    element: &dyn Fn(usize) -> String,
    tokens: &mut Vec<Token>,
) {
    let Some((&size, inner)) = shape.split_first() else { return tokens.push(Token::Element(element(part))) };
    let gap = if shortens && size > 2 * EDGE { EDGE..size - EDGE } else { size..size };
    tokens.push(Token::Open);
    for index in (0..gap.start).chain(gap.end..size) {
        tokens.extend((index == gap.end).then_some(Token::Gap(inner.len())));
        tessir::recurse(|| add_tokens(inner, part * size + index, shortens, element, tokens));
    }
    tokens.push(Token::Close);
}

fn number(cx: &Context, ty: Type, bytes: &[u8]) -> String {
    if let Some(part) = ty.as_complex(cx) {
        let (real, imaginary) = bytes.split_at(bytes.len() / 2);
        let imaginary = number(cx, part, imaginary);
        return format!("{}{}{imaginary}j", number(cx, part, real), if imaginary.starts_with('-') { "" } else { "+" });
    }
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
    match ty.as_float() {
        Some(kind) => {
            let value = Float::from_bits(kind, bits).to_f64();
            let is_narrow = kind.width() <= FloatKind::F32.width();
            if is_narrow { format!("{:?}", value as f32) } else { format!("{value:?}") }.to_lowercase()
        }
        None if ty == Type::I1 => if bits == 0 { "False" } else { "True" }.into(),
        None if ty.signedness() == Some(Signedness::Unsigned) => bits.to_string(),
        None => {
            let spare = 128 - 8 * bytes.len();
            ((bits << spare) as i128 >> spare).to_string()
        }
    }
}
