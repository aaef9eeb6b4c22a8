use super::{Aliases, AttrPrinter, FileState, Parser, PrintOptions, Resources, Source, context, parse_attr, reprint};
use crate::Ident;

fn plain(text: &str) -> Result<String, String> {
    reprint(text.as_bytes(), &PrintOptions::default())
}

fn debug_info() -> PrintOptions {
    PrintOptions { debug_info: true, ..PrintOptions::default() }
}

#[test]
fn aliases_are_ordered_by_depth_and_name() {
    let text = "#m = affine_map<(d) -> (d + 1)>
        !t = memref<2xi8, #m>
        op [distinct[7]<>, distinct[3]<!t>, affine_set<() : ()>, distinct[1]<1>, affine_map<() -> ()>, distinct[7]<>]";
    let expected = "#distinct = distinct[0]<1 : i64>
#map = affine_map<(d0) -> (d0 + 1)>
#map1 = affine_map<() -> ()>
#set = affine_set<() : (0 == 0)>
#distinct1 = distinct[1]<memref<2xi8, #map>>
op [distinct[2]<>, #distinct1, #set, #distinct, #map1, distinct[2]<>]
";
    assert_eq!(plain(text).unwrap(), expected);
}

#[test]
fn local_scope_has_no_aliases_but_numbers_distinct_attributes() {
    let options = PrintOptions { local_scope: true, ..debug_info() };
    let printed = reprint(b"op [distinct[9]<distinct[4]<>>, affine_map<() -> ()>]", &options).unwrap();
    assert_eq!(printed, "op [distinct[0]<distinct[1]<>>, affine_map<() -> ()>] loc(\"in\":1:1)\n");
}

#[test]
fn distinct_ids_can_follow_another_order_than_aliases() {
    let cx = &context();
    let options = &PrintOptions::default();
    assert!(!Aliases::need_print_order(cx, &Resources::default()));
    let all = parse_attr(cx, "[distinct[0]<affine_map<() -> ()>>, distinct[1]<>, distinct[2]<unit>, distinct[3]<1>]")
        .unwrap();
    assert!(Aliases::need_print_order(cx, &Resources::default()));
    let mut collector = AttrPrinter::collector(cx, options);
    all.as_array(cx).unwrap()[1..].iter().rev().for_each(|&attr| collector.attr(attr));
    let mut aliases = Aliases::build(cx, options, collector.take_uses());
    collector.attr(all);
    aliases.follow_print_order(cx, options, collector.take_uses());
    let mut printer = AttrPrinter::new(cx, &aliases, options);
    printer.attr(all);
    assert_eq!(printer.out, b"[distinct[1]<affine_map<() -> ()>>, distinct[2]<>, distinct[3]<>, #distinct]");
}

#[test]
fn only_the_locations_of_ops_are_deferred() {
    let text = br#"op unit loc(#later) op loc("b") loc(unknown) #later = loc(callsite("a" at "b"))"#;
    let expected = r#"#loc1 = loc("b")
op unit loc(#loc3)
op #loc1 loc(#loc2)
#loc = loc("a")
#loc2 = loc(unknown)
#loc3 = loc(callsite(#loc at #loc1))
"#;
    assert_eq!(reprint(text, &debug_info()).unwrap(), expected);
}

#[test]
fn resources_in_use_are_kept() {
    let text = r#"op [dense_resource<b> : tensor<1xi8>, dense_resource<"a a"> : tensor<1xi8>]
        {-# external_resources: {tool: {on: true, name: "x"}, empty: {}},
            dialect_resources: {builtin: {"a a": "0x010000000a", unused: "0x01000000", b: "0x0400000001"}} #-}"#;
    let expected = r#"op [dense_resource<b> : tensor<1xi8>, dense_resource<"a a"> : tensor<1xi8>]

{-#
  dialect_resources: {
    builtin: {
      b: "0x0400000001",
      "a a": "0x010000000A"
    }
  },
  external_resources: {
    tool: {
      on: true,
      name: "x"
    }
  }
#-}
"#;
    assert_eq!(plain(text).unwrap(), expected);
}

#[test]
fn large_constants_can_be_elided() {
    let options = PrintOptions { elide_elements_above: Some(1), ..PrintOptions::default() };
    let printed = reprint(b"op [dense<[1, 2]> : tensor<2xi8>, dense<1> : tensor<2xi8>]", &options).unwrap();
    assert_eq!(printed, "op [dense_resource<__elided__> : tensor<2xi8>, dense<1> : tensor<2xi8>]\n");
}

#[test]
fn errors_are_located() {
    for (text, expected) in [
        ("#a = 1\n#a = 2", "2:1: the alias `#a` is defined twice"),
        ("#a.b = 1", "1:1: the name of an alias cannot have a `.`"),
        ("op 1 loc(#a)", "1:10: the location alias `#a` is never defined"),
        ("op 1 loc(#a)\n#a = 1", "1:10: expected a location, found `1 : i64`"),
        ("op [1 // one\n\nop 2", "1:6: expected `,` or `]`, found `op`"),
        ("op #x<\n\n> op dense<[1,\n 2, // >\n 3]> : tensor<3xi8> op dense<[\n1,\n 1.0]> : tensor<2xi8>", "7:2: `1.0`"),
        ("\u{feff}op ?", "1:4: expected an attribute"),
        ("{-# other: {} #-}", "1:5: expected `dialect_resources` or"),
        ("{-# dialect_resources: {x: {}} #-}", "1:25: expected `builtin`"),
        ("{-# dialect_resources: {builtin: {a: \"0x03000000\"}} #-}", "1:38: expected a blob to start with"),
    ] {
        let error = plain(text).unwrap_err();
        assert!(error.starts_with(expected), "{text}: {error}");
    }
}

#[test]
fn oddly_saved_files_are_read() {
    let printed = reprint(b"\xEF\xBB\xBF// r\xE9sum\xE9\r\n\top\t1\r\n// end", &debug_info()).unwrap();
    assert_eq!(printed, "op 1 : i64 loc(#loc)\n#loc = loc(\"in\":2:2)\n");
}

#[test]
fn text_that_is_read_late_does_not_see_later_aliases() {
    let cx = context();
    let file = FileState::default();
    let text = b"tensor<!t>\n!t = i8\ntensor<!t>";
    let mut parser =
        Parser::new(&cx, Source { text, name: Ident::new(&cx, "in"), first_line: 1, file: &file }, cx.base_view());
    parser.seek(11, 2);
    parser.alias_definition().unwrap();
    parser.ty().unwrap();
    parser.seek(0, 1);
    assert!(parser.ty().unwrap_err().message().contains("not defined above its use"));
}

#[test]
fn nesting_is_limited() {
    for (before, open, leaf, close, after) in [
        ("", "tuple<", "", ">", ""),
        ("", "(", "i1", ") -> i1", ""),
        ("", "[", "", "]", ""),
        ("", "{a = ", "1", "}", ""),
        ("", "#toy.node<", "1", ">", ""),
        ("loc(", "\"n\"(", "unknown", ")", ")"),
        ("affine_map<(d) -> (", "-(", "d", ")", ")>"),
    ] {
        let nested = |depth| plain(&format!("op {before}{}{leaf}{}{after}", open.repeat(depth), close.repeat(depth)));
        assert!(nested(1000).is_ok(), "{open}");
        assert!(nested(100_000).unwrap_err().contains("levels deep"), "{open}");
    }
}

#[test]
fn aliases_cannot_blow_up() {
    let chain = |first: &str, next: &str, len: usize| {
        let steps = (0..len).map(|n| format!("#a{} = {}\n", n + 1, next.replace('$', &format!("#a{n}"))));
        format!("#a0 = {first}\n{}op #a{len}", steps.collect::<String>())
    };
    assert!(plain(&chain("1", "[$]", 3000)).unwrap().contains(&"[".repeat(3000)));
    assert!(plain(&chain("1", "[$, $]", 60)).unwrap_err().contains("MiB of text"));
    assert!(plain(&chain("1", "[tensor<i8, $>, tensor<i8, $>]", 60)).unwrap_err().contains("MiB of text"));
    // What prints as aliases may share without limit.
    assert!(plain(&chain("1", "#toy.node<[$, $]>", 60)).unwrap().len() < 4000);
    assert!(plain(&chain("loc(unknown)", "loc(callsite($ at $))", 60)).unwrap().len() < 4000);
}
