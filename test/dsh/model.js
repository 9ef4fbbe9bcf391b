// A scripted stand-in for the DeepSeek chat API, on loopback.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).map(({ text }) => text).join("");

/** One request, as a script reads it. */
function requestOf(body) {
  const { messages, tools = [] } = body;
  const sinceLastAnswer = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return {
    model: body.model,
    tools: tools.map((tool) => tool.function),
    system: textOf(messages[0]),
    /** All that the model has been told after the system prompt, and what of it is new. */
    all: messages
      .slice(1)
      .filter(({ role }) => role !== "assistant")
      .map(textOf)
      .join("\n"),
    news: sinceLastAnswer
      .filter(({ role }) => role !== "system")
      .map(textOf)
      .join("\n"),
    result: messages
      .filter(({ role }) => role === "tool")
      .map(textOf)
      .at(-1),
    step: messages.filter(({ role }) => role === "assistant").length,
  };
}

export class Model {
  requests = [];
  /** A reply, or a function from the request to one, for each step: `{ tool, args }`, `{ text }` or `{ status }`. */
  script = [];
  /** The same, for a sub-agent whose task starts with "Subtask". */
  subagentScript = [];
  /** The reviewer's requests, and its scripts. */
  reviews = [];
  reviewerScript = [];
  selfTestScript = [{ tool: "wikiskill_search", args: { query: "self-test" } }];

  static async start() {
    const model = new Model();
    model.server = createServer((request, response) => model.#serve(request, response));
    await new Promise((resolve) => model.server.listen(0, "127.0.0.1", resolve));
    model.url = `http://127.0.0.1:${model.server.address().port}`;
    return model;
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }

  async #serve(incoming, response) {
    if (!incoming.url.endsWith("/chat/completions")) return response.writeHead(404).end();
    const body = await json(incoming);
    // DSH also asks for a session's title, and offers no tools when it does.
    const reply = body.tools ? await this.#reply(requestOf(body)) : { text: "A title" };
    if (reply.status) return response.writeHead(reply.status).end('{"error":{"message":"scripted failure"}}');

    const call = {
      index: 0,
      id: `call_${this.requests.length}`,
      type: "function",
      function: { name: reply.tool, arguments: JSON.stringify(reply.args ?? {}) },
    };
    const chunks = [
      {
        choices: [
          {
            index: 0,
            delta: { role: "assistant", ...(reply.tool ? { tool_calls: [call] } : { content: reply.text }) },
          },
        ],
      },
      {
        choices: [{ index: 0, delta: {}, finish_reason: reply.tool ? "tool_calls" : "stop" }],
        usage: { prompt_tokens: reply.tokens ?? 1, completion_tokens: 1, total_tokens: 2 },
      },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(
      [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`).join(""),
    );
  }

  async #reply(request) {
    const isReviewer = request.system.startsWith("You are WikiSkill's reviewer");
    this[isReviewer ? "reviews" : "requests"].push(request);
    const isSelfTest = request.all.startsWith("This is a self-test");
    const script = isSelfTest
      ? this.selfTestScript
      : isReviewer
        ? this.reviewerScript
        : request.all.startsWith("Subtask")
          ? this.subagentScript
          : this.script;
    const step = script[request.step];
    const reply = await (typeof step === "function" ? step(request) : step);
    // A step that only waits for something ends the turn.
    return reply?.constructor === Object ? reply : { text: "done" };
  }
}
