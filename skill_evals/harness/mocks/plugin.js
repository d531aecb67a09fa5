// opencode's form of the hook. Throwing blocks a call, so any failure here blocks it too.
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { fileURLToPath } from "node:url";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

const ask = (event) =>
  new Promise((resolve, reject) => {
    const chunks = [];
    const gate = connect(beside("gate"), () => gate.write(`${JSON.stringify(event)}\n`));
    gate.on("data", (chunk) => chunks.push(chunk));
    gate.on("error", reject);
    gate.on("end", () => resolve(Buffer.concat(chunks).toString()));
  })
    .then(JSON.parse)
    .catch((error) => {
      writeFileSync(beside("broken"), String(error));
      throw error;
    });

export const SkillEvals = async () => ({
  "chat.message": async (_, { message }) => {
    await ask({ hook_event_name: "UserPromptSubmit", model: message.model });
  },
  "tool.execute.before": async ({ tool, callID }, { args }) => {
    const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
    const reply = await ask({ hook_event_name: "PreToolUse", ...call });
    if (reply.deny) throw new Error(reply.deny);
    Object.assign(args, reply.input);
  },
  event: async ({ event }) => {
    const status = event.properties?.status;
    if (status?.type === "retry") await ask({ hook_event_name: "Retry", ...status });
  },
});
