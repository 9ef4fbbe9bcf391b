// A model for all four agents: each request that offers tools gets the next step of a script.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const USAGE = { input_tokens: 50, output_tokens: 5, total_tokens: 55 };

/** For each API: how it offers tools, and the events that say `text` or call `name`. */
const APIS = [
  {
    path: "/messages",
    offersTools: ({ tools }) => tools?.length > 0,
    events: ({ text, name, args }, id, { model }) => [
      {
        type: "message_start",
        message: { id, type: "message", role: "assistant", model, content: [], usage: USAGE },
      },
      {
        type: "content_block_start",
        index: 0,
        content_block: name ? { type: "tool_use", id, name, input: {} } : { type: "text", text: "" },
      },
      {
        type: "content_block_delta",
        index: 0,
        delta: name
          ? { type: "input_json_delta", partial_json: JSON.stringify(args) }
          : { type: "text_delta", text },
      },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage: USAGE },
      { type: "message_stop" },
    ],
  },
  {
    path: "/responses",
    offersTools: (body) => [body, ...body.input].some(({ tools }) => tools?.length > 0),
    events({ text, name, args }, id) {
      // Codex gives its models one tool, which runs JavaScript that calls the others.
      const item = name
        ? {
            type: "custom_tool_call",
            call_id: id,
            name: "exec",
            input: `text(await tools.${name}(${JSON.stringify(args)}))`,
          }
        : { type: "message", id, role: "assistant", content: [{ type: "output_text", text }] };
      return [
        { type: "response.created", response: { id } },
        { type: "response.output_item.done", output_index: 0, item },
        { type: "response.completed", response: { id, usage: USAGE } },
      ];
    },
  },
  {
    path: "/chat/completions",
    offersTools: ({ tools }) => tools?.length > 0,
    events({ text, name, args }, id) {
      const call = { index: 0, id, type: "function", function: { name, arguments: JSON.stringify(args) } };
      const delta = name ? { role: "assistant", tool_calls: [call] } : { role: "assistant", content: text };
      return [{ choices: [{ index: 0, delta, finish_reason: name ? "tool_calls" : "stop" }] }];
    },
  },
  {
    path: "enerateContent",
    offersTools: ({ tools }) => tools?.some(({ functionDeclarations }) => functionDeclarations?.length > 0),
    events({ text, name, args }) {
      const parts = [name ? { functionCall: { name, args } } : { text }];
      return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
    },
  },
];

export class ScriptedModel {
  script = [];
  /** As JSON text. They hold the agents' own prompts, so no test may save them. */
  requests = [];
  /** The same for the reviewer, which runs beside a session. A step with a `status` is an HTTP error. */
  reviewerScript = [];
  reviews = [];

  static async start() {
    const model = new ScriptedModel();
    model.server = createServer((request, response) => model.#answer(request, response)).listen(
      0,
      "127.0.0.1",
    );
    await once(model.server, "listening");
    model.url = `http://127.0.0.1:${model.server.address().port}`;
    return model;
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }

  async #answer(request, response) {
    const { pathname } = new URL(request.url, this.url);
    const api = request.method === "POST" && APIS.find(({ path }) => pathname.endsWith(path));
    if (!api) return response.writeHead(404).end();

    const body = await json(request);
    // A request with no tools asks for a title or a summary.
    const sent = JSON.stringify(body);
    const isReview = sent.includes("You are WikiSkill's reviewer");
    const [script, seen] = isReview ? [this.reviewerScript, this.reviews] : [this.script, this.requests];
    const step = api.offersTools(body) ? script[seen.push(sent) - 1] : undefined;
    if (step?.status) {
      const error = {
        type: "authentication_error",
        code: step.status,
        message: "The scripted key has expired.",
      };
      return response
        .writeHead(step.status, { "content-type": "application/json" })
        .end(JSON.stringify({ error }));
    }
    const events = api.events(step ?? { text: "All done." }, `id_${randomUUID().slice(0, 8)}`, body);
    if (pathname.endsWith(":generateContent"))
      return response.setHeader("content-type", "application/json").end(JSON.stringify(events[0]));
    response.setHeader("content-type", "text/event-stream");
    for (const event of events)
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  }
}
