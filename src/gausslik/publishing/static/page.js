// The frame of every page: the theme, the menu and the buttons that copy code.
// It runs before the page is drawn, so that a dark page never flashes white.

const systemDark = matchMedia("(prefers-color-scheme: dark)");
let chosenTheme = null;
try {
  chosenTheme = localStorage.getItem("gausslik-theme");
} catch {} // a browser may forbid storage; the choice then lasts for this page

function showTheme() {
  const theme = chosenTheme ?? (systemDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  document.querySelector("button.theme")?.setAttribute("aria-pressed", theme === "dark");
}

function switchTheme() {
  chosenTheme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  showTheme();
  try {
    localStorage.setItem("gausslik-theme", chosenTheme);
  } catch {}
}

function addCopyButton(code) {
  const button = Object.assign(document.createElement("button"), {
    className: "copy",
    textContent: "Copy",
  });
  button.addEventListener("click", () =>
    navigator.clipboard.writeText(code.textContent.trimEnd()).then(
      () => (button.textContent = "Copied"),
      () => (button.textContent = "Not allowed"),
    ),
  );
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  code.after(button);
}

showTheme();
systemDark.addEventListener("change", showTheme);

addEventListener("DOMContentLoaded", () => {
  showTheme();
  document.querySelector("button.theme").addEventListener("click", switchTheme);

  const contents = document.querySelector("#contents");
  const showPlace = () => (contents.scrollTop = (here?.offsetTop ?? 0) - innerHeight / 2);
  const here = contents.querySelector("a.current");
  here?.setAttribute("aria-current", "page");
  showPlace();
  contents.addEventListener("click", (event) => {
    if (event.target.closest("a")) contents.togglePopover(false);
  });

  if (navigator.clipboard) {
    document.querySelectorAll(".highlight pre:not(.output pre)").forEach(addCopyButton);
  }
});
