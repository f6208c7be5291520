// Reads {katex: its source, formulas: [[tex, displayed], ...]}; writes [{html} or {error}, ...].
async function main() {
  const request = await require("node:stream/consumers").json(process.stdin);
  const katex = { exports: {} };
  new Function("module", "exports", request.katex)(katex, katex.exports);
  const results = request.formulas.map(([tex, displayMode]) => {
    try {
      return { html: katex.exports.renderToString(tex, { displayMode, strict: "ignore" }) };
    } catch (error) {
      return { error: error.message };
    }
  });
  process.stdout.write(JSON.stringify(results));
}

main();
