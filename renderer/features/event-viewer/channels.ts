import { eventChannels, type EventChannel } from '../../../core/model/log-entry.ts';
import type { Params, Place } from '../../app/navigation.ts';

export const debugChannel: EventChannel = 'Scheduler/Debug';

export function channelParams(channel: EventChannel): Params {
  return channel === 'Cluster' ? {} : { channel };
}

export function channelOf(params: Params = {}): EventChannel {
  return eventChannels.find((channel) => channel === params['channel']) ?? 'Cluster';
}

export function channelPlace(channel: EventChannel): Place {
  return { view: 'events', params: channelParams(channel) };
}
