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

// The first session to get a message is the agent's own. Any other is a sub-agent's.
let ownSession;
const subagent = (session) => ((ownSession ??= session) === session ? undefined : session);
const isFinished = ({ type, state }) =>
  type === "step-finish" || (type === "tool" && ["completed", "error"].includes(state.status));

export const SkillEvals = async () => ({
  "chat.message": async ({ sessionID }, { message }) => {
    const agent_id = subagent(sessionID);
    await ask({ hook_event_name: "UserPromptSubmit", model: message.model, agent_id });
  },
  "tool.execute.before": async ({ tool, callID, sessionID }, { args }) => {
    const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
    const agent_id = subagent(sessionID);
    const reply = await ask({ hook_event_name: "PreToolUse", ...call, agent_id });
    if (reply.deny) throw new Error(reply.deny);
    Object.assign(args, reply.input);
  },
  event: async ({ event }) => {
    const { status, part } = event.properties ?? {};
    if (status?.type === "retry") await ask({ hook_event_name: "Retry", ...status });
    if (event.type === "message.part.updated" && isFinished(part) && subagent(part.sessionID))
      await ask({ hook_event_name: "SubagentPart", part });
  },
});
