// Check working of the reader's own, with no goal. book/workbench.md says where it stands.

(() => {
  const KEY = "workbench";
  const FIELDS = {
    given: ["Assumptions", "a > 0, X_i iid, Y ~ N(mu, σ^2)"],
    random: ["Random names", "X Y"],
    independent: ["Independent names", "X Y"],
    arrays: ["Vectors and matrices", "y: n, X: n by p"],
  };
  const EXAMPLES = {
    "a slip": { working: "(a + b)^2 - (a - b)^2\n= a^2 + 2ab + b^2 - a^2 - 2ab + b^2\n= 2b^2" },
    "an equation": { working: "a x + b = c\na x = c - b\nx = (c - b)/a" },
    "a sum": { working: "sum((x[i] - xbar)^2, i)\n= sum(x[i]^2, i) - 2 xbar sum(x[i], i) + n xbar^2\n= sum(x[i]^2, i) - n xbar^2" },
    "a variance": { working: "Var(X - Y)\n= Var(X) + Var(Y) - 2Cov(X, Y)\n= Var(X) + Var(Y)", independent: "X Y" },
    matrices: { working: "(y - X b)'(y - X b)\n= y'y - 2b'X'y + b'X'X b", arrays: "y: n, b: p, X: n by p" },
  };

  const box = typingBox("textarea", { name: "working", maxLength: 10_000, ariaLabel: "Your working, one line at a time", placeholder: "(a + b)^2\n= a^2 + 2ab + b^2" });
  const list = make("ol", { className: "lines" });
  const place = make("p", { className: "verdict", role: "status" });
  const settings = make("details", {},
    make("summary", {}, make("span", { className: "opener" }, "Assumptions, random names and matrices")),
    ...Object.entries(FIELDS).map(([name, [words, example]]) =>
      make("label", {}, `${words}, such as ${example}`, typingBox("input", { name }))),
  );
  const examples = make("div", { className: "tools examples" },
    ...Object.entries(EXAMPLES).map(([words, example]) => plainButton(`Try ${words}`, () => tryExample(example))),
  );
  const keys = keyRow(box, ["sum(, i)", "x[i]", "sqrt()", "log()", "exp()", "diff()", "E()", "Var()"]);
  const form = make("form", { ariaLabel: "The workbench" }, examples, box, keys, settings, make("button", {}, "Check"), list, place);
  const fields = () => Object.fromEntries(new FormData(form));

  function fill(values) {
    for (const name of ["working", ...Object.keys(FIELDS)]) form.elements[name].value = values[name] ?? "";
    settings.open = Object.keys(FIELDS).some((name) => values[name]);
  }

  // An example may replace another, but never the reader's own lines.
  function adapt() {
    box.rows = Math.max(4, box.value.split("\n").length + 1);
    grow(box);
    examples.hidden = box.value.trim() && !Object.values(EXAMPLES).some(({ working }) => working === box.value);
  }

  function tryExample(example) {
    fill(example);
    adapt();
    form.requestSubmit();
  }

  // Under a verdict, offer the assumptions with which the steps would follow.
  function show(verdict) {
    showVerdict(place, verdict);
    if (!verdict?.offers?.length) return;
    const assume = () => {
      const { given } = form.elements;
      given.value = [given.value.trim(), ...verdict.offers].filter(Boolean).join("; ");
      settings.open = true;
      form.requestSubmit();
    };
    place.append(make("span", { className: "tools" }, plainButton(`Assume ${verdict.offers.join("; ")}`, assume)));
  }

  const task = () => ({ name: "sketch", fields: fields() });
  readAsTyped(box, task, ({ lines = [] }) => showLines(list, lines));
  box.addEventListener("focus", () => checker.warm(), { once: true });
  box.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());
  form.addEventListener("input", ({ target }) => {
    adapt();
    showVerdict(place, checker.obstacle && { message: checker.obstacle });
    if (target !== box) showLines(list, []); // their verdicts rested on other assumptions
    memory.keep(KEY, { fields: fields(), lines: [], verdict: null });
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const given = fields();
    if (!given.working.trim()) return showVerdict(place, { message: "Write a line, and the next one under it." });
    const { lines, verdict } = await consult(form, { name: "examine", fields: given });
    if (JSON.stringify(given) !== JSON.stringify(fields())) return; // the reader typed on
    showLines(list, lines ?? []);
    show(verdict);
    memory.keep(KEY, { fields: given, lines, verdict });
  });

  document.querySelector(".workbench").replaceChildren(form);
  onRecall(() => {
    const work = memory.recall(KEY);
    fill(work.fields ?? {});
    adapt();
    showLines(list, work.lines ?? []);
    show(checker.obstacle ? { message: checker.obstacle } : work.verdict);
  });
})();
