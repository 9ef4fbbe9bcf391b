import type { IncomingMessage, ServerResponse } from "node:http";
import type { Viewer } from "../../app/dashboard/viewer.ts";
import type { Runtime } from "../../app/runtime/runtime.ts";
import type { Context } from "./host.ts";

const PREFIX = "/wikiskill";

/** DSH leaves a plugin's routes unprotected. Where it has a login, that decides; elsewhere only loopback is served. */
export function addDashboard(context: Context, runtime: Runtime, viewer: () => Viewer): void {
  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { answer, isFromLoopback, refuse } = await import("../dashboard/routes.ts");
    const connection = context.get("connection");
    const rejection = connection?.requestRejection
      ? connection.requestRejection(request)
      : isFromLoopback(request)
        ? undefined
        : 403;
    const path = (request.url ?? "").slice(PREFIX.length);
    if (rejection)
      refuse(
        response,
        rejection,
        "The dashboard answers only on loopback, or to someone who is signed in to DSH.",
      );
    else if (!path.startsWith("/")) response.writeHead(302, { location: `${PREFIX}/` }).end();
    else await answer(runtime.machine, viewer(), path.slice(1), request, response);
  };
  context.effect(() =>
    context.webServer.register({
      kind: "prefix",
      path: PREFIX,
      handler: (request, response) =>
        runtime.inBackground("Serving the dashboard", () => serve(request, response)),
    }),
  );
}
