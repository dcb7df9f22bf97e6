// An MCP server whose one tool asks the user, and returns the answer.
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const requestedSchema = { type: "object", properties: { ok: { type: "boolean" } } };
let call;

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (method === "initialize") {
      const serverInfo = { name: "demo", version: "1" };
      send({ id, result: { ...params, capabilities: { tools: {} }, serverInfo } });
    } else if (method === "tools/list") {
      send({ id, result: { tools: [{ name: "ask", inputSchema: { type: "object" } }] } });
    } else if (method === "tools/call") {
      call = id;
      const question = { message: "Delete the staging database?", requestedSchema };
      send({ id: `question-${id}`, method: "elicitation/create", params: question });
    } else if (!method) {
      send({ id: call, result: { content: [{ type: "text", text: JSON.stringify(result) }] } });
    }
  });
