// Stands in for OpenClaw around the real plugin. A line in is a command; a line out is a message.
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import plugin from "../../../deploy/openclaw/plugin/index.js";

const [url, token] = process.argv.slice(2);
const show = (message) => console.log(JSON.stringify(message));
const timeout = AbortSignal.timeout;
const telegram = {
  async sendText({ to, text }) {
    if (to === "gone") throw new Error("Telegram send failed: chat not found");
    show({ to, text });
  },
};
const hooks = {};
let command, route;

plugin.register({
  pluginConfig: { url, token, commandsOnly: true },
  logger: { warn() {} },
  runtime: { channel: { outbound: { loadAdapter: async (name) => ({ telegram })[name] } } },
  on: (name, handler) => (hooks[name] = handler),
  registerCommand: (given) => (command = given),
  registerHttpRoute: (given) => (route = given),
});
const server = createServer((request, response) =>
  request.url === route.path ? route.handler(request, response) : response.writeHead(404).end(),
);
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
show({ port: server.address().port });

for await (const line of createInterface(process.stdin)) {
  const { impatient, content, ...context } = JSON.parse(line);
  AbortSignal.timeout = impatient ? () => timeout(200) : timeout;
  show(hooks.before_dispatch({ content }) ?? (await command.handler(context)));
}
process.exit();
