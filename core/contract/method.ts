import type { z } from 'zod';
import type { Permission } from '../model/roles.ts';

export interface Access {
  permission: Permission;
  /** Needed as well when the input's `jobId` is somebody else's job. */
  forOthers?: Permission;
}

export interface Method<Input extends z.ZodType = z.ZodType, Result = unknown> extends Access {
  input: Input;
  /** Carries the type only. */
  result?: () => Result;
}

/** Declares an API method: `method(permission, schema).returns<Result>()`. */
export function method<Input extends z.ZodType>(
  access: Permission | Access,
  input: Input,
): { returns: <Result = void>() => Method<Input, Result> } {
  return { returns: () => ({ ...(typeof access === 'string' ? { permission: access } : access), input }) };
}

export type ResultOfMethod<Declared extends Method> = ReturnType<NonNullable<Declared['result']>>;
