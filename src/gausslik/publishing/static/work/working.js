// Let the reader write a derivation a line at a time: one of the book's, or an exercise's.

(() => {
  // Return a place to work `problem` in, whose parts web/derivations.py and web/questions.py give.
  // `hints` are the book's own steps, if the reader may ask for them.
  function workingFor(problem, hints, ...extraTools) {
    const { label, version, links, start, aim } = problem;
    const list = make("ol", { className: "lines" });
    const box = typingBox("textarea", { name: "line", rows: 1, maxLength: 2000, ariaLabel: "Your next line", enterKeyHint: "go", placeholder: "Your next line" });
    const preview = make("div", { className: "preview" });
    const place = make("p", { className: "verdict", role: "status" });
    const hint = make("div", { className: "hint", ariaLive: "polite" });
    const entry = make("div", { className: "entry" }, preview, box, make("button", {}, "Check"), keyRow(box, problem.names));
    const tools = {
      hint: plainButton("Hint", nextHint),
      copy: plainButton("Copy the line above", () => insert(box, lines.at(-1)?.text ?? start.text)),
      undo: plainButton("Take back a line", () => change(lines.slice(0, -1), box.value || written().at(-1).replace(/^(=|\\iff) /, ""))),
      mark: plainButton("Mark my working", () => submit(written(), false)),
      again: plainButton("Start again", () => confirm("Rub out these lines?") && change([], "")),
    };
    const form = make("form", { className: "working", ariaLabel: "Your working" },
      make("p", { className: "aim" }, ...phrase(aim)), list, entry, place, hint,
      make("div", { className: "tools" }, ...Object.values(tools), ...extraTools),
    );

    let lines, isFinished;
    const written = () => lines.map(({ relation = "", text }) => `${relation} ${text}`);
    let asked = 0; // each of the book's steps gives two hints: its reason, and then its line

    function show(verdict) {
      showLines(list, [start, ...lines]);
      entry.hidden = tools.copy.hidden = isFinished;
      tools.undo.hidden = !lines.length;
      tools.mark.hidden = isFinished || !lines.length || problem.type !== "derivation";
      tools.again.hidden = lines.length < 2;
      form.classList.toggle("finished", isFinished);
      showVerdict(place, verdict ?? (checker.obstacle && { message: checker.obstacle }), links);
      showHint();
      requestAnimationFrame(() => grow(box));
    }

    // The next hint is for the step after the last of the book's lines that the reader has written.
    const hintsPassed = () => 2 * Math.max(0, ...lines.map((line) => line.book ?? 0));

    function showHint() {
      const count = Math.max(asked, hintsPassed());
      const number = Math.ceil(count / 2);
      const step = count > hintsPassed() && !isFinished && hints[number - 1];
      tools.hint.hidden = isFinished || count >= 2 * hints.length;
      tools.hint.textContent = count % 2 ? "Show the book’s line" : step ? "Next hint" : "Hint";
      hint.replaceChildren();
      if (!step) return;
      const name = hints.length > 1 ? `The book’s step ${number} of ${hints.length}: ` : "The book’s step: ";
      hint.append(make("p", {}, make("small", {}, name), ...(step.reason?.cloneNode(true).childNodes ?? ["it gives no reason."])));
      if (count % 2) return;
      const use = plainButton("Use it", () => (box.select(), insert(box, step.text)));
      hint.append(maths(step.latex), make("p", {}, make("code", {}, step.text), " ", use));
    }

    function nextHint() {
      asked = Math.max(asked, hintsPassed()) + 1;
      if (asked % 2 && !hints[(asked - 1) / 2].reason) asked++;
      showHint();
      hint.scrollIntoView({ block: "nearest" });
      if (tools.hint.hidden) hint.querySelector("button").focus();
    }

    function change(newLines, draft, verdict = null, finished = false) {
      if (newLines.length < lines.length) asked = 0;
      [lines, isFinished, box.value] = [newLines, finished, draft];
      const solved = finished || memory.recall(label).solved;
      memory.keep(label, { lines, draft, finished, solved, version, verdict });
      show(verdict);
      readLine();
      (finished ? tools.undo : box).focus({ preventScroll: true });
      place.scrollIntoView({ block: "nearest" });
    }

    async function submit(texts, isNew) {
      if (form.ariaBusy === "true") return;
      const [before, typed] = [lines, box.value];
      const reply = await consult(form, { name: isNew ? "step" : "mark", problem, lines: texts });
      if (lines !== before) return; // a line was taken back meanwhile
      // A line that is false or unreadable stays in the box, to be mended.
      const draft = reply.lines?.length > lines.length && box.value === typed ? "" : box.value;
      change(reply.lines ?? lines, draft, reply.verdict, reply.finished);
    }

    const task = () => ({ name: "preview", problem, text: box.value });
    const readLine = readAsTyped(box, task, (reading) => showPreview(preview, reading));
    // The box wraps a long line, which a phone could not show otherwise, but Enter checks it.
    box.addEventListener("beforeinput", (event) => {
      if (!["insertLineBreak", "insertParagraph"].includes(event.inputType)) return;
      event.preventDefault();
      form.requestSubmit();
    });
    box.addEventListener("focus", () => checker.warm(), { once: true });
    box.addEventListener("input", () => {
      grow(box);
      showVerdict(place, checker.obstacle && { message: checker.obstacle });
      memory.keep(label, { draft: box.value, verdict: null });
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (box.value.trim()) submit([...written(), box.value.replaceAll("\n", " ")], true);
    });

    onRecall(() => {
      const work = memory.recall(label);
      // If the problem has changed since, the lines stay, and are judged anew with the next.
      const isCurrent = work.version === version;
      lines = (work.lines ?? []).map((line) => (isCurrent ? line : { ...line, status: "", message: "" }));
      isFinished = isCurrent && Boolean(work.finished);
      box.value = work.draft ?? "";
      showPreview(preview, {});
      show(isCurrent ? work.verdict : null);
    });
    return form;
  }

  // A working is made when it is first opened, as it needs MathJax.
  function setUp(button) {
    const problem = JSON.parse(button.dataset.problem);
    const original = button.matches(".work-it") ? button.previousElementSibling : null;
    let form;

    function showOpen(isOpen) {
      if (isOpen && !form) {
        const rows = [...(original?.querySelectorAll(".step") ?? [])];
        const hints = (problem.hints ?? []).map((step) => ({ ...step, reason: rows[step.row].querySelector(".reason") }));
        const close = original ? [plainButton("Show the book’s steps", () => open(false), "close")] : [];
        button.after((form = workingFor(problem, hints, ...close)));
      }
      if (form) form.hidden = !isOpen;
      button.hidden = isOpen;
      if (!original) return;
      original.hidden = isOpen;
      const { solved, lines, draft } = memory.recall(problem.label);
      button.textContent = solved ? "You worked this" : lines?.length || draft ? "Go on with your working" : "Work it yourself";
      button.classList.toggle("is-solved", Boolean(solved));
    }

    function open(isOpen) {
      memory.keep(problem.label, { open: isOpen });
      showOpen(isOpen);
      fitSoon();
      (isOpen ? form.querySelector(".entry:not([hidden]) textarea, .tools :not([hidden])") : button).focus();
    }

    // A link to an equation must find it shown.
    const isTarget = () => Boolean(location.hash && original?.querySelector(`#${CSS.escape(location.hash.slice(1))}`));
    addEventListener("hashchange", () => {
      if (!(original?.hidden && isTarget())) return;
      showOpen(false);
      fitSoon();
      original.scrollIntoView();
    });
    button.addEventListener("click", () => open(true));
    onRecall(() => {
      const isFollowedLink = isTarget() && !history.state?.place;
      showOpen(Boolean(memory.recall(problem.label).open) && !isFollowedLink);
    });
  }

  document.querySelectorAll("button[data-problem]").forEach(setUp);
})();
