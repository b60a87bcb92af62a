import type { Access } from '../../contract/method.ts';
import { Refusal } from '../../model/refusal.ts';
import { may, mayActOn, type Caller } from '../../model/roles.ts';

/** Comes before the input is read, so that a stranger costs nothing. */
export function checkRole(caller: Caller, { permission }: Access): void {
  if (may(caller, permission)) return;
  if (caller.role === null)
    throw new Refusal(
      'unauthenticated',
      'You are not signed in, or your session has ended. Run "drover console" for a new one.',
    );
  throw new Refusal(
    'forbidden',
    `${caller.name} has the role ${caller.role}, which may not do this. Ask an administrator.`,
  );
}

export function checkOwnership(caller: Caller, { permission, forOthers }: Access, jobId: number, owner: Caller): void {
  // Whoever changes a job decides what runs as its owner, which must not be a way to more rights.
  const changesIt = permission === 'submit' && forOthers === 'administerJobs';
  const needed = changesIt && may(owner, 'administer') ? 'administer' : forOthers;
  if (needed && !mayActOn(caller, owner.name, needed)) {
    const whose = needed === 'administer' ? 'administrators' : 'others';
    throw new Refusal(
      'forbidden',
      `Job ${jobId} belongs to ${owner.name}, and the role ${caller.role} may not do this to the jobs of ${whose}.`,
    );
  }
}
