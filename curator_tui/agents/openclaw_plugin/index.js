// Hands OpenClaw's hooks to `curator hook openclaw EVENT`, which holds the logic.
// OpenClaw blocks a tool whose hook throws or times out, so every failure here means "no answer".
import { execFile, execFileSync } from "node:child_process";
import { realpathSync, statSync } from "node:fs";

const LIMITS = { encoding: "utf8", timeout: 10_000, killSignal: "SIGKILL", maxBuffer: 64 << 20 };
const RECENT_MESSAGES = 200;
const OPEN_CALLS = 500;

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

const real = (path) => attempt(() => realpathSync(path)) ?? path;
const stamp = (files) => files.map((file) => attempt(() => statSync(file).mtimeMs)).join();

function register(api) {
  const { command = ["curator"], workspaces = [] } = api.pluginConfig ?? {};
  const folders = new Map(); // agent → its folder, which tool hooks are not told
  const packets = new Map(); // workspace → its start packet, until one of its files changes
  const resultChars = new Map(); // tool call → the longest result that stays whole

  function workspaceOf(ctx) {
    const agent = ctx.agentId ?? ctx.sessionKey?.match(/^agent:([^:]+)/)?.[1];
    if (ctx.workspaceDir) folders.set(agent, real(ctx.workspaceDir));
    const folder = folders.get(agent);
    return folder ? workspaces.find((workspace) => real(workspace) === folder) : workspaces[0];
  }

  function request(workspace, name, event, ctx) {
    const { sessionKey, sessionId, trigger, jobId, channel, inputProvenance } = ctx;
    const scopes = [api.config, ...(api.config?.bindings ?? [])].map((part) => part?.session?.groupScope);
    const groupsInMain = scopes.includes("main");
    return {
      args: [...command.slice(1), "-w", workspace, "hook", "openclaw", name],
      input: JSON.stringify({
        event,
        ctx: { sessionKey, sessionId, trigger, jobId, channel, inputProvenance, groupsInMain },
      }),
    };
  }

  function ask(...question) {
    const { args, input } = request(...question);
    return new Promise((resolve) => {
      const child = execFile(command[0], args, LIMITS, (error, output) => {
        if (error) api.logger?.warn?.("curator did not answer; run `curator doctor`");
        resolve(attempt(() => JSON.parse(output)) ?? {});
      });
      child.stdin?.on("error", () => {}).end(input);
    });
  }

  function on(name, handler) {
    api.on(name, (event, ctx = {}) =>
      attempt(() => {
        const workspace = workspaceOf(ctx);
        const answer = workspace && handler(workspace, event, ctx);
        return answer instanceof Promise ? answer.catch(() => undefined) : answer;
      }),
    );
  }

  async function startPacket(workspace) {
    let kept = packets.get(workspace);
    if (!kept || kept.stamp !== stamp(kept.files)) {
      const { packet, files } = await ask(workspace, "session_start", {}, {});
      if (!files) return undefined;
      packets.set(workspace, (kept = { packet, files, stamp: stamp(files) }));
    }
    return kept.packet || undefined;
  }

  on("before_prompt_build", async (workspace, { prompt, currentUserMessage }, ctx) => {
    const [turn, packet] = await Promise.all([
      ask(workspace, "before_prompt_build", { prompt: currentUserMessage ?? prompt }, ctx),
      startPacket(workspace),
    ]);
    if (!turn.private) return undefined;
    return { prependSystemContext: packet, prependContext: turn.prependContext || undefined };
  });

  on("before_tool_call", async (workspace, { toolName, params, toolCallId }, ctx) => {
    const answer = await ask(workspace, "before_tool_call", { toolName, params }, ctx);
    if (answer.block) return { block: true, blockReason: answer.blockReason };
    resultChars.set(toolCallId ?? ctx.toolCallId, answer.resultChars || Infinity);
    if (resultChars.size > OPEN_CALLS) resultChars.delete(resultChars.keys().next().value);
    return undefined;
  });

  // OpenClaw discards a promise from this hook, so it blocks, but only for a long result.
  on("tool_result_persist", (workspace, { message, toolCallId }, ctx) => {
    const limit = resultChars.get(toolCallId ?? ctx.toolCallId) ?? 0;
    if (JSON.stringify(message.content).length <= limit) return undefined;
    const { args, input } = request(workspace, "tool_result_persist", { content: message.content }, ctx);
    const { content } = JSON.parse(execFileSync(command[0], args, { ...LIMITS, input, stdio: "pipe" }));
    return content ? { message: { ...message, content } } : undefined;
  });

  on("agent_end", async (workspace, { messages = [], error }, ctx) => {
    await ask(workspace, "agent_end", { messages: messages.slice(-RECENT_MESSAGES), error }, ctx);
  });
}

export default { id: "curator", name: "Curator", register };
