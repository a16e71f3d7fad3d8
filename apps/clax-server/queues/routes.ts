import { type Context, Hono } from "hono";
import * as v from "valibot";
import { type Env, getCallerSession, requireUser } from "../http/caller.ts";
import { parseJsonBody } from "../http/input.ts";
import { createLineSchema, createTextSchema, omitNullish, parseInput } from "../schemas.ts";
import type { Services } from "../services.ts";
import type { QueueFields } from "./queues.ts";

type Dependencies = Pick<Services, "clips" | "queues">;

const nameSchema = createLineSchema(120);
const originsSchema = v.optional(
  v.pipe(
    v.array(v.pipe(v.string(), v.regex(/^https?:\/\/[\w*.:[\]-]{1,260}$/, "Expected an origin"))),
    v.maxLength(32),
  ),
);
const fieldsSchema = v.strictObject({
  name: v.optional(v.string()),
  origins: v.optional(v.array(v.string())),
  reporters_see: v.optional(v.picklist(["own", "all"])),
  public_notice: v.nullish(createTextSchema(1000)),
});

function readFields(c: Context<Env>, currentName?: string): QueueFields & { name: string } {
  const fields = omitNullish(parseJsonBody(c, fieldsSchema));
  parseInput(originsSchema, fields.origins, "invalid_origin", "origins");
  return { ...fields, name: parseInput(nameSchema, fields.name ?? currentName, "invalid_name", "name") };
}

export function createQueueRoutes(services: Dependencies): Hono<Env> {
  const { queues, clips } = services;
  return new Hono<Env>()
    .get("/queues", (c) => c.json({ queues: queues.list() }))
    .post("/queues", requireUser, (c) => c.json({ queue: queues.create(readFields(c)) }, 201))
    .patch("/queues/:qid", requireUser, (c) => {
      const queue = queues.get(c.req.param("qid"));
      return c.json({ queue: queues.save({ ...queue, ...readFields(c, queue.name) }) });
    })
    .delete("/queues/:qid", requireUser, (c) => {
      const queue = queues.get(c.req.param("qid"));
      queues.delete(queue);
      clips.remove(queue.id);
      return c.body(null, 204);
    })
    .post("/queues/:qid/watch", (c) => {
      queues.watch(queues.get(c.req.param("qid")), getCallerSession(c.var.caller));
      return c.body(null, 204);
    })
    .delete("/queues/:qid/watch", (c) => {
      queues.unwatch(c.req.param("qid"), getCallerSession(c.var.caller));
      return c.body(null, 204);
    });
}
