// Updates parts of the page without disturbing what the user has opened, selected or focused.

const sources = new WeakMap(); // an element's HTML as the server sent it

// Makes the children of `parent` those of `html`, and keeps each one that has not changed.
export function patch(parent, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const old = new Map([...parent.children].map((child, index) => [keyOf(child, index), child]));
  const hadFocus = parent.contains(document.activeElement);
  const focusedKey = [...old].find(([, child]) => child.contains(document.activeElement))?.[0];
  const wanted = new Map();
  for (const [index, fresh] of [...template.content.children].entries()) {
    const key = keyOf(fresh, index);
    const existing = old.get(key);
    const isSame = existing && sources.get(existing) === fresh.outerHTML;
    wanted.set(key, isSame ? existing : adopt(fresh, existing));
  }
  for (const [key, child] of old) if (wanted.get(key) !== child) child.remove();
  for (const [index, child] of [...wanted.values()].entries()) {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index]);
  }
  if (hadFocus && !parent.contains(document.activeElement)) {
    const control = wanted.get(focusedKey)?.querySelector("a, button, summary");
    (control ?? parent).focus({ preventScroll: true });
  }
}

function keyOf(element, index) {
  return element.dataset.key ?? index;
}

function adopt(fresh, replaced) {
  sources.set(fresh, fresh.outerHTML);
  const details = fresh.querySelector("details");
  if (details && replaced?.querySelector("details")?.open) details.open = true;
  showTimes(fresh);
  return fresh;
}

// Times are in the visitor's own zone, and a wait counts down.
export function showTimes(root) {
  for (const time of root.querySelectorAll("[data-time]")) {
    time.textContent = formatTime(new Date(time.dataset.time * 1000));
  }
  for (const wait of root.querySelectorAll("[data-retry-at]")) {
    const end = new Date(wait.dataset.retryAt * 1000);
    const minutes = Math.ceil((end - Date.now()) / 60_000);
    const left = minutes < 120 ? `${minutes} min` : `${Math.round(minutes / 60)} h`;
    wait.textContent =
      minutes > 0
        ? `Try again in ${left} (${formatTime(end)}), or set another provider's key.`
        : "The wait is over, so you can go on now.";
  }
}

function formatTime(date) {
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
}

export async function copyAnswer(button) {
  const value = button.closest(".verdict").querySelector(".value");
  try {
    await navigator.clipboard.writeText(value.dataset.source ?? value.textContent);
  } catch {
    // Over plain HTTP there is no clipboard API.
    getSelection().selectAllChildren(value);
    if (!document.execCommand("copy")) return;
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}
