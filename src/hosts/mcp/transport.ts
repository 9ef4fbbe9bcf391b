import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";

/** The SDK fixes a server's instructions before it knows its client. Ours depend on the client, so they join the reply here. */
export class GreetingTransport extends StdioServerTransport {
  readonly #instructions: () => Promise<string>;

  constructor(instructions: () => Promise<string>) {
    super();
    this.#instructions = instructions;
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    if (!("result" in message && "serverInfo" in message.result)) return super.send(message);
    return super.send({
      ...message,
      result: { ...message.result, instructions: await this.#instructions() },
    });
  }
}
