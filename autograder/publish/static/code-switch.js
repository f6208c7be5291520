// Code is hidden by default on a phone, unless the checkbox has data-needed. The reader's stored
// preference overrides that on every page.
{
  const checkbox = document.getElementById("show-code");
  if (matchMedia("(max-width: 44rem)").matches) checkbox.checked = "needed" in checkbox.dataset;
  try {
    const preference = localStorage.getItem("riskclust-code");
    if (preference !== null) checkbox.checked = preference !== "hidden";
    checkbox.onchange = () => localStorage.setItem("riskclust-code", checkbox.checked ? "" : "hidden");
  } catch {
    // localStorage is unavailable.
  }
}
