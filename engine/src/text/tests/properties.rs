use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use tessir_math::{ApInt, Float, FloatKind};

use super::{PrintOptions, context, parse_attr, reprint};
use crate::interned::{AttrKind, FileRange, LocationKind, NamedAttr, Signedness, TensorType, TypeKind, VectorType};
use crate::*;

/// Builds types and attributes from a list of choices. Once that runs out, it builds leaves.
struct Generator<'a> {
    cx: &'a Context,
    choices: std::slice::Iter<'a, u64>,
}

impl Generator<'_> {
    fn any(&mut self) -> u64 {
        self.choices.next().copied().unwrap_or(0)
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.any() % bound
    }

    fn several<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(4)).map(|_| make(self)).collect()
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.below(2) == 1).then(|| make(self))
    }

    fn name(&mut self) -> Ident {
        Ident::new(self.cx, [vec![b'a'], self.several(|g| g.any() as u8)].concat())
    }

    fn size(&mut self) -> i64 {
        [0, 1, 7, i64::MAX, DYNAMIC][self.below(5) as usize]
    }

    fn number_type(&mut self) -> Type {
        let signedness = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned][self.below(3) as usize];
        match self.below(4) {
            0 => Type::INDEX,
            // Some patterns of `f80` are not canonical.
            1 => Type::float(
                *FloatKind::ALL.iter().filter(|&&kind| kind != FloatKind::F80).nth(self.below(17) as usize).unwrap(),
            ),
            _ => Type::integer([0, 1, 7, 8, 32, 64, 65, 128][self.below(8) as usize], signedness),
        }
    }

    fn int(&mut self, ty: Type) -> ApInt {
        ApInt::from_words(ty.constant_width().unwrap(), &[self.any(), self.any()])
    }

    fn float(&mut self, kind: FloatKind) -> Float {
        Float::from_bits(kind, u128::from(self.any()) << 64 | u128::from(self.any()))
    }

    fn ty(&mut self) -> Type {
        let cx = self.cx;
        let element = self.number_type();
        let shape = self.several(Self::size);
        match self.below(7) {
            0 | 1 => element,
            2 => Type::function(cx, &self.several(Self::ty), &self.several(Self::ty)),
            3 => Type::new(cx, TypeKind::Tuple(&self.several(Self::ty))),
            4 => {
                Type::new(cx, TypeKind::Tensor(TensorType { shape: &shape, element, encoding: self.maybe(Self::attr) }))
            }
            5 => {
                let layout = self.maybe(|g| Attr::new(cx, AttrKind::Strided { strides: &shape, offset: g.size() }));
                Type::memref(cx, &shape, element, layout, self.maybe(|g| g.name().into()))
            }
            _ => {
                let (shape, scalable): (Vec<_>, Vec<_>) =
                    self.several(|g| (g.size().max(1), g.below(2) == 1)).into_iter().unzip();
                Type::new(cx, TypeKind::Vector(VectorType { shape: &shape, scalable: &scalable, element }))
            }
        }
    }

    fn location(&mut self) -> Location {
        let kind = match self.below(5) {
            0 => LocationKind::Unknown,
            1 => LocationKind::Name(self.name(), self.location()),
            2 => LocationKind::CallSite(self.location(), self.location()),
            3 => return Location::fused(self.cx, &[self.location(), self.location()], self.maybe(Self::attr)),
            _ => {
                let [line, column, end_line, end_column] = [(); 4].map(|()| [1, u32::MAX][self.below(2) as usize]);
                LocationKind::File(FileRange { file: self.name(), line, column, end_line, end_column })
            }
        };
        Location::new(self.cx, kind)
    }

    fn attr(&mut self) -> Attr {
        let cx = self.cx;
        let ty = self.number_type();
        match (self.below(9), ty.as_float()) {
            (0, None) => Attr::ap_int(cx, ty, &self.int(ty)),
            (0, Some(kind)) => Attr::float(cx, self.float(kind)),
            (1, _) => Attr::new(cx, AttrKind::String(self.name(), self.maybe(Self::ty))),
            (2, _) => self.ty().into(),
            (3, _) => Attr::array(cx, &self.several(Self::attr)),
            (4, _) => Attr::dict(cx, &self.several(|g| NamedAttr { name: g.name(), value: g.attr() })),
            (5, _) => Attr::new(cx, AttrKind::SymbolRef(self.name(), &self.several(Self::name))),
            (6, _) => Attr::new(cx, AttrKind::Location(self.location())),
            (_, kind) => {
                let shape = self.several(|g| g.below(7) as i64);
                let tensor = Type::tensor(cx, &shape, ty);
                let all = 0..crate::interned::element_count(&shape).unwrap();
                match kind {
                    Some(kind) => Attr::dense_floats(cx, tensor, all.map(|_| self.float(kind))),
                    None => Attr::dense_ints(cx, tensor, all.map(|_| self.int(ty))),
                }
            }
        }
    }
}

const PIECES: &str = r#"dense< sparse< array< affine_map< affine_set< strided< distinct[ loc( fused callsite( tensor<
    memref< vector< tuple< complex< < > >:tensor< [ ] ( ) { } , : -> - * ? x 0 1 0x 0xF 1.5 99999999999999999999 i0 i1
    i8 f16 index true "a" "0x01" " \ @a #x.y !x #toy.node< !toy.named< #a = d to //"#;

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None,
        ..Config::default() })]

    #[test]
    fn printing_then_parsing_changes_nothing(choices in vec(any::<u64>(), 0..150)) {
        let cx = &context();
        let attr = Generator { cx, choices: choices.iter() }.attr();
        let options = PrintOptions::default();
        let aliases = super::Aliases::default();
        let mut printer = super::AttrPrinter::new(cx, &aliases, &options);
        printer.attr(attr);
        let text = String::from_utf8(printer.out).unwrap();
        prop_assert_eq!(parse_attr(cx, &text), Ok(attr), "{}", text);
    }

    #[test]
    fn any_text_gives_an_error_or_prints_stably(pieces in vec(select(PIECES.split_whitespace().collect::<Vec<_>>()),
        0..12)) {
        let options = PrintOptions::default();
        if let Ok(printed) = reprint(format!("op {}", pieces.concat()).as_bytes(), &options) {
            prop_assert_eq!(reprint(printed.as_bytes(), &options), Ok(printed));
        }
    }
}
