// At a file: URL, a browser displays a linked notebook as text, and a page can load only scripts.
// So each notebook also has a script, NAME.ipynb.js, that calls this function.
function saveNotebook(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[download]");
  if (link && location.protocol === "file:") {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  } else if (link && navigator.serviceWorker?.controller) {
    event.preventDefault(); // a download would bypass the service worker and its offline copy
    const response = await fetch(link.href).catch(() => null);
    if (response?.ok) saveNotebook(link.pathname.split("/").at(-1), await response.blob());
    else location.assign(link.href); // the service worker's page, or the host's, gives the reason
  }
});
