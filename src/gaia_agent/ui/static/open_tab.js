// Runs once, when the page loads: goes back to the tab that was open before a reload.
() => {
  const saved = sessionStorage.getItem("gaia-tab");
  document.addEventListener("click", (event) => {
    const id = event.target.closest("[role=tab]")?.dataset.tabId;
    if (id) sessionStorage.setItem("gaia-tab", id);
  });
  for (const tab of document.querySelectorAll("[role=tab]")) {
    if (tab.dataset.tabId === saved && tab.ariaSelected !== "true") tab.click();
  }
}
