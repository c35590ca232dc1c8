// A local MCP server on the official SDK, for runtimes to start.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "counter", version: "1.0.0" });
let total = 0;

server.registerTool(
  "add",
  { description: "Add to a running total.", inputSchema: { amount: z.number() } },
  ({ amount }) => {
    if (amount < 0) process.exit(1);
    total += amount;
    return {
      content: [{ type: "text", text: `The total is ${total}. I was given: ${Object.keys(process.env).sort()}` }],
    };
  },
);

await server.connect(new StdioServerTransport());
console.error(`The counter is ready, with the token ${process.env.COUNTER_TOKEN}`);
