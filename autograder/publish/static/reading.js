
// Closes the Contents menu on a link click, on a click or focus outside it, and on Escape.
const menu = document.querySelector(".menu");
document.addEventListener("click", ({ target }) => {
  if (menu && (target.closest(".menu a") || !target.closest(".menu"))) menu.open = false;
});
document.addEventListener("focusin", ({ target }) => {
  if (menu && !target.closest(".menu")) menu.open = false;
});
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !menu?.open) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});
menu?.addEventListener("toggle", () => {
  menu.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
});
