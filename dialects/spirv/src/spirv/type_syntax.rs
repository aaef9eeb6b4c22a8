//! The text of the dialect's types.

use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, Result, Type, TypeDef};

use super::constraints::is_scalar;
use super::enums::{parse_case, print_case};
use super::{DIALECT, Decorated, Enumerant, ImageType, Member, SpecLength, SpirvType, StructType, spec};

macro_rules! types {
    ($($name:ident = $text:literal, $parse:expr;)*) => {
        $(pub(super) static $name: TypeDef = TypeDef::new(&DIALECT, $text, |p| parse(p, $parse), print);)*
        pub(super) static ARRAY: TypeDef = TypeDef::new(&DIALECT, "spirv.array", parse_array, print);
        pub(super) static TYPES: &[&TypeDef] = &[&ARRAY, $(&$name),*];
    };
}

types! {
    POINTER = "spirv.ptr", |p| Ok(SpirvType::Pointer(parse_part(p)?, next_case(p)?));
    RUNTIME_ARRAY = "spirv.rtarray", |p| Ok(SpirvType::RuntimeArray(parse_part(p)?, parse_stride(p)?));
    MATRIX = "spirv.matrix", |p| parse_sizes(p).and_then(|[count]| Ok(SpirvType::Matrix(parse_part(p)?, count)));
    COOPERATIVE_MATRIX = "spirv.coopmatrix", |p| parse_sizes(p).and_then(
        |shape| Ok(SpirvType::CooperativeMatrix(parse_part(p)?, shape, next_case(p)?, next_case(p)?))
    );
    IMAGE = "spirv.image", parse_image;
    SAMPLED_IMAGE = "spirv.sampled_image", |p| Ok(SpirvType::SampledImage(p.ty()?));
    STRUCT = "spirv.struct", |p| parse_struct(p).map(SpirvType::Struct);
}

/// The keywords for the four operands of `OpTypeImage` between its dimensions and its format.
const IMAGE_KEYWORDS: [&[&str]; 4] = [
    &["NoDepth", "IsDepth", "DepthUnknown"],
    &["NonArrayed", "Arrayed"],
    &["SingleSampled", "MultiSampled"],
    &["SamplerUnknown", "NeedSampler", "NoSampler"],
];

fn parse(p: &mut Parser<'_>, parts: fn(&mut Parser<'_>) -> Result<SpirvType>) -> Result<Type> {
    p.expect(TokenKind::Less)?;
    let offset = p.offset();
    let ty = parts(p)?.checked(p).map_err(|rule| p.error_at(offset, rule))?;
    p.expect(TokenKind::Greater)?;
    Ok(ty)
}

fn parse_array(p: &mut Parser<'_>) -> Result<Type> {
    p.expect(TokenKind::Less)?;
    let offset = p.offset();
    let [len] = parse_sizes(p)?;
    let element = parse_part(p)?;
    let mut stride = 0;
    let mut length = None;
    while length.is_none() && p.eat(TokenKind::Comma) {
        if p.eat_keyword("length") {
            p.expect(TokenKind::Equal)?;
            length = Some(parse_length(p)?);
        } else if stride == 0 {
            stride = parse_given_stride(p)?;
        } else {
            return Err(p.expected("`length`"));
        }
    }
    let ty = SpirvType::Array(element, len, stride).checked(p).map_err(|rule| p.error_at(offset, rule))?;
    p.expect(TokenKind::Greater).map(|()| SpecLength::apply(p, ty, length))
}

fn parse_length(p: &mut Parser<'_>) -> Result<Attr> {
    let offset = p.offset();
    let attr = p.attr()?;
    match SpecLength::of(p, attr) {
        Some(SpecLength::Symbol(_) | SpecLength::Computed(..)) => Ok(attr),
        _ => Err(p.error_at(
            offset,
            r#"expected a specialization constant, or a list such as ["spirv.IMul", i32, @n, 2 : i32]"#,
        )),
    }
}

