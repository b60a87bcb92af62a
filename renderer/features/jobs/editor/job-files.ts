import type { JobDefinition } from '../../../../core/contract/api/jobs.ts';
import { readJobXml } from '../../../../core/formats/job-xml/read.ts';
import { writeJobXml } from '../../../../core/formats/job-xml/write.ts';
import { limits } from '../../../../core/model/limits.ts';
import { messageOf } from '../../../../core/model/refusal.ts';
import { api } from '../../../api/call.ts';
import { saveFile } from '../../../app/files.ts';

export async function readJobFile(file: File): Promise<JobDefinition> {
  try {
    // One byte past the limit is enough to be refused for it.
    return readJobXml(new Uint8Array(await file.slice(0, limits.xmlBytes + 1).arrayBuffer()));
  } catch (error) {
    throw new Error(`${file.name}: ${messageOf(error)}`, { cause: error });
  }
}

export async function exportJob(jobId: number): Promise<void> {
  saveFile(`Job ${jobId}.xml`, [writeJobXml(await api('jobs.definition', { jobId }))]);
}
