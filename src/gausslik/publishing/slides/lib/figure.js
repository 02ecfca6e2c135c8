// An interactive figure would keep the keys once it is touched, and a clicker would stop working.

addEventListener("pointerup", () => setTimeout(() => parent.focus()));

addEventListener("keydown", (event) => {
  const method = { PageDown: "next", PageUp: "prev" }[event.key];
  if (!method) return;
  event.preventDefault();
  parent.postMessage(JSON.stringify({ method }), "*");
  parent.focus();
});
