// Any two commits side by side.

const RANKS = { failed: 0, worse: 1, better: 2, failing: 3, unlike: 4, "": 5, absent: 6 };

// For each case: its status, era and figures at the commit, or null.
async function standingsAt(commit) {
  const { cases, figures, environments } = await load(`commit-${commit.number}`);
  let used = 0;
  const standing = (found, n) => found && { status: found[0], era: found[1], figures: figures.slice(used, (used += site.cases[n].metrics.length)) };
  return { environments, cases: cases.map(standing) };
}

// Half the step of each incident that began between two commits, by testbed, case and metric.
function stepsBetween(commits) {
  const [first, last] = commits.map((commit) => site.stops.indexOf(commit.stop)).sort((one, other) => one - other);
  const steps = new Map();
  for (const { testbed, changes, starts } of site.incidents.filter((each) => each.state !== "dismissed")) {
    changes.forEach((change, n) => {
      const at = stopAt(starts[n]);
      if (change.metric && first < at && at <= last) steps.set([testbed, change.case, change.metric].join("\n"), Math.abs(change.after - change.before) / 2);
    });
  }
  return steps;
}

function judge(metric, before, after, halfStep = Infinity) {
  const [share, least] = metric.band;
  if (Math.abs(after - before) <= Math.min(halfStep, Math.max(share * Math.abs(before), least))) return "";
  return after > before === (metric.better === "lower") ? "worse" : "better";
}

// A row for each metric that has figures at both commits, and one for the whole case if it failed or has none.
function comparedRows(row, base, head, steps) {
  const standing = (at) => (!at ? h("span", { class: "muted" }, say("unmeasured")) : at.status === "ok" ? term("status", "ok") : failure(at.status));
  const whole = (kind, remark) => [{ row, kind, size: 0, cells: ["", standing(base), standing(head), remark] }];
  if (!base || !head) return base || head ? whole("absent", "") : [];
  const [failedBefore, failsNow] = [base, head].map((at) => at.status !== "ok");
  const paired = row.metrics.map((metric, n) => [metric, base.figures[n], head.figures[n]]).filter((each) => base.era === head.era && !each.includes(null));
  const figures = paired.flatMap(([metric, before, after]) => {
    const kind = metric.marks ? judge(metric, before, after, steps.get([row.testbed, row.name, metric.name].join("\n"))) : "";
    const cells = [term("metric", metric.name), amount(before, metric.unit), amount(after, metric.unit), judged(percent(before, after), kind)];
    return metric.secondary && !kind && paired.some(([each]) => !each.secondary) ? [] : [{ row, kind, size: sizeOf({ before, after }), cells }];
  });
  if (failsNow) return [...(failedBefore ? whole("failing", "") : whole("failed", judged("", "worse"))), ...figures];
  if (failedBefore) return [...whole("better", judged("", "better")), ...figures];
  return figures.length ? figures : whole("unlike", say("unlike"));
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
  const asked = ["base", "head"].map((key, n) => query.get(key) ?? (site.latestPair ?? [site.commits[0].sha, site.commits.at(-1).sha])[n]);
  if (site.commits.length < 2) return [h("h1", null, say("compare")), h("p", { class: "empty" }, say("one_commit"))];
  const [base, head] = asked.map(findCommit);
  if (!base || !head) return notFound(say("no_commit", { sha: asked[base ? 1 : 0] }));
  // Tomorrow's latest commits are others, so the address names these.
  history.replaceState({}, "", amended({ base: base.sha, head: head.sha }));
  const [then, now] = await Promise.all([base, head].map(standingsAt));
  const steps = stepsBetween([base, head]);
  const rows = site.cases.flatMap((row, n) => comparedRows(row, then.cases[n], now.cases[n], steps));
  rows.sort((one, other) => RANKS[one.kind] - RANKS[other.kind] || other.size - one.size);
  const count = (kind) => rows.filter((each) => each.kind === kind).length;
  const counts = ["failed", "worse", "better", "failing", "", "unlike"].map((kind) => count(kind) && say(`count_${kind || "same"}`, { n: count(kind) }));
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
