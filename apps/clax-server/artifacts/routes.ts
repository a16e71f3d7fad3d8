import { type Context, Hono } from "hono";
import * as v from "valibot";
import { type Env, requireToken } from "../http/caller.ts";
import { throwNotFound } from "../http/errors.ts";
import { getViewerOrigin } from "../http/hosts.ts";
import { parseFormBody, parseJsonBody, uploadSchema } from "../http/input.ts";
import { sendSandboxedFile } from "../http/output.ts";
import { throwNotAvailable } from "../http/unavailable-routes.ts";
import { isWithinLength } from "../limits.ts";
import { requestPolicy } from "../pages/policy-routes.ts";
import { countSchema, countTextSchema, omitNullish, parseInput } from "../schemas.ts";
import type { Services } from "../services.ts";
import type { ArtifactRecord } from "./artifacts.ts";
import { indexPath } from "./files.ts";
import { checkCapabilities, manifestPath } from "./manifest.ts";
import { getPageWarnings } from "./page-warnings.ts";
import { detailSchemas, maxNoteLength, type PublishResult, publicationSchema } from "./publication.ts";
import { findTag } from "./tags.ts";
import { resolveTitle } from "./title.ts";
import { type ArtifactViewDependencies, toArtifactView, toArtifactViews, toVersionView } from "./views.ts";

type Dependencies = ArtifactViewDependencies &
  Pick<Services, "artifacts" | "versions" | "assets" | "blobs" | "tags" | "artifactService" | "getPort">;

const patchSchema = v.strictObject({
  ...detailSchemas,
  pinned: v.nullish(v.boolean()),
  site_access: v.nullish(v.picklist(["private", "world"])),
  content_security_policy: v.nullish(v.picklist(["self", "unrestricted"])),
  question_id: v.nullish(v.string()),
});
const forkSchema = v.strictObject({ version: v.nullish(countSchema) });

export function createArtifactRoutes(services: Dependencies): Hono<Env> {
  const { artifacts, versions, assets, artifactService } = services;
  const getSiteUrl = (id: string): string => `http://${id}.localhost:${services.getPort()}`;

  function sendPublishResult(
    c: Context<Env>,
    { artifact, version, warnings = [] }: PublishResult,
    note?: string | null,
  ): Response {
    const { caller } = c.var;
    const views = { artifact: toArtifactView(services, artifact, caller), version: toVersionView(version, caller) };
    return c.json(
      {
        ...views,
        warnings: [...warnings, ...getPageWarnings(services, artifact, version)],
        url: `/a/${artifact.id}`,
        note_truncated: !isWithinLength(note ?? "", maxNoteLength),
      },
      201,
    );
  }

  function handlePublish(c: Context<Env>, current?: ArtifactRecord): Response {
    const publication = parseJsonBody(c, publicationSchema);
    return sendPublishResult(c, artifactService.publish(current, publication, c.var.caller.session), publication.note);
  }

  return new Hono<Env>()
    .get("/artifacts", (c) => {
      const tags = services.tags.list();
      const requestedTags = (c.req.queries("tag") ?? []).map((name) => findTag(tags, name));
      const matchingArtifacts = artifacts
        .list()
        .filter(({ tag_ids }) => requestedTags.every((tag) => tag && tag_ids.includes(tag.id)));
      return c.json({ artifacts: toArtifactViews(services, matchingArtifacts, c.var.caller) });
    })
    .post("/artifacts", requireToken, (c) => handlePublish(c))
    .post("/artifacts/:aid/versions", requireToken, (c) => handlePublish(c, artifacts.get(c.req.param("aid"))))
    .get("/artifacts/:aid", (c) => {
      const artifact = artifacts.get(c.req.param("aid"));
      return c.json({
        artifact: toArtifactView(services, artifact, c.var.caller),
        versions: versions.listByArtifact(artifact.id).map((version) => toVersionView(version, c.var.caller)),
        site: { url: getSiteUrl(artifact.id) },
      });
    })
    .patch("/artifacts/:aid", (c) => {
      const current = artifacts.get(c.req.param("aid"));
      const {
        site_access,
        content_security_policy,
        question_id: _,
        ...details
      } = omitNullish(parseJsonBody(c, patchSchema));
      if (site_access === "world")
        throwNotAvailable("Opening a site to the world", "a Clax that other machines can reach");
      if (details.title !== undefined)
        Object.assign(
          details,
          resolveTitle(details.title, versions.findFile(current.id, current.current_version, indexPath)),
        );
      if (details.capabilities)
        checkCapabilities(details.capabilities, versions.findFile(current.id, current.current_version, manifestPath));
      const policy = content_security_policy && requestPolicy(current, content_security_policy);
      const artifact = toArtifactView(services, artifacts.save({ ...current, ...details, ...policy }), c.var.caller);
      const approval = policy?.unrestricted_requested && {
        status: "approval_pending",
        inbox_url: `${getViewerOrigin(services.getPort())}/a/${artifact.id}`,
      };
      return c.json({ artifact, site_url: getSiteUrl(artifact.id), ...approval });
    })
    .delete("/artifacts/:aid", (c) => {
      artifactService.delete(artifacts.get(c.req.param("aid")));
      return c.body(null, 204);
    })
    .post("/artifacts/:aid/fork", (c) => {
      const source = artifacts.get(c.req.param("aid"));
      return sendPublishResult(
        c,
        artifactService.fork(
          source,
          parseJsonBody(c, forkSchema).version ?? source.current_version,
          c.var.caller.session,
        ),
      );
    })
    .get("/artifacts/:aid/versions/:n/files/:path{.+}", (c) => {
      const { aid, n, path } = c.req.param();
      const file = versions.findFile(
        artifacts.get(aid).id,
        parseInput(countTextSchema, n, "invalid_path_param", "version"),
        path,
      );
      return sendSandboxedFile(c, file ?? throwNotFound(`file ${path} in version ${n}`));
    })
    .post("/artifacts/:aid/assets", requireToken, async (c) => {
      const upload = parseInput(uploadSchema, (await parseFormBody(c)).file, "missing_file", "file");
      const asset = assets.add(artifacts.get(c.req.param("aid")).id, upload);
      return c.json({ asset, url: `/_clax/blob/${asset.id}` }, 201);
    })
    .get("/artifacts/:aid/assets/:id", (c) => {
      const { aid, id } = c.req.param();
      return sendSandboxedFile(c, assets.findFile(artifacts.get(aid).id, id) ?? throwNotFound(`asset ${id}`));
    });
}
