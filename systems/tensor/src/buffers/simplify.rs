//! `--buffer-deallocation-simplification`: splits each `bufferization.dealloc` by what is known of aliases, so that
//! fewer pointers are compared when it runs.

use smallvec::{SmallVec, smallvec};
use tessir_core_dialects::arith::{self, ConstantOp, OrIOp};
use tessir_engine::arena::ValueList;
use tessir_engine::rewrite::Greedy;
use tessir_engine::*;
use tessir_tensor_dialects::bufferization::DeallocOp;

use super::aliases::{Alias, Aliases, Node};

/// `--buffer-deallocation-simplification`.
pub static BUFFER_DEALLOCATION_SIMPLIFICATION: PassDef = PassDef::per_body(
    "buffer-deallocation-simplification",
    "Split deallocations by what is known of aliases",
    |pass| {
        simplify(pass)?;
        let mut patterns = Patterns::new();
        let mut driver = Greedy::new(patterns.add_canonicalizations(DeallocOp::DEF));
        driver.merge_blocks = false;
        driver.run(pass.cx(), pass.ir);
        Ok(())
    },
)
.builds(&[&arith::DIALECT]);

/// The memrefs of a class are compared in pairs if an op frees no more than this many.
const MOST_PAIRED: usize = 16;

#[derive(Clone, Copy)]
struct Entry {
    base: Node,
    memref: Value,
    condition: Value,
}

/// Entries of which some may be one buffer.
type Cluster = SmallVec<[Entry; 1]>;

pub(super) fn simplify(pass: &mut BodyContext<'_>) -> Result {
    let ir = &*pass.ir;
    let ops: Vec<DeallocOp> = ir.walk().filter_map(|op| op.cast(ir)).collect();
    if !ops.is_empty() {
        let aliases = Aliases::new(ir)?;
        for op in ops {
            split(&mut Builder::before(pass.cx(), pass.ir, *op), &aliases, op);
        }
    }
    Ok(())
}

/// Splits the entries of one class.
fn clusters(ir: &Body, aliases: &Aliases, entries: &[Entry]) -> Vec<Cluster> {
    if entries.len() > MOST_PAIRED {
        let bases: HashSet<Node> = entries.iter().map(|entry| entry.base).collect();
        let are_distinct = bases.len() == entries.len() && entries.iter().all(|entry| aliases.is_fresh(entry.base));
        return if are_distinct {
            entries.iter().map(|&entry| smallvec![entry]).collect()
        } else {
            vec![entries.into()]
        };
    }
    let mut clusters: Vec<Cluster> = Vec::new();
    for &entry in entries {
        let touches =
            |cluster: &mut Cluster| cluster.iter().any(|other| aliases.alias(ir, other.base, entry.base) != Alias::No);
        let mut merged: Cluster = clusters.extract_if(.., touches).flatten().collect();
        merged.push(entry);
        clusters.push(merged);
    }
    clusters
}

fn split(b: &mut Builder<'_>, aliases: &Aliases, op: DeallocOp) {
    let base_of = |memref| aliases.base_of(memref).expect("the op declares memrefs");
    let mut classes: Vec<Cluster> = Vec::new();
    let mut class_numbers = HashMap::<Option<Node>, usize>::default();
    for (memref, condition) in op.freed(b).filter(|entry| entry.1.constant(b).and_then(Attr::as_bool) != Some(false)) {
        let base = base_of(memref);
        let number = *class_numbers.entry(aliases.closed_class(base)).or_insert(classes.len());
        classes.resize_with(classes.len().max(number + 1), Cluster::new);
        classes[number].push(Entry { base, memref, condition });
    }
    let retained = op.retained(b).to_list();
    let mut retained_in = vec![SmallVec::<[usize; 2]>::new(); classes.len()];
    for (position, &memref) in retained.iter().enumerate() {
        if let Some(&number) = class_numbers.get(&aliases.closed_class(base_of(memref))) {
            retained_in[number].push(position);
        }
    }
    let mut owned: Vec<Option<Value>> = vec![None; retained.len()];
    for (class, candidates) in classes.iter().zip(retained_in) {
        for cluster in clusters(b, aliases, class) {
            let alias = |position: usize| match cluster[..] {
                [only] => aliases.alias(b, only.base, base_of(retained[position])),
                _ if cluster.len() > MOST_PAIRED => Alias::Maybe,
                _ if cluster
                    .iter()
                    .all(|entry| aliases.alias(b, entry.base, base_of(retained[position])) == Alias::No) =>
                {
                    Alias::No
                }
                _ => Alias::Maybe,
            };
            let viewers = candidates.iter().map(|&position| (position, alias(position)));
            let viewers: SmallVec<[(usize, Alias); 2]> = viewers.filter(|viewer| viewer.1 != Alias::No).collect();
            let results = if !viewers.is_empty() && viewers.iter().all(|viewer| viewer.1 == Alias::Yes) {
                ValueList::from_elem(cluster[0].condition, viewers.len())
            } else {
                let (memrefs, conditions): (ValueList, ValueList) =
                    cluster.iter().map(|entry| (entry.memref, entry.condition)).unzip();
                let kept: ValueList = viewers.iter().map(|viewer| retained[viewer.0]).collect();
                DeallocOp::build(b, &memrefs, &conditions, &kept).results(b).to_list()
            };
            for ((position, _), result) in viewers.into_iter().zip(results) {
                owned[position] = Some(owned[position].map_or(result, |earlier| OrIOp::emit(b, earlier, result)));
            }
        }
    }
    let results: ValueList =
        owned.into_iter().map(|flag| flag.unwrap_or_else(|| ConstantOp::int(b, Type::I1, 0))).collect();
    b.replace_op(*op, &results);
}