/// Reads a type that another is made of.
fn parse_part(p: &mut Parser<'_>) -> Result<Type> {
    let offset = p.offset();
    let ty = p.ty()?;
    let is_vector = ty.as_vector(p).is_some_and(|vector| matches!(vector.shape, [2..=4]) && is_scalar(vector.element));
    if is_vector || is_scalar(ty) || ty.is_float() || SpirvType::of(p, ty).is_some() {
        return Ok(ty);
    }
    let expected = "a SPIR-V type, i1, an integer of 8 to 64 bits, a float, or a vector of 2 to 4 of those";
    Err(p.error_at(offset, format!("expected {expected}, found '{}'", ty.display(p))))
}

fn next_case<T: Enumerant>(p: &mut Parser<'_>) -> Result<T> {
    p.expect(TokenKind::Comma)?;
    parse_case(p)
}

pub(super) fn parse_u32(p: &mut Parser<'_>) -> Result<u32> {
    let offset = p.offset();
    u32::try_from(p.integer()?).map_err(|_| p.error_at(offset, "expected a number from 0 to 4294967295"))
}

fn parse_sizes<const N: usize>(p: &mut Parser<'_>) -> Result<[u32; N]> {
    let offset = p.offset();
    let sizes: Option<Vec<u32>> = p.dimension_list(false)?.iter().map(|&size| size.try_into().ok()).collect();
    let wrong = || p.error_at(offset, format!("expected `{}TYPE`, with sizes that fit 32 bits", "SIZE x ".repeat(N)));
    sizes.and_then(|sizes| sizes.try_into().ok()).ok_or_else(wrong)
}

fn parse_stride(p: &mut Parser<'_>) -> Result<u32> {
    if !p.eat(TokenKind::Comma) {
        return Ok(0);
    }
    parse_given_stride(p)
}

fn parse_given_stride(p: &mut Parser<'_>) -> Result<u32> {
    p.expect_keyword("stride")?;
    p.expect(TokenKind::Equal)?;
    match (p.offset(), parse_u32(p)?) {
        (offset, 0) => Err(p.error_at(offset, "a stride cannot be 0; leave it out instead")),
        (_, stride) => Ok(stride),
    }
}

fn parse_image(p: &mut Parser<'_>) -> Result<SpirvType> {
    let element = if p.eat_keyword("none") { Type::NONE } else { parse_part(p)? };
    let mut words = [next_case::<spec::Dim>(p)?.word(); 6];
    for (word, keywords) in words[1..].iter_mut().zip(IMAGE_KEYWORDS) {
        p.expect(TokenKind::Comma)?;
        let found = keywords.iter().position(|keyword| p.eat_keyword(keyword));
        *word = found.ok_or_else(|| p.expected(&keywords.join(" or ")))? as u32;
    }
    words[5] = next_case::<spec::ImageFormat>(p)?.word();
    ImageType::from_words(element, words).map(SpirvType::Image).ok_or_else(|| p.expected("an image type"))
}

fn parse_decoration(p: &mut Parser<'_>) -> Result<Decorated> {
    Ok((parse_case(p)?, if p.eat(TokenKind::Equal) { Some(p.attr()?) } else { None }))
}

fn parse_member(p: &mut Parser<'_>) -> Result<Member> {
    let mut member = Member { ty: p.ty()?, offset: None, decorations: Vec::new() };
    if p.at(TokenKind::LSquare) {
        p.list(TokenKind::LSquare, TokenKind::RSquare, |p| {
            if p.at(TokenKind::Integer) && member.offset.is_none() && member.decorations.is_empty() {
                return parse_u32(p).map(|offset| member.offset = Some(offset));
            }
            parse_decoration(p).map(|decoration| member.decorations.push(decoration))
        })?;
    }
    Ok(member)
}

fn parse_contents(p: &mut Parser<'_>) -> Result<StructType> {
    let mut parts = StructType::default();
    p.list(TokenKind::LParen, TokenKind::RParen, |p| {
        let offset = p.offset();
        let member = parse_member(p)?;
        if parts.members.first().is_some_and(|first| first.offset.is_some() != member.offset.is_some()) {
            return Err(p.error_at(offset, "either all members of a struct have an offset or none has"));
        }
        parts.members.push(member);
        Ok(())
    })?;
    while p.eat(TokenKind::Comma) {
        parts.decorations.push(parse_decoration(p)?);
    }
    Ok(parts)
}

