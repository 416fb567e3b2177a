// Stands in for OpenClaw: loads a plugin, fires the hooks listed on stdin and prints their answers.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { plugin, pluginConfig, config, calls } = JSON.parse(readFileSync(0, "utf8"));
const handlers = { write: ({ path, text }) => writeFileSync(path, text) };
const { default: loaded } = await import(pathToFileURL(plugin));
loaded.register({ pluginConfig, config, on: (name, handler) => (handlers[name] = handler) });

const answers = [];
for (const [name, event, ctx] of calls) {
  const answer = handlers[name](event, ctx);
  if (name === "tool_result_persist" && answer instanceof Promise) throw new Error("must be synchronous");
  answers.push((await answer) ?? null);
}
console.log(JSON.stringify(answers));
