//! Integer rules, on every value of `i1` and `i3`, and on the edges of wider types.

use tessir::passes::{arith, math};

use crate::{Check, canonicalize};

const I3: &str = "«-4|-3|-2|-1|0|1|2|3»";
const INDICES: &str = "«0|1|-1|5|-7|31|32|2147483648|4294967296|4294967301|-9223372036854775808»";
const PREDICATES: &str = "«eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge»";
const FLAGS: &str = "«|overflow<nsw>|overflow<nuw>»";
const EXTEND: &str = "arith.«extsi|extui»";
const BINARY: &str = "addi subi muli divui divsi ceildivui ceildivsi floordivsi remui remsi andi ori xori shli shrui \
                      shrsi maxsi maxui minsi minui";

/// Each narrow type, with ops that define `%c` and `%d` as any of its constants.
fn narrow_types() -> [(&'static str, String, String); 2] {
    let define =
        |name| [format!("%{name} = arith.constant «true|false»;"), format!("%{name} = arith.constant {I3} : i3;")];
    let [c1, c3] = define("c");
    let [d1, d3] = define("d");
    [("i1", c1, d1), ("i3", c3, d3)]
}

#[test]
fn binary_ops_fold() {
    for (ty, c, d) in narrow_types() {
        for name in BINARY.split_whitespace() {
            let constants = format!("{c} {d} %r = arith.{name} %c, %d : {ty}; %r");
            canonicalize().rewrites("", &constants, ty);
            let identities = format!("{c} %r = arith.{name} «%x, %c|%c, %x|%x, %x» : {ty}; %r");
            canonicalize().rewrites(&format!("%x: {ty}"), &identities, ty);
        }
        canonicalize().rewrites("", &format!("{c} {d} %r = math.ipowi %c, %d : {ty}; %r"), ty);
        for name in ["absi", "ctlz", "cttz", "ctpop"] {
            canonicalize().rewrites("", &format!("{c} %r = math.{name} %c : {ty}; %r"), ty);
        }
    }
}

#[test]
fn extended_ops_fold() {
    for (ty, c, d) in narrow_types() {
        let args = format!("%x: {ty}");
        let with_carry = format!("{ty}, i1");
        for (name, types, results) in [
            ("addui", with_carry.as_str(), with_carry.clone()),
            ("mulsi", ty, format!("{ty}, {ty}")),
            ("mului", ty, format!("{ty}, {ty}")),
        ] {
            let op = format!("{c} {d} %r:2 = arith.{name}_extended «%x|%d», %c : {types};");
            canonicalize().rewrites(&args, &format!("{op} %r#0, %r#1"), &results);
            canonicalize().rewrites(&args, &format!("{op} %r#0"), ty);
        }
    }
}

#[test]
fn constants_combine() {
    let [_, (_, c, d)] = narrow_types();
    for flags in ["", "overflow<nsw>", "overflow<nuw>"] {
        let steps = |x, c| format!("arith.«addi {x}, {c}|subi {x}, {c}|subi {c}, {x}» {flags} : i3");
        canonicalize().rewrites(
            "%x: i3",
            &format!("{c} {d} %a = {}; %r = {}; %r", steps("%x", "%c"), steps("%a", "%d")),
            "i3",
        );
        let product = format!("{c} {d} %a = arith.muli %x, %c {flags} : i3; %r = arith.muli %a, %d {flags} : i3; %r");
        canonicalize().rewrites("%x: i3", &product, "i3");
    }
}

#[test]
fn inverse_ops_cancel() {
    let check = |body: &str| canonicalize().rewrites("%x: i3, %y: i3", body, "i3");
    let uses = "«%a, %x|%a, %y|%x, %a|%y, %a»";
    for (inner, outer) in [("subi", "addi"), ("addi", "subi"), ("subi", "subi")] {
        check(&format!("%a = arith.{inner} %x, %y {FLAGS} : i3; %r = arith.{outer} {uses} {FLAGS} : i3; %r"));
    }
    for outer in ["divui", "divsi"] {
        check(&format!("%a = arith.muli %x, %y {FLAGS} : i3; %r = arith.{outer} {uses} : i3; %r"));
    }
    for name in ["andi", "xori"] {
        check(&format!("%a = arith.{name} %x, %y : i3; %r = arith.{name} {uses} : i3; %r"));
    }
    for (inner, outer) in [("xori", "andi"), ("xori", "ori"), ("muli", "addi")] {
        check(&format!(
            "%c = arith.constant {I3} : i3; %a = arith.{inner} %x, %c : i3; %r = arith.{outer} {uses} : i3; %r"
        ));
    }
}

#[test]
fn casts_fold_and_merge() {
    let check = |args, body: String, result| canonicalize().rewrites(args, &body, result);
    check("", format!("%c = arith.constant {I3} : i3; %r = {EXTEND} %c : i3 to i5; %r"), "i5");
    check("", format!("%c = arith.constant {I3} : i3; %r = arith.trunci %c {FLAGS} : i3 to i2; %r"), "i2");
    check(
        "",
        format!("%c = arith.constant {I3} : i3; %r = arith.«index_cast|index_castui» %c : i3 to index; %r"),
        "index",
    );
    check("%x: i2", format!("%a = {EXTEND} %x : i2 to i3; %r = {EXTEND} %a : i3 to i5; %r"), "i5");
    for ty in ["i2", "i3", "i4"] {
        check("%x: i3", format!("%a = {EXTEND} %x : i3 to i5; %r = arith.trunci %a {FLAGS} : i5 to {ty}; %r"), ty);
    }
    check(
        "%x: i5",
        format!("%a = arith.trunci %x {FLAGS} : i5 to i3; %r = arith.trunci %a {FLAGS} : i3 to i2; %r"),
        "i2",
    );
    let shift = "%c = arith.constant «1|2|3» : i5; %a = arith.shrsi %x, %c «|exact» : i5";
    check("%x: i5", format!("{shift}; %r = arith.trunci %a {FLAGS} : i5 to i3; %r"), "i3");
    let extended = format!("%a = {EXTEND} %x : i2 to i4; %b = {EXTEND} %y : i2 to i4");
    for name in ["andi", "ori", "xori"] {
        check("%x: i2, %y: i2", format!("{extended}; %r = arith.{name} %a, %b : i4; %r"), "i4");
    }
    check("%x: i2, %y: i2", format!("{extended}; %r = arith.cmpi {PREDICATES}, %a, %b : i4; %r"), "i1");
    check(
        "%x: i3",
        format!("%a = {EXTEND} %x : i3 to i5; %r = arith.«index_cast|index_castui» %a : i5 to index; %r"),
        "index",
    );
}

#[test]
fn index_casts_cancel_only_without_loss() {
    let chain = |outer: &str, inner: &str| {
        let cast = "arith.«index_cast|index_castui»";
        let body = format!("%a = {cast} %x : {outer} to {inner}; %r = {cast} %a : {inner} to {outer}; %r");
        canonicalize().run(&format!("%x: {outer}"), &body, outer)
    };
    assert_eq!([chain("i3", "index"), chain("index", "i64"), chain("index", "i16")], [2, 2, 0]);
}

#[test]
fn comparisons_and_selects_simplify() {
    for (ty, c, d) in narrow_types() {
        let compare = format!("{c} %r = arith.cmpi {PREDICATES}, «%x, %c|%c, %x|%x, %x» : {ty}; %r");
        canonicalize().rewrites(&format!("%x: {ty}"), &compare, "i1");
        canonicalize().rewrites("", &format!("{c} {d} %r = arith.cmpi {PREDICATES}, %c, %d : {ty}; %r"), "i1");
        canonicalize().rewrites("%p: i1", &format!("{c} {d} %r = arith.select %p, %c, %d : {ty}; %r"), ty);
    }
    let check = |body: &str, result| canonicalize().rewrites("%p: i1, %x: i2, %y: i2", body, result);
    let compare = format!("%q = arith.cmpi {PREDICATES}, %x, %y : i2; %t = arith.constant «true|false»");
    check(&format!("{compare}; %r = arith.xori %q, %t : i1; %r"), "i1");
    check(&format!("{compare}; %r = arith.select %q, «%x, %y|%y, %x» : i2; %r"), "i2");
    check(
        &format!(
            "%a = {EXTEND} %p : i1 to i3; %c = arith.constant {I3} : i3; %r = arith.cmpi «eq|ne», %a, %c : i3; %r"
        ),
        "i1",
    );
    check(
        "%t = arith.constant «true|false»; %q = arith.xori %p, %t : i1; %r = arith.select «%q|%t», %x, %y : i2; %r",
        "i2",
    );
    check("%a = arith.select %p, %x, %y : i2; %r = arith.select %p, «%a, %x|%y, %a|%a, %y|%x, %a» : i2; %r", "i2");
    check("%u = ub.poison : i2; %r = arith.select %p, «%u, %x|%x, %u» : i2; %r", "i2");
}

#[test]
fn index_ops_fold_for_both_targets() {
    let c = format!("%c = index.constant {INDICES};");
    let d = format!("%d = index.constant {INDICES};");
    for index_width in [32, 64] {
        let check = Check { index_width, ..canonicalize() };
        for name in
            "add sub mul divs divu ceildivs ceildivu floordivs rems remu maxs maxu mins minu shl shrs shru and or xor"
                .split(' ')
        {
            check.rewrites("", &format!("{c} {d} %r = index.{name} %c, %d; %r"), "index");
            check.run("%x: index", &format!("{c} %r = index.{name} %x, %c; %r"), "index");
        }
        let few = "%d = index.constant «3|-2|4294967296»;";
        for name in "add mul maxs maxu mins minu and or xor".split(' ') {
            check.rewrites(
                "%x: index",
                &format!("{c} {few} %a = index.{name} %x, %c; %r = index.{name} %a, %d; %r"),
                "index",
            );
        }
        let bounded = "%c = index.constant «3|-7|4294967301»; %a = index.«maxs|maxu|mins|minu» %x, %c;";
        check.rewrites("%x: index", &format!("{bounded} {few} %r = index.cmp {PREDICATES}(%a, %d); %r"), "i1");
        check.rewrites("", &format!("{c} {few} %r = index.cmp {PREDICATES}(«%c|%d», %d); %r"), "i1");
        let difference = "%z = index.constant 0; %a = index.sub %x, %y;";
        check.rewrites(
            "%x: index, %y: index",
            &format!("{difference} %r = index.cmp {PREDICATES}(«%a, %z|%z, %a»); %r"),
            "i1",
        );
        check.rewrites(
            "",
            &format!("%c = arith.constant {I3} : i3; %r = index.«casts|castu» %c : i3 to index; %r"),
            "index",
        );
        check.rewrites("", &format!("{c} %r = index.«casts|castu» %c : index to i1; %r"), "i1");
    }
}

#[test]
fn expansions_are_exact() {
    for ty in ["i1", "i4", "index"] {
        for name in ["ceildivsi", "ceildivui", "floordivsi", "maxsi", "maxui", "minsi", "minui"] {
            let body = format!("%r = arith.{name} %x, %y : {ty}; %r");
            Check::of(&arith::ARITH_EXPAND, "").rewrites(&format!("%x: {ty}, %y: {ty}"), &body, ty);
        }
    }
    let funcs = Check::of(&math::CONVERT_MATH_TO_FUNCS, "convert-ctlz");
    for ty in ["i1", "i3", "i5", "i8", "i33", "i64"] {
        for check in [&funcs, &Check::of(&math::MATH_EXPAND_OPS, "")] {
            check.rewrites(&format!("%x: {ty}"), &format!("%r = math.ctlz %x : {ty}; %r"), ty);
        }
    }
    for ty in ["i1", "i4"] {
        funcs.rewrites(&format!("%x: {ty}, %y: {ty}"), &format!("%r = math.ipowi %x, %y : {ty}; %r"), ty);
    }
}
