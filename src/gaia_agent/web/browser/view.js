// One frame as text with numbered controls. A control keeps its number while the document lives.
({ next, options, restart }) => {
  const key = Symbol.for("gaia-agent");
  if (!window[key]) {
    window[key] = { numbers: new WeakMap(), controls: new Map() };
    if (restart) next = 1;
  }
  const { numbers, controls } = window[key];
  const shown = [];
  const skipped = new Set(["script", "style", "noscript", "template", "head", "iframe", "datalist"]);
  const roles = new Set(
    ("button link tab menuitem menuitemcheckbox menuitemradio option checkbox radio switch " +
      "combobox textbox searchbox slider treeitem").split(" "),
  );
  const fields = "a[href], button, input, select, textarea, [onclick], [role=button]";
  const tidy = (text) => String(text ?? "").replace(/\s+/g, " ").trim();
  const quoted = (text) => JSON.stringify(tidy(text));

  const number = (element) => {
    if (!numbers.has(element)) {
      numbers.set(element, next);
      controls.set(next++, element);
    }
    shown.push(numbers.get(element));
    return `[${numbers.get(element)}]`;
  };

  const hint = (element) =>
    ["aria-label", "placeholder", "title", "alt", "name"].map((n) => element.getAttribute(n)).find(tidy);

  const labelText = (label) => {
    const copy = label.cloneNode(true);
    copy.querySelectorAll("select, textarea").forEach((field) => field.remove());
    return tidy(copy.textContent);
  };

  const state = (element) => {
    const says = (name) => element.getAttribute(`aria-${name}`);
    return [
      (element.disabled || says("disabled") === "true") && "disabled",
      (element.checked || says("checked") === "true") && "checked",
      says("selected") === "true" && "selected",
      says("expanded") === "false" && "collapsed",
    ].filter(Boolean).map((word) => ` (${word})`).join("");
  };

  const field = (element) => {
    const type = element.localName === "input" ? element.type : element.localName;
    if (["submit", "button", "reset", "image"].includes(type)) {
      return `button ${quoted(element.value || hint(element) || type)}`;
    }
    const name = quoted([...(element.labels ?? [])].map(labelText).join(" ") || hint(element));
    if (type === "checkbox" || type === "radio") return `${type} ${name}`;
    if (type !== "select") {
      const value = type === "password" ? "*".repeat(element.value.length) : element.value;
      return `${type === "text" ? "input" : type} ${name} = ${JSON.stringify(value)}`;
    }
    const all = [...element.options].map((option) => tidy(option.label));
    const more = all.length > options ? ` and ${all.length - options} more` : "";
    const chosen = [...element.selectedOptions].map((option) => option.label).join("; ");
    const choice = element.multiple ? "one or more of" : "options";
    return `select ${name} = ${quoted(chosen)} (${choice}: ${all.slice(0, options).join("; ")}${more})`;
  };

  const kindOf = (element, style, pointing) => {
    const tag = element.localName;
    if (tag === "a" && element.hasAttribute("href")) return "link";
    if (tag === "button" || tag === "summary") return "button";
    if (roles.has(element.getAttribute("role"))) return element.getAttribute("role");
    if (element.isContentEditable && !element.parentElement?.isContentEditable) return "textbox";
    if (tag === "body" || tag === "html") return null;
    if (tag === "label" && element.control?.checkVisibility()) return null;
    // Scripts' listeners cannot be seen, but a pointing cursor nearly always marks them.
    const points = style.cursor === "pointer" && !pointing && !element.querySelector(fields);
    return element.onclick || points || (tag === "a" && !element.name) ? "clickable" : null;
  };

  const childrenOf = (element) => {
    if (element.shadowRoot) return [...element.shadowRoot.childNodes];
    if (element.localName === "slot" && element.assignedNodes().length) return element.assignedNodes();
    const closed = element.localName === "details" && !element.open;
    return [...element.childNodes].filter((node) => !closed || node.localName === "summary");
  };

  const read = (node, outer) => {
    if (node.nodeType === Node.TEXT_NODE) {
      if (outer.visibility !== "visible") return "";
      const kept = outer.whiteSpace.startsWith("pre");
      return kept ? node.data.replaceAll(" ", "\u00a0") : node.data.replace(/\s+/g, " ");
    }
    if (node.nodeType !== Node.ELEMENT_NODE || skipped.has(node.localName)) return "";
    const tag = node.localName;
    const style = getComputedStyle(node);
    if (style.display === "none") return "";
    if (tag === "br") return "\n";
    const visible = style.visibility === "visible";
    if (["input", "select", "textarea"].includes(tag)) {
      return visible ? ` ${number(node)} ${field(node)}${state(node)} ` : "";
    }
    const kind = visible && kindOf(node, style, outer.cursor === "pointer");
    const mark = kind && number(node);
    let text = childrenOf(node).map((child) => read(child, style)).join("");
    if (tag === "img" && visible && tidy(node.alt)) text = ` (image: ${tidy(node.alt)}) `;
    if (tag === "canvas" && visible) text = " (a drawing: take a screenshot to see it) ";
    if (tag === "sup" && /^\d+$/.test(text)) text = `^${text}`;
    if (kind) {
      const name = tidy(text) || hint(node) || node.getAttribute("href") || node.getAttribute("class");
      const whole = /\[\d+\] /.test(text) ? text : quoted(name);
      text = ` ${mark} ${kind} ${whole}${state(node)} `;
    }
    if (/^h[1-6]$/.test(tag)) return `\n\n${"#".repeat(tag[1])} ${tidy(text)}\n`;
    if (style.display === "table-cell") {
      const nested = node.querySelector("table");
      return nested ? `\n${text}\n` : ` ${tidy(text)} ${"|".repeat(node.colSpan || 1)}`;
    }
    if (style.display === "table-row") return `\n|${text}\n`;
    if (tag === "li") return `\n- ${text.trim()}\n`;
    if (style.display === "inline" || style.display === "contents") return text;
    return style.display.startsWith("inline") ? ` ${text} ` : `\n${text}\n`;
  };

  const root = document.body ?? document.documentElement;
  const lines = (root ? read(root, { visibility: "visible" }) : "").split("\n");
  const text = lines
    .map((line) => line.replace(/ +/g, " ").replace(/^ | $/g, "").replaceAll("\u00a0", " "))
    .filter((line) => line.trim() && line !== "-")
    .join("\n");
  return { text, shown, next };
}
