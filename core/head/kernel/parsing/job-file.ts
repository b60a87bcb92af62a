import type { JobDefinition } from '../../../contract/api/jobs.ts';
import { readJobXml } from '../../../formats/job-xml/read.ts';
import { parseOnThread } from './parse.ts';

/** A file up to this length is parsed in about the time that a thread takes to start. */
const maxInlineLength = 500_000;

export async function readJobFile(xml: Uint8Array | string, { isFromFilter = false } = {}): Promise<JobDefinition> {
  if (xml.length <= maxInlineLength) return readJobXml(xml, { isFromFilter });
  return (await parseOnThread({ jobXml: xml, isFromFilter })) as JobDefinition;
}
