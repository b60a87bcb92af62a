import type { UserRow } from '../../../core/contract/api/users.ts';
import { namedSubject } from '../../app/named-subject.ts';

export const userSubject = namedSubject<UserRow>('user');
