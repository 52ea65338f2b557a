// Runs once for each panel, with Gradio's `element`, `trigger` and `watch` in scope.

// A redraw resets every <details>, so restore what the user opened or closed.
const chosen = new Map();
let revealed, focused, opener;

element.addEventListener("click", (event) => {
  const details = event.target.closest("summary")?.parentElement;
  if (details?.dataset.details) chosen.set(details.dataset.details, !details.open);
  if (event.target.matches("[data-copy]")) copy(event.target);
  const target = event.target.closest("[data-task]");
  // The second click of a double click would land on whatever the first one drew.
  if (!target || event.detail > 1) return;
  // Selecting a row's text is no click on the row. A button always counts.
  if (target.tagName !== "BUTTON" && String(getSelection())) return;
  const { task, choice = null, runs = null, closes } = target.dataset;
  const text = target.form?.elements.text.value ?? null;
  if (closes) opener?.focus();
  trigger("select", { task, choice, runs, text });
});
element.addEventListener("submit", (event) => event.preventDefault());

async function copy(button) {
  const value = button.closest(".verdict").querySelector(".value");
  try {
    await navigator.clipboard.writeText(value.textContent);
  } catch {
    // Over plain HTTP there is no clipboard API.
    getSelection().selectAllChildren(value);
    if (!document.execCommand("copy")) return;
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function afterRedraw() {
  for (const details of element.querySelectorAll("[data-details]")) {
    details.open = chosen.get(details.dataset.details) ?? details.open;
  }
  const target = element.querySelector("[data-reveal]");
  const focus = target?.dataset.focus;
  if (focus && focus !== focused) {
    if (!element.contains(document.activeElement)) opener = document.activeElement; // for Close
    target.querySelector("form")?.reset(); // a redraw keeps what was typed for another task
    target.focus({ preventScroll: true });
  }
  focused = focus;
  if (target && target.dataset.reveal !== revealed) {
    // A confirmation comes into view with its buttons, once they are laid out.
    const box = target.closest(".question-box") ?? target;
    requestAnimationFrame(() => {
      const fromTop = focus || box.offsetHeight > innerHeight;
      box.scrollIntoView({ block: fromTop ? "start" : "nearest" });
    });
  }
  revealed = target?.dataset.reveal;
}

watch("value", afterRedraw);
afterRedraw();
