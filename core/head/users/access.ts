import type { JobRow } from '../../contract/api/jobs.ts';
import type { Access } from '../../contract/method.ts';
import { Refusal } from '../../model/refusal.ts';
import { may, mayActOn, type Caller } from '../../model/roles.ts';
import type { Users } from './users.ts';

export type OwnedJob = Pick<JobRow, 'id' | 'owner' | 'type'>;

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

/** Whether the caller may read the job's output and variables. Those of clusrun are as private as the cluster's logs. */
export function mayInspect(caller: Caller, { owner, type }: OwnedJob): boolean {
  return mayActOn(caller, owner, type === 'Admin' ? 'administer' : 'administerJobs');
}

export function checkOwnership(caller: Caller, { permission, forOthers }: Access, job: OwnedJob, users: Users): void {
  const refuse = (what: string): never => {
    throw new Refusal(
      'forbidden',
      `Job ${job.id} belongs to ${job.owner}, and the role ${caller.role} may not do this to ${what}.`,
    );
  };
  if (forOthers && !mayActOn(caller, job.owner, forOthers)) refuse('the jobs of others');
  // Requeued, it would run as an account whose user has lost access.
  if (permission === 'submit' && !users.find(job.owner) && !may(caller, 'administer'))
    refuse('the jobs of removed users');
  if (forOthers !== 'administerJobs') return;
  if (!mayInspect(caller, job)) refuse('an Admin job');
  // Whoever changes a job decides what runs as its owner, which must not be a way to more rights.
  if (permission === 'submit' && users.outranks(job.owner, caller)) refuse('the jobs of those who have more rights');
}
