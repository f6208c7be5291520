// Runs a Python script under Pyodide: node compile.mjs DIRECTORY SCRIPT ARGUMENTS...
// DIRECTORY holds Pyodide, and is the working directory. The script's main() gets the ARGUMENTS.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [directory, script, ...args] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${directory}/pyodide.mjs`));
const pyodide = await loadPyodide({
  lockFileContents: readFileSync(`${directory}/pyodide-lock.json`, "utf8"),
  env: { PYTHONNODEBUGRANGES: "1", PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1" },
});
pyodide.mountNodeFS("/work", directory);
pyodide.FS.chdir("/work");
try {
  pyodide.runPython(readFileSync(script, "utf8"));
  pyodide.globals.get("main")(...args);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
