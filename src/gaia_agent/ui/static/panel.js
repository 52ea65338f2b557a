// Runs once for each panel, with Gradio's `element`, `trigger` and `watch` in scope.

// A redraw resets every fold, so the reader's own choices are put back after it.
const chosen = new Map();
let revealed;

element.addEventListener("click", (event) => {
  const fold = event.target.closest("summary")?.parentElement;
  if (fold?.dataset.fold) chosen.set(fold.dataset.fold, !fold.open);
  const task = event.target.closest("[data-task]")?.dataset.task;
  if (task !== undefined && !String(getSelection())) trigger("select", { task });
});

watch("value", () => {
  for (const fold of element.querySelectorAll("[data-fold]")) {
    fold.open = chosen.get(fold.dataset.fold) ?? fold.open;
  }
  const news = element.querySelector("[data-reveal]");
  if (news && news.dataset.reveal !== revealed) {
    const tall = news.offsetHeight > innerHeight;
    news.scrollIntoView({ behavior: "smooth", block: tall ? "start" : "nearest" });
  }
  revealed = news?.dataset.reveal;
});
