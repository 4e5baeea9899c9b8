//! Turns a recording of coverage into a report by file and line, and into an lcov tracefile.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::db::PredId;
use crate::load::Sources;
use crate::machine::{ClauseCounts, Machine};
use crate::message::{indicator, short_path};
use crate::term::{Atom, Term, atoms};

/// A clause's line, its offset in the text, and its predicate.
type ClausePlace = (u32, u32, String);

#[derive(Default)]
struct FileCoverage {
    /// The path as a report shows it.
    shown: String,
    clauses: BTreeMap<ClausePlace, ClauseCounts>,
}

/// How far the clauses of some files have run.
#[derive(Default)]
pub struct CoverageReport(BTreeMap<String, FileCoverage>);

impl FileCoverage {
    fn add(&mut self, place: ClausePlace, counts: ClauseCounts) {
        let sum = self.clauses.entry(place).or_default();
        sum.entries += counts.entries;
        sum.has_exited |= counts.has_exited;
    }
}

impl CoverageReport {
    /// Ends the latest recording, and reports on the program's static predicates in the modules
    /// that are wanted. Unit tests are not part of the program.
    pub(crate) fn take(m: &mut Machine, is_wanted: impl Fn(Atom) -> bool) -> CoverageReport {
        let (recording, mut report) = (m.stop_coverage(), CoverageReport::default());
        let Some(sources) = m.program.states.peek::<Sources>() else { return report };
        let files = sources.iter().filter(|(_, source)| !source.is_library);
        let mut predicates: Vec<PredId> =
            files.flat_map(|(_, it)| &it.predicates).copied().collect();
        predicates.sort();
        predicates.dedup();
        for id in predicates.into_iter().filter(|&id| m.program.is_users(&m.heap, id)) {
            let predicate = &m.program.db[id];
            let module = m.heap.text(predicate.module);
            if predicate.flags.dynamic
                || module.starts_with("plunit_")
                || !is_wanted(predicate.module)
            {
                continue;
            }
            let mut name = indicator(&m.heap, predicate.functor);
            if predicate.module != atoms::USER {
                name = format!("{module}:{name}");
            }
            for clause in predicate.clauses() {
                let Some(origin) = clause.origin.filter(|it| !sources.get(it.source).is_library)
                else {
                    continue;
                };
                let path = m.heap.text(sources.get(origin.source).name);
                let file = report.0.entry(path.to_owned()).or_insert_with(|| FileCoverage {
                    shown: short_path(m, path),
                    ..FileCoverage::default()
                });
                file.clauses
                    .insert((origin.line, origin.offset, name.clone()), recording.of(&clause));
            }
        }
        report
    }

    /// Adds what another run has covered.
    pub fn merge(&mut self, other: CoverageReport) {
        for (path, FileCoverage { shown, clauses }) in other.0 {
            let file = self.0.entry(path).or_insert(FileCoverage { shown, ..Default::default() });
            clauses.into_iter().for_each(|(place, counts)| file.add(place, counts));
        }
    }

    /// Keeps the files for which `place` gives a new path, and a name to show.
    pub fn relocate(&mut self, place: impl Fn(&str) -> Option<[String; 2]>) {
        for (old, FileCoverage { clauses, .. }) in std::mem::take(&mut self.0) {
            if let Some([path, shown]) = place(&old) {
                self.merge(CoverageReport([(path, FileCoverage { shown, clauses })].into()));
            }
        }
    }

    /// For each file, a line with its totals and a line for each clause that has not exited.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for FileCoverage { shown, clauses } in self.0.values() {
            let entered = clauses.values().filter(|counts| counts.entries > 0).count();
            let exited = clauses.values().filter(|counts| counts.has_exited).count();
            let (all, plural) = (clauses.len(), if clauses.len() == 1 { "" } else { "s" });
            let percent = 100 * exited / all.max(1);
            let _ = writeln!(
                text,
                "{shown}: {all} clause{plural}, {entered} entered, {exited} exited ({percent}%)"
            );
            for ((line, _, name), counts) in clauses.iter().filter(|(_, it)| !it.has_exited) {
                let verdict = match counts.entries {
                    0 => "never entered".to_owned(),
                    1 => "entered once, never exited".to_owned(),
                    count => format!("entered {count} times, never exited"),
                };
                let _ = writeln!(text, "  {shown}:{line}: {name} {verdict}");
            }
        }
        if text.is_empty() { "No file with a static clause is loaded.\n".into() } else { text }
    }

    /// A tracefile. A predicate is a function, a clause's first line counts how often it was
    /// entered, and each clause has one branch, which is taken if it has exited.
    pub fn lcov(&self) -> String {
        let mut lines = Vec::new();
        for (path, FileCoverage { clauses, .. }) in &self.0 {
            let (mut functions, mut hits) = (BTreeMap::new(), BTreeMap::new());
            let mut branches = Vec::new();
            for (block, ((line, _, name), counts)) in clauses.iter().enumerate() {
                functions.entry(name).or_insert((line, 0)).1 += counts.entries;
                // A line is covered only as far as the least of its clauses.
                let least = hits.entry(line).or_insert(counts.entries);
                *least = counts.entries.min(*least);
                let taken = match (counts.has_exited, counts.entries) {
                    (true, _) => "1",
                    (false, 0) => "-",
                    (false, _) => "0",
                };
                branches.push(format!("BRDA:{line},{block},0,{taken}"));
            }
            let totals =
                |kind, all: usize, hit: usize| [format!("{kind}F:{all}"), format!("{kind}H:{hit}")];
            lines.push(format!("SF:{path}"));
            lines.extend(functions.iter().map(|(name, (line, _))| format!("FN:{line},{name}")));
            lines.extend(functions.iter().map(|(name, (_, count))| format!("FNDA:{count},{name}")));
            lines.extend(totals(
                "FN",
                functions.len(),
                functions.values().filter(|it| it.1 > 0).count(),
            ));
            lines.extend(branches);
            lines.extend(totals(
                "BR",
                clauses.len(),
                clauses.values().filter(|it| it.has_exited).count(),
            ));
            lines.extend(hits.iter().map(|(line, count)| format!("DA:{line},{count}")));
            lines.extend(totals(
                "L",
                hits.len(),
                hits.values().filter(|&&count| count > 0).count(),
            ));
            lines.push("end_of_record".into());
        }
        lines.into_iter().map(|line| line + "\n").collect()
    }
}

builtins! {
    /// '$start_coverage' is det.
    fn start_coverage(m: &mut Machine) -> Result<bool> {
        m.start_coverage();
        Ok(true)
    }

    /// '$stop_coverage'(+Modules, -Report, -Lcov) is det.
    /// Ends the latest recording. The texts cover Modules, or all modules if that is [].
    fn stop_coverage(m: &mut Machine, modules: Vec<Term>, report: Term, lcov: Term) -> Result<bool> {
        let found = CoverageReport::take(m, |module| modules.is_empty() || modules.contains(&module.into()));
        let texts = [found.text(), found.lcov()].map(|text| m.heap.string(&text));
        Ok(m.unify(report, texts[0])? && m.unify(lcov, texts[1])?)
    }
}
