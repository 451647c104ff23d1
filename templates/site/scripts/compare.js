// Any two commits side by side.

const RANKS = { failed: 0, worse: 1, better: 2, unlike: 3, "": 4, absent: 5 };

// For each case: its status, era and figures at the commit, or null.
async function standingsAt(commit) {
  const { cases, figures, environments } = await load(`commit-${commit.number}`);
  let used = 0;
  const standing = (found, n) => found && { status: found[0], era: found[1], figures: figures.slice(used, (used += site.cases[n].metrics.length)) };
  return { environments, cases: cases.map(standing) };
}

// A row for each metric of a case that has figures at both commits, and one for any other case.
function comparedRows(row, base, head) {
  const standing = (at) => (!at ? h("span", { class: "muted" }, say("unmeasured")) : at.status === "ok" ? term("status", "ok") : failure(at.status));
  const whole = (kind, remark) => [{ row, kind, size: 0, cells: ["", standing(base), standing(head), remark] }];
  const [failedBefore, failsNow] = [base, head].map((at) => at && at.status !== "ok");
  if (!base && !head) return [];
  if (failsNow) return failedBefore ? whole("", "") : whole("failed", base && judged("", "worse"));
  if (!base || !head) return whole("absent", "");
  if (failedBefore) return whole("better", judged("", "better"));
  if (base.era !== head.era) return whole("unlike", say("unlike"));
  return row.metrics.flatMap((metric, n) => {
    const [before, after] = [base.figures[n], head.figures[n]];
    const kind = metric.marks ? judge(metric, before, after) : "";
    const cells = [term("metric", metric.name), amount(before, metric.unit), amount(after, metric.unit), judged(percent(before, after), kind)];
    return (before ?? after) == null || (metric.secondary && !kind) ? [] : [{ row, kind, size: sizeOf({ before, after: after ?? before }), cells }];
  });
}

function commitChooser(key, chosen) {
  const label = ({ sha, subject, stop }) => between([stop.night, short(sha), stop.branch, clipped(subject, 60)], " · ").join("");
  return chooser(key, say(key), site.commits.toReversed().map((commit) => [commit.sha, label(commit)]), chosen.sha, (sha) => amend({ [key]: sha }));
}

function environmentChanges(base, head) {
  return Object.entries(head).flatMap(([testbed, now]) => {
    const then = base[testbed] ?? {};
    const names = Object.keys(then).length && Object.keys(now).length ? Object.keys({ ...then, ...now }) : [];
    const where = (text) => (site.hasTestbeds ? `${text} (${testbed})` : text);
    return names.filter((name) => then[name] !== now[name]).map((name) => [name, then[name] ?? "–", where(now[name] ?? "–")]);
  });
}

async function compareView(query) {
  const latest = new URLSearchParams(stepAddress(site.tracked.length - 1).split("?")[1]);
  const asked = ["base", "head"].map((key) => query.get(key) ?? latest.get(key));
  const [base, head] = asked.map(findCommit);
  if (!base || !head) return notFound(say("no_commit", { sha: asked[base ? 1 : 0] }));
  // Tomorrow's latest commits are others, so the address names these.
  history.replaceState(null, "", amended({ base: base.sha, head: head.sha }));
  const [then, now] = await Promise.all([base, head].map(standingsAt));
  const rows = site.cases.flatMap((row, n) => comparedRows(row, then.cases[n], now.cases[n]));
  rows.sort((one, other) => RANKS[one.kind] - RANKS[other.kind] || other.size - one.size);
  const count = (kind) => rows.filter((each) => each.kind === kind).length;
  const counts = ["failed", "worse", "better", "", "unlike"].map((kind) => count(kind) && say(`count_${kind || "same"}`, { n: count(kind) }));
  const columns = [say("case"), say("metric"), ...[short(base.sha), short(head.sha), say("change")].map((title) => ({ title, number: true }))];
  const listed = (all) => inSteps(all, 200, (some) => table(columns, some.map(({ row, cells }) => [caseLink(row), ...cells])));
  const [paired, unpaired] = [false, true].map((isAbsent) => rows.filter((each) => (each.kind === "absent") === isAbsent));
  const differences = environmentChanges(then.environments, now.environments);
  return [
    h("h1", null, commitLink(base.sha), " → ", commitLink(head.sha)),
    h("div", { class: "filters commits" },
      commitChooser("base", base),
      h("button", { id: "swap", onclick: () => amend({ base: head.sha, head: base.sha }) }, `⇄ ${say("swap")}`),
      commitChooser("head", head)),
    h("p", { role: "status" }, h("b", null, between(counts, " · "))),
    differences.length > 0 && differencesTable(differences, short(base.sha), short(head.sha)),
    paired.length ? listed(paired) : h("p", { class: "empty" }, say("no_figures")),
    unpaired.length > 0 && fold(say("count_absent", { n: unpaired.length }), () => listed(unpaired)),
    h("p", { class: "muted" }, say("compare_method")),
  ];
}
