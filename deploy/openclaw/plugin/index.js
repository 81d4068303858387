// Carries text between a chat and TraceFlow. No model reads or writes any of it.
import { createHash, timingSafeEqual } from "node:crypto";
import { json } from "node:stream/consumers";

const TIMEOUT_MS = 20_000;
const OUR_COMMAND = /^\/traceflow(@\w+)?(\s|$)/i;
const ONLY_COMMANDS = "Nothing was filed: I take only commands. Send `/traceflow` to see them.";

const hash = (text) => createHash("sha256").update(text).digest();

async function ask({ url, token }, { channel, accountId, senderId, args }) {
  const response = await fetch(new URL("/api/v1/chat", url), {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify({ channel, account: accountId, sender: senderId, text: args }),
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (response.status === 401) return "TraceFlow refused this gateway's credential. Tell an admin.";
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const { text } = await response.json();
  if (typeof text !== "string") throw new Error("a reply with no text");
  return text;
}

async function announce(api, request) {
  const expected = `Bearer ${hash(api.pluginConfig.token).toString("hex")}`;
  if (!timingSafeEqual(hash(request.headers.authorization ?? ""), hash(expected))) {
    return [401, { error: "TRACEFLOW_CHAT_TOKEN is not this gateway's credential." }];
  }
  const { channel, to, text } = await json(request);
  const adapter = await api.runtime.channel.outbound.loadAdapter(channel);
  if (!adapter?.sendText) return [400, { error: `No channel is named ${channel}.` }];
  await adapter.sendText({ cfg: api.config, to, text });
  return [200, { delivered: true }];
}

export default {
  id: "traceflow",
  register(api) {
    api.registerCommand({
      name: "traceflow",
      description: "File a fault, read its report, decide it",
      acceptsArgs: true,
      async handler(context) {
        try {
          return { text: await ask(api.pluginConfig, context) };
        } catch (error) {
          api.logger.warn(`TraceFlow did not answer: ${error.cause ?? error}`);
          return { text: "TraceFlow did not answer. Check `/traceflow status` before you repeat that." };
        }
      },
    });
    if (api.pluginConfig.commandsOnly) {
      // Or OpenClaw would hand the message to its default model, with any key that it can find.
      api.on("before_dispatch", ({ content }) =>
        OUR_COMMAND.test(content) ? undefined : { handled: true, text: ONLY_COMMANDS },
      );
    }
    api.registerHttpRoute({
      path: "/traceflow/notice",
      auth: "plugin",
      async handler(request, response) {
        const failed = (error) => [502, { error: error.message }];
        const [status, body] = await announce(api, request).catch(failed);
        response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
        return true;
      },
    });
  },
};
