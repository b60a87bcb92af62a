/** Serves the install scripts and the server packages, to invited machines and to nodes that upgrade. */
import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { installRoutes } from '../../contract/install-routes.ts';
import { validate } from '../../contract/validate.ts';
import { parseInvitation } from '../../host/client/invitation.ts';
import { installed } from '../../host/installation.ts';
import { messageOf } from '../../model/refusal.ts';
import { packageFormats } from '../../model/server-package.ts';
import type { Head } from '../cluster/head.ts';
import { bearerIn } from './credentials.ts';

const offerQuery = z.object({ platform: z.string().max(32), formats: z.string().max(64) });

export function serveInstalls(server: FastifyInstance, head: Head): void {
  function checkToken(request: FastifyRequest): void {
    const { joining } = head.cluster;
    const token = bearerIn(request) ?? '';
    if (!joining.identify(token)) joining.invitations.requireUsable(parseInvitation(token).secret);
  }

  for (const route of [installRoutes.sh, installRoutes.powershell]) {
    // A checkout on Windows may have given the scripts line ends that sh does not read.
    server.get(route, async () => (await readFile(installed('resources', route), 'utf8')).replaceAll('\r', ''));
  }

  server.get(installRoutes.offer, async (request) => {
    try {
      checkToken(request);
      const { platform, formats } = validate(offerQuery, request.query);
      const known = formats.split(',').flatMap((format) => packageFormats.filter((each) => each === format));
      const { name, bytes, sha256 } = await head.cluster.packages.offer(platform, known);
      return `package ${name} ${bytes} ${sha256}\n`;
    } catch (error) {
      return `refused ${messageOf(error)}\n`;
    }
  });

  server.get<{ Params: { name: string } }>(`${installRoutes.packages}:name`, async (request, reply) => {
    checkToken(request);
    const file = await head.cluster.packages.fileOf(request.params.name);
    reply.header('content-length', (await stat(file)).size).type('application/octet-stream');
    return reply.send(createReadStream(file));
  });
}
