import type { Context } from "hono";
import { throwNotFound } from "../http/errors.ts";
import { getViewerOrigin } from "../http/hosts.ts";
import { sendBuiltFile } from "./built-files.ts";
import { buildViewerPolicy } from "./policies.ts";
import { handleSignIn, isSignedIn, type SignInDependencies, sendSignInInstructions } from "./sign-in.ts";

const builtFilePattern = /^\/_clax\/(viewer\.js|viewer\.css|icon\.svg)$/;
const screenPathPattern = /^\/($|inbox$|queues(\/\w+)?$|a\/\w+(\/|$))/;

export function serveViewer(context: Context, services: SignInDependencies): Response | Promise<Response> {
  const { hostname, pathname, search } = new URL(context.req.url);
  // The sign-in and the `frame-ancestors` policy are valid only for the localhost origin.
  if (hostname !== "localhost") return context.redirect(`${getViewerOrigin(services.getPort())}${pathname}${search}`);
  if (pathname === "/login") return handleSignIn(context, services);

  context.header("content-security-policy", buildViewerPolicy(services.getPort()));
  const name = builtFilePattern.exec(pathname)?.[1];
  if (name) return sendBuiltFile(context, name);
  if (!screenPathPattern.test(pathname)) throwNotFound(`page at ${pathname}`);
  return isSignedIn(context, services)
    ? sendBuiltFile(context, "index.html")
    : sendSignInInstructions(context, services, 401, pathname);
}
