// Show in the contents what is solved, and let the reader save, load and clear their work.

(() => {
  const ROOT = new URL(document.documentElement.dataset.root, location).href;
  const LARGEST_FILE = 5e6; // about what a browser will store
  const panel = document.querySelector(".your-work");
  const status = panel.querySelector("[role=status]");
  const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

  function badge({ work, exercises = [] }) {
    const solved = exercises.filter((label) => work[label]?.solved).length;
    const worked = Object.keys(work).filter((key) => key.startsWith("derivation-") && work[key].solved).length;
    const title = [
      solved && `${solved} of ${count(exercises.length, "exercise")} solved`,
      worked && `${count(worked, "derivation")} worked`,
    ].filter(Boolean).join(", ");
    return title && make("span", { className: "progress", role: "img", title, ariaLabel: title },
      solved ? make("span", { className: "solved icon" }, `${solved}/${exercises.length}`) : "",
      worked ? make("span", { className: "worked icon" }, `${worked}`) : "",
    );
  }

  const ownWork = () => JSON.stringify(memory.read().pages[memory.PAGE]?.work ?? {});
  let shown;

  function show() {
    const { pages } = memory.read();
    shown = ownWork();
    for (const link of document.querySelectorAll("#contents li.toctree-l1 > a")) {
      const name = link.matches(".current") ? memory.PAGE : link.href.slice(ROOT.length).replace(/\.html$/, "");
      link.querySelector(".progress")?.remove();
      if (pages[name]) link.append(badge(pages[name]));
    }
    document.body.classList.toggle("forgetful", !memory.isLasting());
  }

  function save() {
    const file = new Blob([JSON.stringify(memory.read(), null, 1)], { type: "application/json" });
    make("a", { href: URL.createObjectURL(file), download: "why-least-squares-work.json" }).click();
  }

  async function load({ target }) {
    const [file] = target.files;
    try {
      if (file.size > LARGEST_FILE) throw new MemoryError("This file is too large to be saved work.");
      const { added, kept } = memory.merge(await file.text());
      status.textContent = `Loaded ${count(added, "piece")} of work.`;
      if (kept) status.append(` Kept ${kept} that you changed here since.`);
      document.dispatchEvent(new Event("recall"));
    } catch (error) {
      if (!(error instanceof MemoryError)) throw error;
      status.textContent = `${error.message} Nothing was changed.`;
    }
    target.value = "";
  }

  function clear() {
    if (!confirm("Forget all your answers, your working and your place, in every chapter?")) return;
    memory.clear();
    status.textContent = "Your work is cleared.";
    document.dispatchEvent(new Event("recall"));
  }

  const chooser = panel.querySelector("input");
  chooser.onchange = load;
  panel.querySelector(".load").onclick = () => chooser.click();
  panel.querySelector(".save").onclick = save;
  panel.querySelector(".clear").onclick = clear;

  // Another tab, or a page that this one led to, may have changed the work. "recall" tells every
  // form to show what is stored, so that none writes stale work over it.
  const recall = () => document.dispatchEvent(new Event("recall"));
  addEventListener("storage", () => (ownWork() === shown ? show() : recall()));
  addEventListener("pageshow", (event) => event.persisted && recall());
  document.addEventListener("remembered", show);
  document.addEventListener("recall", show);
  show();
})();