fn parse_struct(p: &mut Parser<'_>) -> Result<Type> {
    if !p.at(TokenKind::BareIdent) {
        return Ok(parse_contents(p)?.literal(p));
    }
    let offset = p.offset();
    let text = p.keyword()?;
    let name = tessir_engine::Ident::new(p, text);
    let ty = StructType::named(p, name);
    if !p.enter_cycle(ty) {
        return Ok(ty);
    }
    let parts = match p.eat(TokenKind::Comma) {
        true => parse_contents(p),
        false => {
            Err(p.expected(&format!("`,` and the members of '{text}'; only inside a struct can its name stand alone")))
        }
    };
    p.leave_cycle();
    let clash =
        || p.error_at(offset, format!("the struct '{text}' has other members elsewhere; rename one of the two"));
    p.set_type_body(ty, StructType { name: Some(name), ..parts? }.literal(p).into()).then_some(ty).ok_or_else(clash)
}

fn print(p: &mut AttrPrinter<'_>, ty: Type) {
    let Some(parts) = SpirvType::of(p.cx(), ty) else { return };
    let mut simple = |sizes: &[u32], separator: &str, part: Type, keywords: &[&str], stride: u32| {
        p.char(b'<');
        for &size in sizes {
            p.uint(size.into());
            p.str(separator);
        }
        p.ty(part);
        for keyword in keywords {
            p.str(", ");
            p.str(keyword);
        }
        if stride != 0 {
            p.str(", stride=");
            p.uint(stride.into());
        }
    };
    match parts {
        SpirvType::Pointer(pointee, class) => simple(&[], "", pointee, &[class.keyword()], 0),
        SpirvType::Array(element, len, stride) => simple(&[len], " x ", element, &[], stride),
        SpirvType::RuntimeArray(element, stride) => simple(&[], "", element, &[], stride),
        SpirvType::Matrix(column, count) => simple(&[count], " x ", column, &[], 0),
        SpirvType::CooperativeMatrix(element, shape, scope, role) => {
            simple(&shape, "x", element, &[scope.keyword(), role.keyword()], 0)
        }
        SpirvType::SampledImage(image) => simple(&[], "", image, &[], 0),
        SpirvType::Image(image) => {
            let [a, b, c, d] = std::array::from_fn(|index| IMAGE_KEYWORDS[index][image.words()[index + 1] as usize]);
            simple(&[], "", image.element, &[image.dim.keyword(), a, b, c, d, image.format.keyword()], 0);
        }
        SpirvType::Struct(_) => print_struct(p, ty),
    }
    if let Some(length) = SpecLength::of_array(p.cx(), ty) {
        p.str(", length=");
        p.attr(length);
    }
    p.char(b'>');
}

fn print_decoration(p: &mut AttrPrinter<'_>, &(decoration, value): &Decorated) {
    print_case(p, decoration);
    if let Some(value) = value {
        p.char(b'=');
        p.attr_without_type(value);
    }
}

fn print_struct(p: &mut AttrPrinter<'_>, ty: Type) {
    let name = StructType::name_of(p.cx(), ty);
    p.char(b'<');
    if let Some(name) = name {
        p.bytes(name.bytes(p.cx()));
        if !p.enter_cycle(ty) {
            return;
        }
        p.str(", ");
    }
    let parts = StructType::of(p.cx(), ty).unwrap_or_default();
    p.char(b'(');
    p.separated(&parts.members, ", ", |p, member| {
        p.ty(member.ty);
        if member.offset.is_some() || !member.decorations.is_empty() {
            p.str(" [");
            if let Some(offset) = member.offset {
                p.uint(offset.into());
                p.str(if member.decorations.is_empty() { "" } else { ", " });
            }
            p.separated(&member.decorations, ", ", print_decoration);
            p.char(b']');
        }
    });
    p.char(b')');
    for decoration in &parts.decorations {
        p.str(", ");
        print_decoration(p, decoration);
    }
    if name.is_some() {
        p.leave_cycle();
    }
}
